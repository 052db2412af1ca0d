package io.incremental.nifi.patterns.persistent;

import io.incremental.nifi.bookkeeping.BookkeepingSchema;
import io.incremental.nifi.bookkeeping.LoadLog;
import io.incremental.nifi.catalog.Catalog;
import io.incremental.nifi.catalog.ColumnIds;
import io.incremental.nifi.catalog.Constraints;
import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.catalog.Tables;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.late.Branches;
import io.incremental.nifi.load.Feed;
import io.incremental.nifi.load.InferredKey;
import io.incremental.nifi.load.LoadRules;
import io.incremental.nifi.load.LoadTables;
import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.run.Logic;
import io.incremental.nifi.run.RunNumber;
import io.incremental.nifi.run.Window;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Digest;
import io.incremental.nifi.sql.Identifier;
import io.incremental.nifi.sql.Kind;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.sql.SystemColumn;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the tables behind a load's source say about its rows. */
record Origins(RunContext context, Catalog catalog, LoadTables tables, Lineage.Feed feed) {

    /** The load's feed. A column has the identity of its namesakes in the origins, through any views between. */
    Feed defined(final String key, final Logic logic, final @Nullable Window window) {
        final List<ColumnIds> ids = ColumnIds.read(
                context,
                Stream.concat(names().stream(), Stream.of(tables.table().name()))
                        .toList());
        final String watermark = window == null ? null : window.strategy().sourceWatermark();
        final ColumnIds source = ColumnIds.through(source().names(), ids.subList(0, names().size()))
                .renamed(name -> window != null && name.equals(watermark) ? String.valueOf(window.watermark()) : name);
        return Feed.read(
                context,
                tables,
                key,
                String.join(".", tables.source().name().identity()),
                logic,
                source,
                ids.getLast());
    }

    /** The rules, with the origins' primary key if they have none. */
    LoadRules keyed(final LoadRules rules, final InferredKey.Use use, final Feed defined) {
        if (!rules.key().isEmpty()) {
            return rules;
        }
        final InferredKey inferred = new InferredKey(context, tables, defined);
        final Optional<Column> suffix = SystemColumn.SOURCE_SUFFIX.in(source());

        final boolean inDoubt = feed.queried() || !context.dialect().enforcesKeys();
        final List<String> key = inferred.choose(use, keyOrigin(), () -> primaryKey(inDoubt));
        if (key.isEmpty()) {
            return rules;
        }
        if (suffix.isEmpty() && Branches.areIn(tables.table().columns())) {
            throw inferred.refusal("these rows do not say which of its branches they belong to");
        }
        return rules.withKey(
                Stream.concat(key.stream(), suffix.map(Column::name).stream())
                        .map(Identifier::exact)
                        .toList(),
                inDoubt);
    }

    /** Tells these origins' primary key from others'. Branches have their suffix in the key, so they need nothing. */
    String keyOrigin() {
        return Branches.areIn(source())
                ? ""
                : Digest.of(names().stream()
                        .flatMap(name -> name.identity().stream())
                        .toArray(String[]::new));
    }

    /**
     * A load writes its own number over LOAD_SEQUENCE. That is meant where another load has filled the column. Behind a
     * view or a query, only the values can tell.
     */
    void requireNoForeignSequence() {
        final Column column = SystemColumn.LOAD_SEQUENCE.in(source()).orElse(null);
        if (column == null || !tables.source().exists()) {
            return;
        }
        final List<Description> found = names().isEmpty()
                ? List.of()
                : catalog.describe(
                        names(),
                        names().stream()
                                .map(name -> new LoadLog(context, name).name())
                                .toArray(Relation[]::new));
        final List<Integer> having = IntStream.range(0, names().size())
                .filter(index -> found.get(index).state() == Description.State.TABLE
                        && found.get(index).columns().has(column))
                .boxed()
                .toList();
        final boolean foreign = having.isEmpty()
                ? isNew() && holdsOtherNumbers(column)
                : having.stream()
                        .anyMatch(index -> !found.get(names().size() + index).exists()
                                && !new BookkeepingSchema(context, names().get(index)).hasLog());
        if (foreign) {
            throw Failure.columnMismatch(
                    "%s has the column %s, which this load writes itself."
                            .formatted(tables.source().name(), column),
                    "Rename it, or leave it out, in a RunView.");
        }
    }

    private boolean isNew() {
        return !tables.table().exists()
                || !new Tables(context).hasRows(tables.table().name());
    }

    private boolean holdsOtherNumbers(final Column column) {
        final RunNumber ticket = context.run().ticket();
        return new Tables(context)
                .anyRow(
                        "Look For Other Numbers",
                        tables.source().name().toString(),
                        ticket == null || column.kind() != Kind.NUMBER
                                ? column + " IS NOT NULL"
                                : column + " > " + ticket.number());
    }

    /** A query without a window may take a snapshot in each run, and UNION moves rows between branches. */
    private List<String> primaryKey(final boolean inDoubt) {
        if (names().isEmpty() || feed.distinct() || (feed.queried() && !feed.windowed())) {
            return List.of();
        }
        final Set<Set<String>> keys = names().stream()
                .map(name -> declared(name).stream()
                        .map(column -> source().named(column).map(Column::name).orElse(""))
                        .collect(Collectors.<String, Set<String>>toCollection(TreeSet::new)))
                .collect(Collectors.toSet());
        final List<String> key = List.copyOf(keys.iterator().next());
        final boolean usable = keys.size() == 1 && !key.isEmpty() && !key.contains("");
        return usable && !(inDoubt && !tables.table().exists() && repeats(key)) ? key : List.of();
    }

    private List<String> declared(final Relation name) {
        final boolean table = name.matches(context.syntax(), tables.source().name())
                ? tables.source().state() == Description.State.TABLE
                : catalog.lookUp(name).state() == Description.State.TABLE;
        return table ? new Constraints(context, name).primaryKey() : List.of();
    }

    private boolean repeats(final List<String> key) {
        return tables.source().exists()
                && new Tables(context)
                        .repeats(
                                tables.source().name(),
                                source().filter(column -> key.contains(column.name()))
                                        .plus(source().with(SystemColumn.SOURCE_SUFFIX.in(source()).stream()
                                                .toList())));
    }

    private List<Relation> names() {
        return feed.originsOf(tables.source().name());
    }

    private Columns source() {
        return tables.source().sourceColumns("Source");
    }
}
