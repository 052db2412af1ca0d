package io.incremental.nifi.bookkeeping;

import io.incremental.nifi.catalog.Tables;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Relation;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The table REPLICATED_TABLES, which says for each copy in its schema what it is a copy of. By it a replication tells
 * its own tables from other people's, and notices that the source has dropped one.
 */
public record ReplicatedTables(Warehouse warehouse, Relation name) {
    public static final String NAME = "REPLICATED_TABLES";

    private static final String COLUMNS = "TABLE_NAME, SOURCE_DATABASE, SOURCE_SCHEMA, SOURCE_TABLE, STATUS";
    private static final int NAMES_PER_STATEMENT = 200;

    /** What has become of a source's table. */
    public enum Status {
        PRESENT,
        DROPPED
    }

    /**
     * One copy.
     *
     * @param table its exact name
     * @param database the source's URL, without credentials
     */
    public record Entry(String table, String database, String schema, String source, Status status) {
        public Entry with(final Status other) {
            return new Entry(table, database, schema, source, other);
        }
    }

    public void create() {
        warehouse.define(name, () -> new Tables(warehouse).create("Create List Of Copies", name, layout()));
    }

    /** The table must exist. */
    public List<Entry> read() {
        return warehouse
                .read("Read List Of Copies", "source/select", Map.of("values", COLUMNS, "table", name, "filter", ""))
                .stream()
                .map(row -> new Entry(
                        row.text(0),
                        row.text(1),
                        row.text(2),
                        row.text(3),
                        row.text(4).equals(Status.DROPPED.name()) ? Status.DROPPED : Status.PRESENT))
                .distinct()
                .toList();
    }

    /** Stores the entries, in place of any others for their tables. */
    public void store(final List<Entry> entries) {
        inChunks(entries, chunk -> {
            delete(chunk);
            new TableSql(warehouse, name)
                    .insert(
                            "Record Copies",
                            layout(),
                            chunk.stream()
                                    .map(entry -> Stream.of(
                                                    entry.table(),
                                                    entry.database(),
                                                    entry.schema(),
                                                    entry.source(),
                                                    entry.status().name())
                                            .map(warehouse::literal)
                                            .collect(Collectors.joining(", "))));
        });
    }

    public void forget(final List<Entry> entries) {
        inChunks(entries, this::delete);
    }

    private void delete(final List<Entry> entries) {
        final String names =
                entries.stream().map(entry -> warehouse.literal(entry.table())).collect(Collectors.joining(", "));
        new TableSql(warehouse, name).delete("Forget Copies", "TABLE_NAME IN (" + names + ")");
    }

    private void inChunks(final List<Entry> entries, final Consumer<List<Entry>> write) {
        for (int first = 0; first < entries.size(); first += NAMES_PER_STATEMENT) {
            final List<Entry> chunk = entries.subList(first, Math.min(entries.size(), first + NAMES_PER_STATEMENT));
            warehouse.inTransaction(() -> {
                write.accept(chunk);
                return chunk;
            });
        }
    }

    private Columns layout() {
        return new Layout(warehouse.syntax()).text(COLUMNS.split(", ")).versioned();
    }
}
