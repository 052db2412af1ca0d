package io.incremental.nifi.load;

import io.incremental.nifi.bookkeeping.TableSql;
import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.catalog.Tables;
import io.incremental.nifi.error.ErrorCode;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Kind;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * The source's primary key, for a load with no Business Key. It is chosen with the table's first rows and stored as the
 * columns of an empty bookkeeping table, so a table never changes between merging and appending by itself.
 */
public record InferredKey(RunContext context, Description table, Description log, Description kept) {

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
        final boolean fresh = !table.exists() || (!log.exists() && !new Tables(context).hasRows(table.name()));
        if (fresh || (use == Use.ALWAYS && !kept.exists())) {
            final List<String> key = primaryKey.get();
            if (!fresh
                    && key.isEmpty()
                    && log.exists()
                    && new TableSql(context, log.name()).anyRow("Look For Merges", "ROWS_UPDATED > 0")) {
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
        if (!now.isEmpty() && !inUpperCase(now).equals(inUpperCase(key))) {
            if (new ChangeParameters(context, table.name()).rebuilds() || !new Tables(context).hasRows(table.name())) {
                return keep(now, origin);
            }
            throw new Failure(
                    ErrorCode.DEFINITION_CHANGED,
                    "%s is merged by its source's primary key %s, and the primary key is now %s."
                            .formatted(table.name(), kept.columns(), String.join(", ", now)),
                    "Run the job once with the job parameter fullreload=true, which rebuilds the table by the new key. To keep the old key, set Business Key.");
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
        context.define(kept.name(), () -> {
            if (kept.exists() && !kept.columns().equals(columns)) {
                context.write("Drop Bookkeeping Table", "table/drop", Map.of("table", kept.name()));
            }
            if (!key.isEmpty()) {
                new Tables(context).create("Create Bookkeeping Table", kept.name(), columns);
                new TableSql(context, kept.name()).stamp("Note Key's Source", origin);
                context.inform("%s is merged by its source's primary key %s.".formatted(table.name(), columns));
            }
        });
        return key;
    }

    /** A renamed column has the table's spelling, which may differ from the source's. */
    private static Set<String> inUpperCase(final List<String> names) {
        return names.stream().map(name -> name.toUpperCase(Locale.ROOT)).collect(Collectors.toSet());
    }
}
