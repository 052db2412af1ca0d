package io.incremental.nifi.load;

import io.incremental.nifi.bookkeeping.TableSql;
import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.catalog.Tables;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Kind;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/**
 * The source's primary key, for a load with no Business Key. It is chosen with the table's first rows and stored as the
 * columns of an empty bookkeeping table, so a table never changes between merging and appending by itself.
 */
public record InferredKey(Warehouse warehouse, Description table, Description log, Description kept) {

    /** What Use Primary Key says. */
    public enum Use {
        ALWAYS,
        NEVER,
        FOR_NEW_TABLES
    }

    /**
     * The exact names of the key's columns; none if rows are appended.
     *
     * @param origin tells the source from others, whose keys may mean other rows; empty if that cannot happen
     */
    public List<String> choose(final Use use, final String origin, final Supplier<List<String>> primaryKey) {
        if (use == Use.NEVER) {
            return List.of();
        }
        final boolean fresh = !table.exists() || (!log.exists() && !new Tables(warehouse).hasRows(table.name()));
        if (fresh || (use == Use.ALWAYS && !kept.exists())) {
            final List<String> key = primaryKey.get();
            if (!fresh
                    && key.isEmpty()
                    && log.exists()
                    && new TableSql(warehouse, log.name()).anyRow("Look For Merges", "ROWS_UPDATED > 0")) {
                throw Failure.invalidSetting(
                        "%s has been merged, and its source no longer has a primary key.".formatted(table.name()),
                        "Set Business Key to the columns that identify a row.");
            }
            return keep(key, origin);
        }
        if (!kept.exists()) {
            return List.of();
        }

        final List<String> key =
                kept.columns().list().stream().map(Column::name).toList();
        final List<String> now = primaryKey.get();
        if (!now.isEmpty() && !Set.copyOf(now).equals(Set.copyOf(key))) {
            throw refusal("the primary key is now " + String.join(", ", now));
        }
        if (use == Use.FOR_NEW_TABLES
                && kept.stamp()
                        .filter(stamp -> !stamp.digest().isEmpty()
                                && !origin.isEmpty()
                                && !stamp.digest().equals(origin))
                        .isPresent()) {
            throw refusal("these rows come from another source, in which the same key may mean another row");
        }
        return key;
    }

    public Failure refusal(final String reason) {
        return Failure.invalidSetting(
                "%s is merged by its source's primary key %s, and %s.".formatted(table.name(), kept.columns(), reason),
                "Set Business Key to the columns that identify a row, or load another table.");
    }

    private List<String> keep(final List<String> key, final String origin) {
        final Columns columns = kept.columns()
                .with(key.stream()
                        .map(name -> new Column(name, "BOOLEAN", Kind.ORDERED))
                        .toList());
        if (!kept.exists() && key.isEmpty()) {
            return key;
        }
        warehouse.define(kept.name(), () -> {
            if (kept.exists() && !kept.columns().equals(columns)) {
                warehouse.write("Drop Bookkeeping Table", "table/drop", Map.of("table", kept.name()));
            }
            if (!key.isEmpty()) {
                new Tables(warehouse).create("Create Bookkeeping Table", kept.name(), columns);
                new TableSql(warehouse, kept.name()).stamp("Note Key's Source", origin);
                warehouse.inform("%s is merged by its source's primary key %s.".formatted(table.name(), columns));
            }
        });
        return key;
    }
}
