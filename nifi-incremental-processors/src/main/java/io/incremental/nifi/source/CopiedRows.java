package io.incremental.nifi.source;

import io.incremental.nifi.bulk.RowSource;
import io.incremental.nifi.bulk.RowStream;
import io.incremental.nifi.plan.Stage;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.postgresql.Postgresql;
import io.incremental.nifi.postgresql.PostgresqlCopy;
import io.incremental.nifi.sql.Family;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** One query's rows out of PostgreSQL's COPY. The server encodes them, and they pass through here unread. */
record CopiedRows(
        Warehouse warehouse, SourceSession session, SourceTable table, List<SourceColumn> columns, String filter)
        implements RowSource {

    @Override
    public boolean offersBinary() {
        return warehouse.dialect() instanceof Postgresql;
    }

    @Override
    public long send(final RowStream stream) {
        final List<String> values = new ArrayList<>();
        final List<String> texts = new ArrayList<>();
        for (final SourceColumn column : columns) {
            final String alias = "c" + (values.size() + 1);
            final boolean kept = stream.binary() && column.builtIn();
            values.add((kept ? column.sql() : PostgresqlVendor.portable(column, column.sql())) + " AS " + alias);
            if (column.family() == Family.TEXT || column.family() == Family.JSON) {
                texts.add(alias);
            }
        }
        stream.lastField().ifPresent(number -> values.add("CAST(" + number + " AS bigint)"));
        final String query = warehouse.render(
                "source/select", Map.of("values", String.join(", ", values), "table", table.sql(), "filter", filter));
        final Stage stage = warehouse.stage(
                SourceRows.STAGE,
                "source/copy",
                Map.of("query", query, "binary", stream.binary(), "texts", String.join(", ", texts)));
        return session.perform(stage, (connection, watch) -> {
            final PostgresqlCopy copy =
                    PostgresqlCopy.out(connection, warehouse.executor().tagged(stage), watch);
            for (byte[] row = copy.read(); row != null; row = copy.read()) {
                stream.encodedRow(row);
            }
            return copy.rows();
        });
    }
}
