package io.incremental.nifi.duckdb;

import io.incremental.nifi.capture.Subject;
import io.incremental.nifi.catalog.Tables;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Kind;
import io.incremental.nifi.sql.Relation;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * A table's rows as of the last merge: a hash of each, its block of row ids, and its key if deletes count. Only
 * blocks whose sums differ are compared row by row. A row that has INCR_FACT holds a single number instead.
 */
record SeenRows(Warehouse warehouse, Subject subject) {
    enum Fact {
        /** The row id after the source's last row. */
        END,
        /** The source's size in the catalog. */
        SIZE,
        /** The sum of the source's estimates of distinct values. */
        TALLY,
        /** The checksum of the table into which the changes are merged. */
        TABLE;

        String filter() {
            return "INCR_FACT = '%s'".formatted(this);
        }
    }

    private static final int BLOCK_ROWS = 2048;
    /** DuckDB gives different values of other types one hash, such as 0 and -1 in 128 bits, or a month and 30 days. */
    private static final Pattern HASHED_EXACTLY =
            Pattern.compile("VARCHAR|BOOLEAN|U?(?:TINYINT|SMALLINT|INTEGER|BIGINT)"
                    + "|DECIMAL\\((?:\\d|1[0-8]),\\d+\\)|DATE|TIMESTAMP[\\w ]*");

    static Relation nameFor(final Warehouse warehouse, final Relation changes) {
        return changes.derived(warehouse.syntax(), "SEEN");
    }

    static String hash(final Columns columns) {
        return "hash(%s)"
                .formatted(columns.join(
                        ", ",
                        column -> HASHED_EXACTLY.matcher(column.type()).matches()
                                ? column.toString()
                                : "CAST(%s AS VARCHAR)".formatted(column)));
    }

    Relation name() {
        return nameFor(warehouse, subject.changes());
    }

    /** Takes every row of the source as seen. */
    void create() {
        warehouse.write("Drop Seen Rows", "table/drop", Map.of("table", name()));
        createEmpty();
        insert(present(subject.columns()));
    }

    /** Leaves a table that exists as it is. */
    void createEmpty() {
        final Column fact = new Column("INCR_FACT", "VARCHAR", Kind.TEXT);
        new Tables(warehouse).create("Create Seen Rows", name(), columns().plus(fact));
    }

    /** The query that gives the blocks that changed, going by these columns. */
    String changedBlocks(final Columns hashed) {
        return warehouse.render("compare/blocks", Map.of("present", present(hashed), "seen", name()));
    }

    /** The query that gives all changes, going by these columns. */
    String changes(final Columns hashed) {
        return changes(changedBlocks(hashed), present(hashed));
    }

    /**
     * A table of block numbers.
     *
     * @param first the lowest of them. A scan can skip to it, which it cannot by a join
     */
    record Blocks(Relation table, long first, long last) {}

    /** The query that gives the changes in some blocks. */
    String changes(final Blocks blocks) {
        return changes("FROM " + blocks.table(), present(blocks));
    }

    private String changes(final String blocks, final String present) {
        return warehouse.render(
                "compare/changes",
                Map.of(
                        "blocks",
                        blocks,
                        "present",
                        present,
                        "seen",
                        name(),
                        "columns",
                        subject.captured(),
                        "appendOnly",
                        subject.appendOnly()));
    }

    /** The query that gives the rows appended since the last merge, but not those that a checkpoint has moved. */
    String appended() {
        return "SELECT 'INSERT', %s FROM %s WHERE %s >= %s"
                .formatted(subject.captured(), subject.source(), rowId(), fact(Fact.END));
    }

    void update(final Blocks blocks) {
        final String filter = "INCR_BLOCK IN (FROM %s)".formatted(blocks.table());
        warehouse.write("Forget Changed Blocks", "table/delete", Map.of("table", name(), "filter", filter));
        insert(present(blocks));
    }

    void recordEnd() {
        record(Fact.END, "(SELECT COALESCE(MAX(%s) + 1, 0) FROM %s)".formatted(rowId(), subject.source()));
    }

    /** The fact's value, as SQL. */
    String fact(final Fact fact) {
        return "(SELECT MAX(INCR_HASH) FROM %s WHERE %s)".formatted(name(), fact.filter());
    }

    void record(final Fact fact, final Object value) {
        warehouse.write("Forget Fact", "table/delete", Map.of("table", name(), "filter", fact.filter()));
        insert("Record Fact", "INCR_FACT, INCR_HASH", "SELECT '%s', %s".formatted(fact, value));
    }

    /** The value may be computed from the fact's old one. */
    void revise(final Fact fact, final String value) {
        warehouse.write(
                "Record Fact",
                "table/update",
                Map.of("table", name(), "assignments", "INCR_HASH = " + value, "filter", fact.filter()));
    }

    private void insert(final String rows) {
        final String query = "SELECT %s FROM %s".formatted(columns(), rows);
        insert("Record Seen Rows", columns().toString(), query);
    }

    private void insert(final String stage, final String columns, final String query) {
        warehouse.write(stage, "table/insert-select", Map.of("table", name(), "columns", columns, "query", query));
    }

    private Columns columns() {
        final Columns own = subject.columns()
                .with(List.of(
                        new Column("INCR_BLOCK", "BIGINT", Kind.NUMBER),
                        new Column("INCR_HASH", "UBIGINT", Kind.NUMBER)));
        return subject.appendOnly() ? own : own.plus(subject.captured());
    }

    private String present(final Columns hashed) {
        return present(hashed, "");
    }

    /** The rows are chosen before they are hashed. */
    private String present(final Blocks blocks) {
        return present(
                subject.columns(),
                " WHERE %1$s >= %2$d AND %1$s < %3$d AND %1$s // %4$d IN (FROM %5$s)"
                        .formatted(
                                rowId(),
                                blocks.first() * BLOCK_ROWS,
                                (blocks.last() + 1) * BLOCK_ROWS,
                                BLOCK_ROWS,
                                blocks.table()));
    }

    private String present(final Columns hashed, final String filter) {
        return "(SELECT %s // %d AS INCR_BLOCK, %s AS INCR_HASH, %s FROM %s%s) AS hashed"
                .formatted(rowId(), BLOCK_ROWS, hash(hashed), subject.captured(), subject.source(), filter);
    }

    /** A column may hide the row id. Then all rows are one block. */
    private String rowId() {
        return warehouse.expressions().rowAddress(subject.columns()).orElse("0");
    }
}
