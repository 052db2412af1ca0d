package io.incremental.nifi.bookkeeping;

import io.incremental.nifi.catalog.Indexes;
import io.incremental.nifi.catalog.Tables;
import io.incremental.nifi.catalog.ViewStamp;
import io.incremental.nifi.plan.Stage;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.run.Json;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.sql.SystemColumn;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The plain statements on one table. Each takes the name of its stage; filters and assignments are SQL. */
public record TableSql(Warehouse warehouse, Relation table) {
    /** The condition that a table has no rows, for WHERE. */
    public static String isEmpty(final Relation table) {
        return "NOT EXISTS (SELECT 1 FROM %s)".formatted(table);
    }

    /** The same for what can follow FROM, and for any place in a statement. Snowflake supports EXISTS only in WHERE. */
    public static String givesNoRow(final String from) {
        return "(SELECT COUNT(*) FROM (SELECT 1 AS FOUND FROM %s LIMIT 1) AS sampled) = 0".formatted(from);
    }

    public Stage deleting(final String stage, final String filter) {
        return warehouse.stage(stage, "table/delete", Map.of("table", table, "filter", filter));
    }

    public long delete(final String stage, final String filter) {
        return warehouse.executor().write(deleting(stage, filter));
    }

    public Stage updating(final String stage, final String set, final String filter) {
        return warehouse.stage(stage, "table/update", Map.of("table", table, "assignments", set, "filter", filter));
    }

    public long update(final String stage, final String set, final String filter) {
        return warehouse.executor().write(updating(stage, set, filter));
    }

    public Stage inserting(final String stage, final Columns columns, final String query) {
        return warehouse.stage(
                stage, "table/insert-select", Map.of("table", table, "columns", columns, "query", query));
    }

    /** Inserts and counts another table's rows that pass the filter, with the LOAD_SEQUENCE if one is given. */
    public long copy(
            final String stage,
            final Relation from,
            final Columns columns,
            final String filter,
            final @Nullable Long sequence) {
        final Columns written =
                sequence == null ? columns : columns.plus(SystemColumn.LOAD_SEQUENCE.column(warehouse.syntax()));
        final String query = "SELECT %s%s FROM %s WHERE %s"
                .formatted(columns, sequence == null ? "" : ", " + sequence, from, filter);
        return warehouse.executor().write(inserting(stage, written, query));
    }

    /** Inserts rows, each a list of values, into a table whose last column is FORMAT_VERSION. */
    void insert(final String stage, final Columns columns, final Stream<String> rows) {
        final String query = rows.map(values -> "SELECT %s, %d".formatted(values, Layout.VERSION))
                .collect(Collectors.joining("\nUNION ALL\n"));
        warehouse.executor().write(inserting(stage, columns, query));
    }

    public boolean anyRow(final String stage, final String filter) {
        return new Tables(warehouse).anyRow(stage, table.toString(), filter);
    }

    /** Stores a digest in the table's comment, where the catalog look-up of every run finds it. */
    public void stamp(final String stage, final String digest) {
        final String comment = warehouse.literal(Json.write(ViewStamp.ofDefinition(digest)));
        warehouse.write(stage, "refresh/comment", Map.of("table", table, "comment", comment));
    }

    /** Creates the indexes that are missing. Each is a list of column names, such as "A, B". */
    public void index(final String... indexes) {
        final Layout none = new Layout(warehouse.syntax());
        final List<Indexes.Need> needs = Arrays.stream(indexes)
                .map(names -> new Indexes.Need(none.text(names.split(", ")).columns(), false))
                .toList();
        Indexes.of(warehouse, table).maintain(needs, 0);
    }
}
