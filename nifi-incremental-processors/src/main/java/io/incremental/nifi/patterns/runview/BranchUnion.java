package io.incremental.nifi.patterns.runview;

import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.error.ErrorCode;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.run.BranchSelection;
import io.incremental.nifi.run.Inputs;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Identifier;
import io.incremental.nifi.sql.Kind;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.sql.SystemColumn;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The SELECT over a run view's sources. Rows are labelled, so that each branch has its own watermark. */
public final class BranchUnion {
    private final RunContext context;
    private final RunViewSpec spec;
    private final List<Description> sources;
    private final Column suffixColumn;
    private final Columns data;
    private final List<String> suffixes = new ArrayList<>();

    /** One SELECT of the union, as SQL. An unselected branch stays in, so that the view's types never change. */
    public record Arm(String columns, Relation source, boolean selected) {}

    BranchUnion(final RunContext context, final RunViewSpec spec, final List<Description> sources) {
        this.context = context;
        this.spec = spec;
        this.sources = sources;
        this.suffixColumn = SystemColumn.SOURCE_SUFFIX.column(context.syntax());
        final Columns first = sources.getFirst().sourceColumns("Sources");
        this.data = labelled() ? first.without(suffixColumn) : first;
        sources.stream().skip(1).forEach(this::requireSameColumns);
        data.list().forEach(this::requireSameMeaning);
        sources.forEach(source -> suffixes.add(suffix(source.name())));
        requireKnownSuffixes();
    }

    Columns columns() {
        return labelled() ? data.plus(suffixColumn) : data;
    }

    /** The feeds are those of the sources. */
    Lineage.Feed feed(final List<Lineage.Feed> feeds) {
        final Lineage.Feed upstream = feeds.stream()
                .filter(feed -> !feed.branches().isEmpty() || feed.distinct() || feed.windowed() || feed.partial())
                .findFirst()
                .orElse(Lineage.Feed.PLAIN);
        final List<Relation> origins = IntStream.range(0, sources.size())
                .boxed()
                .flatMap(index -> feeds.get(index).originsOf(sources.get(index).name()).stream())
                .toList();
        final boolean queried = feeds.stream().anyMatch(Lineage.Feed::queried);
        if (!labelled()) {
            final Description only = sources.getFirst();
            return new Lineage.Feed(
                    upstream.branches(),
                    upstream.distinct(),
                    upstream.windowed(),
                    upstream.partial(),
                    only.columns().has(suffixColumn)
                            ? feeds.getFirst().labels()
                            : List.of(new Lineage.Label("", List.of(only.name()), true)),
                    origins,
                    queried);
        }

        final boolean nested =
                sources.stream().anyMatch(source -> source.columns().has(suffixColumn));
        return new Lineage.Feed(
                nested
                        ? List.of()
                        : suffixes.stream().filter(this::selected).sorted().toList(),
                distinct() || upstream.distinct(),
                upstream.windowed(),
                upstream.partial() || !suffixes.stream().allMatch(this::selected),
                IntStream.range(0, sources.size())
                        .boxed()
                        .flatMap(index -> labels(sources.get(index), suffixes.get(index), feeds.get(index)))
                        .toList(),
                origins,
                queried);
    }

    private Stream<Lineage.Label> labels(final Description source, final String suffix, final Lineage.Feed feed) {
        if (!source.columns().has(suffixColumn) || feed.labels().isEmpty()) {
            return Stream.of(new Lineage.Label(suffix, List.of(source.name()), selected(suffix)));
        }
        return feed.labels().stream()
                .map(inner -> new Lineage.Label(
                        Lineage.Label.nest(suffix, inner.suffix()),
                        Stream.concat(Stream.of(source.name()), inner.path().stream())
                                .toList(),
                        selected(suffix) && inner.selected()));
    }

    /** The branches that the run does not select. */
    List<String> unselected() {
        return suffixes.stream().filter(suffix -> !selected(suffix)).toList();
    }

    List<String> suffixes() {
        return List.copyOf(suffixes);
    }

    /** The inputs are those of the sources. */
    Inputs inputs(final List<Inputs> inputs) {
        return Inputs.union(IntStream.range(0, sources.size())
                .mapToObj(index -> labelled() ? inputs.get(index).labelled(suffixes.get(index)) : inputs.get(index))
                .toList());
    }

    String select(final List<String> hidden) {
        final List<Arm> arms = IntStream.range(0, sources.size())
                .mapToObj(index -> new Arm(
                        projection(sources.get(index), suffixes.get(index)),
                        sources.get(index).name(),
                        !hidden.contains(suffixes.get(index))))
                .toList();
        final String union = context.render("view/union", Map.of("arms", arms));
        if (!distinct()) {
            return union;
        }
        // Plain UNION would keep a row once per label.
        final String identity = data.join(", ", column -> context.expressions().comparable(column, column.toString()));
        return context.render(
                "view/distinct",
                Map.of("union", union, "columns", columns(), "identity", identity, "suffix", suffixColumn));
    }

    private boolean labelled() {
        return spec.filter() || sources.size() > 1;
    }

    private boolean distinct() {
        return spec.distinct() && sources.size() > 1;
    }

    private boolean selected(final String suffix) {
        return !spec.filter() || context.run().parameters().selection().includes(suffix);
    }

    private String projection(final Description source, final String suffix) {
        final String columns = data.join(", ", column -> {
            final Column own = counterpart(source, column).orElseThrow();
            return own.name().equals(column.name()) ? own.toString() : own + " AS " + column;
        });
        if (!labelled()) {
            return columns;
        }
        final String literal = context.literal(suffix);
        // A source that has branches of its own keeps them apart, as A/X and A/Y.
        final String label = source.columns().has(suffixColumn)
                ? "CASE WHEN UPPER(%1$s) <> %2$s THEN %2$s || '/' || UPPER(%1$s) ELSE %2$s END"
                        .formatted(suffixColumn, literal)
                : literal;
        return "%s, CAST(%s AS VARCHAR) AS %s".formatted(columns, label, suffixColumn);
    }

    private static Optional<Column> counterpart(final Description source, final Column column) {
        return source.columns()
                .named(column.name())
                .or(() -> source.columns().find(new Identifier(column.name(), false)));
    }

    private void requireSameColumns(final Description source) {
        final Columns own = source.sourceColumns("Sources").without(suffixColumn);
        final Columns lacking =
                data.filter(column -> counterpart(source, column).isEmpty());
        final Columns extra = own.without(own.with(data.list().stream()
                .flatMap(column -> counterpart(source, column).stream())
                .toList()));
        if (!lacking.isEmpty() || !extra.isEmpty()) {
            throw Failure.columnMismatch(
                    "Compared with %s, the source %s %s%s%s."
                            .formatted(
                                    sources.getFirst().name(),
                                    source.name(),
                                    lacking.isEmpty() ? "" : "lacks " + lacking.summary(),
                                    lacking.isEmpty() || extra.isEmpty() ? "" : " and ",
                                    extra.isEmpty() ? "" : "also has " + extra.summary()),
                    "Give every source the same columns, in any order. A RunView with a Query can add or drop some.");
        }
    }

    /** A warehouse may convert such values silently: numbers then sort as text, and times move with the session. */
    private void requireSameMeaning(final Column column) {
        final Map<Kind, String> examples = new LinkedHashMap<>();
        for (final Description source : sources) {
            final Column own = counterpart(source, column).orElseThrow();
            final Optional<Kind> meaning = switch (own.kind()) {
                case NUMBER, FLOAT -> Optional.of(Kind.NUMBER);
                case DATE, TIMESTAMP -> Optional.of(Kind.TIMESTAMP);
                case TEXT, TIMESTAMP_TZ -> Optional.of(own.kind());
                case ORDERED, OPAQUE -> Optional.empty();
            };
            meaning.ifPresent(kind -> examples.putIfAbsent(kind, own.type() + " in " + source.name()));
        }
        if (examples.size() > 1) {
            throw Failure.columnMismatch(
                    "The column %s is %s.".formatted(column, String.join(" and ", examples.values())),
                    "Cast it to one type, in a RunView with a Query.");
        }
    }

    private String suffix(final Relation source) {
        final String name = source.name().toUpperCase(Locale.ROOT);
        final int length = name.codePointCount(0, name.length());
        final String suffix = name.substring(name.offsetByCodePoints(0, Math.max(0, length - spec.suffixLength())));
        if (sources.stream().filter(other -> other.name().equals(source)).count() > 1) {
            throw Failure.invalidSetting("Sources lists %s twice.".formatted(source), "List each source once.");
        }
        final boolean reserved = suffix.equals(BranchSelection.ALL) || suffix.equals("DEPLOY");
        if (!suffixes.contains(suffix) && !(reserved && spec.filter())) {
            return suffix;
        }
        if (spec.filter()) {
            throw Failure.invalidSetting(
                    "The suffix of %s is %s, which %s."
                            .formatted(
                                    source, suffix, reserved ? "has a meaning of its own" : "another source has too"),
                    "Change Suffix Length, or rename the source.");
        }
        // Only the later source gets the long label, so that adding one at the end relabels no rows.
        return suffixes.contains(name) ? String.join(".", source.parts()).toUpperCase(Locale.ROOT) : name;
    }

    private void requireKnownSuffixes() {
        final List<String> unknown = context.run().parameters().selection().suffixes().stream()
                .filter(suffix -> spec.filter() && !suffixes.contains(suffix))
                .toList();
        if (!unknown.isEmpty()) {
            throw new Failure(
                    ErrorCode.UNKNOWN_SUFFIX,
                    "The parameter sourcesuffix asks for %s, and no source has that suffix."
                            .formatted(Failure.excerpt(String.join(",", unknown))),
                    "Choose from %s or ALL, or correct Suffix Length.".formatted(String.join(", ", suffixes)));
        }
    }
}
