package io.incremental.nifi.postgresql;

import io.incremental.nifi.bulk.RowSource;
import io.incremental.nifi.bulk.RowStream;
import io.incremental.nifi.plan.Stage;
import io.incremental.nifi.source.SourceColumn;
import io.incremental.nifi.source.SourceSession;
import io.incremental.nifi.source.SourceTable;
import io.incremental.nifi.sql.Family;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** One query's rows out of PostgreSQL's COPY. The server encodes them, and they pass through here unread. */
record CopiedRows(SourceSession session, SourceTable table, List<SourceColumn> columns, String filter)
        implements RowSource {

    @Override
    public boolean offersBinary() {
        return session.warehouse().dialect() instanceof Postgresql;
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
        final Stage select = session.select(SourceSession.READ_ROWS, String.join(", ", values), table.sql(), filter);
        final Stage stage = session.stage(
                select.name(),
                "source/copy",
                Map.of("query", select.sql(), "binary", stream.binary(), "texts", String.join(", ", texts)));
        return session.perform(stage, (connection, watch) -> {
            final PostgresqlCopy copy = PostgresqlCopy.out(
                    connection, session.warehouse().executor().tagged(stage), watch);
            for (byte[] row = copy.read(); row != null; row = copy.read()) {
                stream.encodedRow(row);
            }
            return copy.rows();
        });
    }
}
