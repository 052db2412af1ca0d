package io.incremental.nifi.bookkeeping;

import io.incremental.nifi.catalog.Tables;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Relation;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** For each copy in a schema, the position in its source's log up to which it has every change. */
public record LogPositions(Warehouse warehouse, Relation name) {
    public static final String NAME = ReplicatedTables.NAME + "__POSITIONS";

    private static final String COLUMNS = "TABLE_NAME, LOG_NAME, LOG_POSITION, SHAPE";
    private static final int NAMES_PER_STATEMENT = 1000;

    /**
     * One copy's position.
     *
     * @param log the name under which the source keeps its log
     * @param shape a digest of the source's table and of the settings, as they were when the copy was last compared
     * @param hasRows whether the copy had rows then, which shows when someone has emptied it
     */
    public record Entry(String table, String log, String position, String shape, boolean hasRows) {}

    public void create() {
        warehouse.define(name, () -> new Tables(warehouse).create("Create List Of Positions", name, layout()));
    }

    /** The table must exist. Two first runs at once may list a copy twice, and then neither entry counts. */
    public Map<String, Entry> read() {
        final Map<String, ?> model = Map.of("values", COLUMNS + ", HAS_ROWS", "table", name, "filter", "");
        return warehouse.read("Read Positions", "source/select", model).stream()
                .map(row -> new Entry(row.text(0), row.text(1), row.text(2), row.text(3), row.number(4) > 0))
                .collect(Collectors.toMap(
                        Entry::table,
                        entry -> entry,
                        (one, other) -> new Entry(one.table(), one.log(), "", "", false)));
    }

    /** Puts the entry in place of any other for its copy. */
    public void replace(final Entry entry) {
        final String values = Stream.of(entry.table(), entry.log(), entry.position(), entry.shape())
                .map(warehouse::literal)
                .collect(
                        Collectors.joining(", ", "", ", 0, " + warehouse.clock().now()));
        warehouse.inTransaction(() -> {
            forget(List.of(entry.table()));
            sql().insert("Record Position", layout(), Stream.of(values));
            return entry;
        });
    }

    /** Moves a copy whose rows have changed. False if another run has moved it first. It joins an open transaction. */
    public boolean move(final Relation copy, final String from, final String to) {
        final String set =
                "%s, HAS_ROWS = CASE WHEN %s THEN 0 ELSE 1 END".formatted(at(to), TableSql.givesNoRow(copy.toString()));
        return warehouse.inTransaction(() -> sql().update("Store Position", set, are(List.of(copy.name()), from))) > 0;
    }

    /** Moves those of the copies that are still at the first position. */
    public void moveUnchanged(final List<String> tables, final String from, final String to) {
        inChunks(tables, chunk -> sql().update("Store Positions", at(to), are(chunk, from)));
    }

    public void forget(final List<String> tables) {
        inChunks(tables, chunk -> sql().delete("Forget Positions", among(chunk)));
    }

    private void inChunks(final List<String> tables, final Function<List<String>, Long> write) {
        for (int first = 0; first < tables.size(); first += NAMES_PER_STATEMENT) {
            final List<String> chunk = tables.subList(first, Math.min(tables.size(), first + NAMES_PER_STATEMENT));
            warehouse.inTransaction(() -> write.apply(chunk));
        }
    }

    private String at(final String position) {
        return "LOG_POSITION = %s, UPDATED_AT = %s"
                .formatted(warehouse.literal(position), warehouse.clock().now());
    }

    private String are(final List<String> tables, final String position) {
        return "LOG_POSITION = %s AND %s".formatted(warehouse.literal(position), among(tables));
    }

    private String among(final List<String> tables) {
        return tables.stream().map(warehouse::literal).collect(Collectors.joining(", ", "TABLE_NAME IN (", ")"));
    }

    private TableSql sql() {
        return new TableSql(warehouse, name);
    }

    private Columns layout() {
        return new Layout(warehouse.syntax())
                .text(COLUMNS.split(", "))
                .number("HAS_ROWS")
                .time("UPDATED_AT")
                .versioned();
    }
}
