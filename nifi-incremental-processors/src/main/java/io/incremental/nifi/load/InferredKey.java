package io.incremental.nifi.load;

import io.incremental.nifi.bookkeeping.TableSql;
import io.incremental.nifi.catalog.Tables;
import io.incremental.nifi.error.ErrorCode;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.sql.Syntax;
import io.incremental.nifi.sql.SystemColumn;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * The source's primary key, for a load with no Business Key. It is chosen with the table's first rows and stored in the
 * feed's definition, so a table never changes between merging and appending by itself.
 */
public record InferredKey(RunContext context, LoadTables tables, Feed feed) {
    /** What Use Primary Key says. */
    public enum Use {
        ALWAYS,
        NEVER,
        FOR_NEW_TABLES
    }

    /**
     * The names of the key's columns, without SOURCE_SUFFIX; none if rows are appended.
     *
     * @param origin tells the source from others, whose keys may mean other rows; empty if that cannot happen
     */
    public List<String> choose(final Use use, final String origin, final Supplier<List<String>> primaryKey) {
        if (use == Use.NEVER) {
            return List.of();
        }
        if (isNew()) {
            return announce(primaryKey.get());
        }
        if (feed.inferred().isEmpty()) {
            return use == Use.ALWAYS ? requireKeyIfMerged(primaryKey.get()) : List.of();
        }
        final List<String> now = primaryKey.get();
        if (!now.isEmpty() && !plain(now).equals(plain(kept()))) {
            if (new ChangeParameters(context, table()).rebuilds() || !new Tables(context).hasRows(table())) {
                return announce(now);
            }
            throw new Failure(
                    ErrorCode.DEFINITION_CHANGED,
                    "%s, and the primary key is now %s.".formatted(mergedBy(kept()), quoted(now)),
                    "Run the job once with the job parameter fullreload=true, which rebuilds the table by the new key."
                            + " To keep the old key, set Business Key.");
        }
        if (use == Use.FOR_NEW_TABLES
                && !origin.isEmpty()
                && feed.inferred().stream()
                        .noneMatch(known -> List.of("", origin).contains(known.keyOrigin()))) {
            throw refusal("these rows come from another source, in which the same key may mean another row");
        }
        return now.isEmpty() ? kept() : now;
    }

    public Failure refusal(final String reason) {
        return Failure.invalidSetting(
                "%s, and %s.".formatted(mergedBy(kept()), reason),
                "Set Business Key to the columns that identify a row, or load another table.");
    }

    /** A deploy makes the table and its log, and loads nothing. */
    private boolean isNew() {
        return !tables.table().exists()
                || (feed.found().feeds().isEmpty()
                        && !new Tables(context).hasRows(table())
                        && !hasLoads("ROWS_READ > 0"));
    }

    private List<String> requireKeyIfMerged(final List<String> key) {
        if (key.isEmpty() && hasLoads("ROWS_UPDATED > 0")) {
            throw Failure.invalidSetting(
                    "%s has been merged, and its source no longer has a primary key.".formatted(table()),
                    "Set Business Key to the columns that identify a row.");
        }
        return announce(key);
    }

    private boolean hasLoads(final String filter) {
        return tables.log().exists() && new TableSql(context, tables.log().name()).anyRow("Look For Loads", filter);
    }

    private List<String> announce(final List<String> key) {
        if (!key.isEmpty()) {
            context.inform(mergedBy(key) + ".");
        }
        return key;
    }

    private List<String> kept() {
        return feed.inferred().stream()
                .limit(1)
                .flatMap(known -> known.key().stream())
                .filter(name -> !name.equalsIgnoreCase(SystemColumn.SOURCE_SUFFIX.name()))
                .toList();
    }

    private String mergedBy(final List<String> key) {
        return "%s is merged by its source's primary key %s".formatted(table(), quoted(key));
    }

    private Relation table() {
        return tables.table().name();
    }

    private static String quoted(final List<String> names) {
        return names.stream().map(Syntax::quote).collect(Collectors.joining(", "));
    }

    /** The table may spell a column otherwise than a source in another database does. */
    private static Set<String> plain(final List<String> names) {
        return names.stream().map(name -> name.strip().toUpperCase(Locale.ROOT)).collect(Collectors.toSet());
    }
}
