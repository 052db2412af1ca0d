package io.incremental.nifi.load;

import io.incremental.nifi.bookkeeping.FeedDefinition;
import io.incremental.nifi.bookkeeping.TableSql;
import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.catalog.Tables;
import io.incremental.nifi.catalog.ViewDdl;
import io.incremental.nifi.error.ErrorCode;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.error.Plural;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Relation;
import java.util.List;
import java.util.Map;

/** Gives the kept versions of a history another key or other version columns, so that it can be computed again. */
record Reordering(Warehouse warehouse, LoadTables tables, FeedDefinition before, Columns key, Columns versions) {
    /** The tables as the load must plan for them: without the times whose type changes. */
    LoadTables planned() {
        final Columns kept = tables.versions().columns();
        final Columns lacking = key.plus(versions).without(kept);
        final Columns added = key.without(named(before.key())).plus(versions.without(named(before.versions())));
        if (!lacking.isEmpty()
                || (!added.isEmpty()
                        && new TableSql(warehouse, name())
                                .anyRow("Look For Keys", added.join(" OR ", column -> column + " IS NULL")))) {
            throw new Failure(
                    ErrorCode.DEFINITION_CHANGED,
                    "The past versions of %s have no value for %s, so they cannot take the new key and order."
                            .formatted(tables.table().name(), lacking.isEmpty() ? added : lacking),
                    "Add and fill that column in %s. Or keep the new history in another table.".formatted(name()));
        }
        return tables.withHistory(without(tables.table()), without(tables.versions()));
    }

    /** Comes before the tables are defined, which adds the columns again. */
    void dropTimes() {
        for (final Description table : List.of(tables.table(), tables.versions())) {
            for (final Column column : retyped(table).list()) {
                ViewDdl.of(warehouse.dialect())
                        .changeTable(
                                warehouse, table.name(), () -> new Tables(warehouse).dropColumn(table.name(), column));
            }
        }
    }

    /** Removes the history's rows, and the versions that the new key and order cannot tell from a later one. */
    void carryOut() {
        new TableSql(warehouse, tables.table().name()).delete("Remove Rows To Reload", "TRUE");
        final Versions order =
                new Versions(warehouse.expressions(), named(before.versions()).plus(named(before.key())));
        final long merged = warehouse.write(
                "Merge Equal Versions",
                "history/drop-ties",
                Map.of(
                        "table", name(),
                        "sameVersion",
                                warehouse
                                        .expressions()
                                        .hashedMatch(key.plus(versions))
                                        .on("e", "b"),
                        "older", order.older("e", "b")));
        if (merged > 0) {
            warehouse.warn(Plural.format(
                    merged,
                    "%d past {version|versions} of %s {has|have} the same key and version as another, which"
                            + " replaces {it|them}.",
                    merged,
                    tables.table().name()));
        }
        if (!before.versions().getFirst().equals(versions.list().getFirst().name())) {
            final Column time = versions.list().getFirst();
            new TableSql(warehouse, name())
                    .update(
                            "Date Deletes",
                            "INCR_AT = " + time,
                            "INCR_STEP <> 0 AND (INCR_AT IS NULL OR INCR_AT < %s)".formatted(time));
        }
    }

    private Description without(final Description table) {
        return new Description(table.name(), table.state(), table.columns().without(retyped(table)), table.stamp());
    }

    private Columns retyped(final Description table) {
        final Column time = versions.list().getFirst();
        return table.columns()
                .filter(column ->
                        column.name().matches("(?i)START_TIME|END_TIME|INCR_AT") && column.kind() != time.kind());
    }

    private Columns named(final List<String> names) {
        final Columns kept = tables.versions().columns();
        return kept.with(
                names.stream().flatMap(name -> kept.named(name).stream()).toList());
    }

    private Relation name() {
        return tables.versions().name();
    }
}
