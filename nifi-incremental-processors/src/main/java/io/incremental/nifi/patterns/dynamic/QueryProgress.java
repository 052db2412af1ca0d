package io.incremental.nifi.patterns.dynamic;

import io.incremental.nifi.bookkeeping.Layout;
import io.incremental.nifi.bookkeeping.TableSql;
import io.incremental.nifi.catalog.Catalog;
import io.incremental.nifi.catalog.Tables;
import io.incremental.nifi.plan.Stage;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.run.Json;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Relation;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How far a table in Query mode has followed its sources. It is kept in the one row of a bookkeeping table.
 *
 * @param digest of all but rows that decides the query's result
 * @param divider the name of the column by which the table is divided
 * @param settled whether the table was large enough for that choice to last
 */
record QueryProgress(String digest, String divider, boolean settled, List<Followed> sources) {
    static final QueryProgress NONE = new QueryProgress("", "", false, List.of());

    /** @param cursor null until a refresh has read the source */
    record Followed(List<String> identity, @Nullable Cursor cursor) {}

    static Relation name(final Warehouse warehouse, final Relation table) {
        return warehouse.bookkeepingStem(table).derived(warehouse.syntax(), "INPUTS");
    }

    static Optional<QueryProgress> read(final Warehouse warehouse, final Relation table) {
        final Relation name = name(warehouse, table);
        if (!new Catalog(warehouse, Lineage.NONE).lookUp(name).exists()) {
            return Optional.empty();
        }
        return warehouse.executor().read(new Stage("Read Progress", "SELECT PROGRESS FROM " + name)).stream()
                .flatMap(row -> Json.read(row.text(0), QueryProgress.class).stream())
                .findFirst()
                .or(() -> Optional.of(NONE));
    }

    void write(final Warehouse warehouse, final Relation table) {
        final Columns columns = new Layout(warehouse.syntax()).text("PROGRESS").columns();
        final TableSql sql = new TableSql(warehouse, name(warehouse, table));
        new Tables(warehouse).create("Create Bookkeeping Table", sql.table(), columns);
        sql.delete("Forget Progress", "TRUE");
        warehouse.executor().write(sql.inserting("Record Progress", columns, "SELECT " + asLiteral(warehouse)));
    }

    /** For a table that has a row of progress. */
    void update(final Warehouse warehouse, final Relation table) {
        new TableSql(warehouse, name(warehouse, table))
                .update("Record Progress", "PROGRESS = " + asLiteral(warehouse), "TRUE");
    }

    private String asLiteral(final Warehouse warehouse) {
        return warehouse.literal(Json.write(this));
    }

    Optional<Cursor> cursor(final Relation source) {
        return sources.stream()
                .filter(followed -> followed.identity().equals(source.identity()))
                .flatMap(followed -> Stream.ofNullable(followed.cursor()))
                .findFirst();
    }

    List<List<String>> identities() {
        return sources.stream().map(Followed::identity).toList();
    }
}
