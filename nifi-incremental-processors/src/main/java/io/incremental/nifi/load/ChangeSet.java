package io.incremental.nifi.load;

import io.incremental.nifi.bookkeeping.TableSql;
import io.incremental.nifi.dialect.KeyMatch;
import io.incremental.nifi.error.ErrorCode;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.plan.Stage;
import io.incremental.nifi.run.RunNumber;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.sql.SystemColumn;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Classified rows, kept in a scratch table so that counting and writing see the same ones.
 *
 * @param query gives the columns, then INCR_ACTION and INCR_ROW, the address of the row in the table
 * @param columns the columns to write
 * @param key the columns by which a row is found again; empty if rows are only inserted
 * @param numbered whether written rows get the run's LOAD_SEQUENCE
 * @param identity the columns that tell a key's rows apart; the query gives their held values as INCR_OLD_0 and so on
 * @param mask the columns for which the query's INCR_CHANGED says whether they changed
 */
public record ChangeSet(
        RunContext context,
        Relation table,
        Relation scratch,
        String query,
        Columns columns,
        Columns key,
        boolean numbered,
        Columns identity,
        ChangeMask mask,
        Optional<SurrogateKey> surrogate,
        Optional<Narrowing> narrowing) {
    /** For a table with one row per key, or with no key. */
    public ChangeSet(
            final RunContext context,
            final Relation table,
            final Relation scratch,
            final String query,
            final Columns columns,
            final Columns key,
            final boolean numbered) {
        this(
                context,
                table,
                scratch,
                query,
                columns,
                key,
                numbered,
                key.with(List.of()),
                new ChangeMask(key.with(List.of())),
                Optional.empty(),
                Optional.empty());
    }

    /** A scratch table that only holds a query's rows for a later statement of the table's load. */
    static ChangeSet ofQuery(final RunContext context, final Relation table, final String role, final String query) {
        final Columns none = new Columns(context.syntax(), List.of());
        return new ChangeSet(context, table, context.scratch(table, role), query, none, none, false);
    }

    ChangeSet with(final ChangeMask changed) {
        return new ChangeSet(
                context, table, scratch, query, columns, key, numbered, identity, changed, surrogate, narrowing);
    }

    ChangeSet with(final Optional<SurrogateKey> computed) {
        return new ChangeSet(
                context, table, scratch, query, columns, key, numbered, identity, mask, computed, narrowing);
    }

    ChangeSet narrowed(final Optional<Narrowing> how) {
        return new ChangeSet(context, table, scratch, query, columns, key, numbered, identity, mask, surrogate, how);
    }

    /** The condition that t, in the table, is the row that s, in the scratch table, changes. */
    public String sameRow() {
        // An address alone is not enough: partitions share addresses, and a freed one is used again.
        final String address = context.expressions()
                .rowAddress(columns)
                .map(name -> "t." + name + " = s.INCR_ROW")
                .orElse("s.INCR_ROW IS NOT NULL");
        return Stream.concat(
                        Stream.of(address, KeyMatch.nullSafe(key).on("t", "s")),
                        identity.list().stream()
                                .map(column -> "%s IS NOT DISTINCT FROM s.INCR_OLD_%d"
                                        .formatted(
                                                column.of("t"), identity.list().indexOf(column))))
                .collect(Collectors.joining(" AND "));
    }

    /** The run's LOAD_SEQUENCE, as SQL. */
    public String sequence() {
        final RunNumber ticket = context.run().ticket();
        return ticket == null ? "NULL" : String.valueOf(ticket.number());
    }

    /** The DDL that must come before the transaction, where DDL would commit it. */
    public Optional<Stage> prepare() {
        return context.dialect().transactionalDdl()
                ? Optional.empty()
                : Optional.of(stage("Create Change Table", "changes/create-empty", Map.of()));
    }

    public Stage classify() {
        return stage(
                "Classify Rows", context.dialect().transactionalDdl() ? "changes/create" : "changes/fill", Map.of());
    }

    /** @param settled whether no source row can arrive meanwhile */
    void classifyNow(final boolean settled) {
        if (!narrowing.map(how -> how.classify(this, settled)).orElse(false)) {
            context.executor().write(classify());
        }
    }

    /** Classifies by another query that gives the same rows. The scratch table must have been prepared. */
    void fill(final String equivalent) {
        context.executor().write(stage("Classify Rows", "changes/fill", Map.of("query", equivalent)));
    }

    /** Takes the action away from the classified rows that pass the filter, and says how many there are. */
    long withhold(final String stage, final String filter) {
        return new TableSql(context, scratch).update(stage, "INCR_ACTION = 'WITHHOLD'", filter);
    }

    public Stage drop() {
        return context.stage("Drop Change Table", "changes/drop", Map.of("scratch", scratch));
    }

    /** The stages that make the writes, or all of them when the rows have not been counted. */
    public List<Stage> apply(final Predicate<Action.Write> needed) {
        return apply(needed, key.with(List.of()), () -> "");
    }

    private List<Stage> apply(
            final Predicate<Action.Write> needed, final Columns unchanged, final Supplier<String> bounds) {
        final List<Action.Write> writes = Stream.of(Action.Write.DELETE, Action.Write.UPDATE, Action.Write.INSERT)
                .filter(write -> write == Action.Write.INSERT || !key.isEmpty())
                .filter(needed)
                .toList();
        // New rows alone need no second look at the table.
        if (writes.stream().anyMatch(write -> write != Action.Write.INSERT) && context.offers("changes/merge")) {
            return List.of(stage("Merge Rows", "changes/merge", Map.of("sameRow", sameRow() + bounds.get())));
        }
        return writes.stream()
                .map(write -> switch (write) {
                    case DELETE -> stage("Delete Rows", "changes/delete", Map.of());
                    case UPDATE -> context.stage("Update Rows", "changes/update", model(unchanged));
                    case INSERT, NONE -> stage("Insert Rows", "changes/insert", Map.of());
                })
                .toList();
    }

    /** Makes the writes that the tally calls for. */
    void apply(final Tally tally) {

        final Columns unchanged = tally.count(action -> action.write() == Action.Write.UPDATE) > 0
                ? mask.unchanged(context, scratch)
                : key.with(List.of());
        long changed = 0;
        for (final Stage stage :
                apply(write -> tally.mayHave(action -> action.write() == write), unchanged, this::bounds)) {
            changed += context.executor().write(stage);
        }
        // Without an address, a change to one row of a key also overwrites the others, which may be newer.
        if (context.expressions().rowAddress(columns).isEmpty()
                && changed > tally.count(action -> action.write() != Action.Write.NONE)) {
            throw Failure.badData(
                    "%s holds more than one row for a key that this load changes.".formatted(table),
                    "Remove the surplus rows, or correct Business Key.");
        }
        final long rewrites =
                tally.count(action -> action.write() == Action.Write.UPDATE || action.write() == Action.Write.DELETE);
        if (rewrites > 0 && changed < tally.count(action -> action.write() != Action.Write.NONE)) {
            throw new Failure(
                    ErrorCode.TRANSIENT,
                    "Another writer changed rows of %s during the load, or a trigger held some back.".formatted(table),
                    "Send the flow file again: that is safe.");
        }
    }

    /** A further condition on t, which all rows that are changed or deleted meet. */
    private String bounds() {
        final String rewritten = "%s WHERE INCR_ACTION IN (%s, %s)"
                .formatted(scratch, Action.needing(Action.Write.UPDATE), Action.needing(Action.Write.DELETE));
        return KeyBounds.of(context, key, rewritten)
                .map(bounds -> " AND " + bounds.condition(column -> column.of("t")))
                .orElse("");
    }

    /** A stage on the classified rows, in which some values of the usual model are replaced. */
    public Stage stage(final String name, final String template, final Map<String, ?> replaced) {
        final Map<String, Object> model = model(key.with(List.of()));
        model.putAll(replaced);
        return context.stage(name, template, model);
    }

    private Map<String, Object> model(final Columns unchanged) {

        final Column sequenceColumn = SystemColumn.LOAD_SEQUENCE.column(context.syntax());
        final Columns computed =
                key.with(surrogate.map(SurrogateKey::column).stream().toList());
        final Columns written = (numbered ? columns.plus(sequenceColumn) : columns).plus(computed);
        final Function<Column, String> value = column -> computed.has(column)
                ? surrogate.orElseThrow().value(part -> part.of("s"), DeleteRules.hasFlag(columns))
                : columns.has(column) ? column.of("s") : sequence();
        // Only in a history can an update change what the surrogate key is computed from.
        final Columns fixed = surrogate.flatMap(SurrogateKey::start).isPresent() ? key : key.plus(computed);
        final Columns changing = written.without(fixed).without(unchanged);
        final Columns updated = changing.isEmpty() ? written : changing;

        final Map<String, Object> model = new HashMap<>();
        model.put("table", table);
        model.put("scratch", scratch);
        model.put("query", query);
        model.put("columns", written);
        model.put("key", key);
        model.put("values", written.join(", ", value));
        model.put("assignments", updated.join(",\n    ", column -> column + " = " + value.apply(column)));
        model.put("sameRow", sameRow());
        model.put("inserts", Action.needing(Action.Write.INSERT));
        model.put("updates", Action.needing(Action.Write.UPDATE));
        model.put("deletes", Action.needing(Action.Write.DELETE));
        return model;
    }
}
