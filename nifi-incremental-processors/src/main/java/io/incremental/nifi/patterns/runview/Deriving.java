package io.incremental.nifi.patterns.runview;

import io.incremental.nifi.catalog.Catalog;
import io.incremental.nifi.catalog.Derivation;
import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.patterns.NamedObjects;
import io.incremental.nifi.patterns.ViewScope;
import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.query.WindowUse;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.sql.Digest;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.template.UserStage;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Works out how a view is computed from the windows that it reads. */
record Deriving(RunContext context, Relation view, List<Description> read) {
    private static final String VOLATILE = NamedObjects.CLOCK + "|\\w*random\\w*|uuid\\w*";
    private static final Pattern CREATE_VIEW =
            Pattern.compile("(?is)(?:\\s|--[^\\n]*+|/\\*.*?\\*/)*+CREATE\\s+(?:OR\\s+REPLACE\\s+)?VIEW\\s"
                    + "(?:'[^']*+'|\"[^\"]*+\"|[^('\"])*?\\bAS\\b\\s*+((?:\\(|SELECT\\b|WITH\\b).*)");

    /** For a view that only puts its sources together. */
    Optional<Derivation> ofUnion(final String select) {
        return derive(select, false, false);
    }

    Optional<Derivation> ofQuery(final String sql, final boolean varies) {
        return derive(sql, true, varies);
    }

    /** The statements must have one plain CREATE VIEW. A secure view's query must not show in its comment. */
    Optional<Derivation> ofStatements(final List<UserStage> stages, final boolean varies) {
        if (read.stream().allMatch(object -> Derivation.of(object).isEmpty())) {
            return Optional.empty();
        }
        final List<String> queries = stages.stream()
                .map(stage -> CREATE_VIEW.matcher(stage.sql()))
                .filter(Matcher::matches)
                .map(match -> match.group(1))
                .distinct()
                .toList();
        if (queries.size() == 1) {
            return ofQuery(queries.getFirst(), varies);
        }
        context.warn(
                ("Override Create SQL has no single, plain CREATE VIEW ... AS SELECT, so a load of %s sees the window's"
                                + " rows alone. If it joins or aggregates, set Query instead.")
                        .formatted(view));
        return Optional.empty();
    }

    private Optional<Derivation> derive(final String sql, final boolean usersOwn, final boolean varies) {
        if (read.stream().allMatch(object -> Derivation.of(object).isEmpty())) {
            return Optional.empty();
        }
        final WindowUse use =
                new WindowUse(context.syntax(), sql, name -> upstream(name).isPresent());
        final List<Derivation> earlier = use.windowNames().stream()
                .flatMap(name -> upstream(name).stream())
                .distinct()
                .toList();
        if (earlier.isEmpty()) {
            return Optional.empty();
        }
        final Map<String, String> names = new HashMap<>();
        use.windowNames().forEach(name -> names.put(name, nameOf(upstream(name).orElseThrow())));
        final Map<String, Relation> beside =
                new ViewScope(context, view).foundBeside(new Catalog(context, Lineage.NONE), use.otherNames());
        beside.forEach((name, object) -> names.put(name, object.toString()));
        final List<Optional<Relation>> joined = use.otherNames().stream()
                .map(name -> Optional.ofNullable(beside.get(name)).or(() -> NamedObjects.resolve(context, name)))
                .toList();
        return Optional.of(new Derivation(
                earlier.stream()
                        .map(query -> "%s AS (\n%s\n)".formatted(nameOf(query), query.sql()))
                        .collect(Collectors.joining(
                                ",\n", "WITH ", "\nSELECT * FROM (\n" + use.renaming(names) + "\n) AS INCR_QUERY")),
                earlier.stream()
                        .flatMap(query -> query.windows().stream())
                        .distinct()
                        .toList(),
                Stream.concat(
                                earlier.stream().flatMap(query -> query.joined().stream()),
                                joined.stream().flatMap(Optional::stream))
                        .distinct()
                        .toList(),
                (usersOwn && use.isGrouped()) || earlier.stream().anyMatch(Derivation::grouped),
                use.isOpaque()
                        || joined.contains(Optional.<Relation>empty())
                        || earlier.stream().anyMatch(Derivation::opaque),
                varies || earlier.stream().anyMatch(Derivation::varies),
                usersOwn ? use.constants(VOLATILE) : List.of()));
    }

    private static String nameOf(final Derivation query) {
        return "INCR_VIEW_" + Digest.of(query.sql()).substring(0, 12).toUpperCase(Locale.ROOT);
    }

    private Optional<Derivation> upstream(final String name) {
        return new ViewScope(context, view).meaning(name, read).flatMap(Derivation::of);
    }
}
