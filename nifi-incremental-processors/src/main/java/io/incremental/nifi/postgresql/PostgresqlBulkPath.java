package io.incremental.nifi.postgresql;

import io.incremental.nifi.bulk.BulkPath;
import io.incremental.nifi.bulk.BulkWriter;
import io.incremental.nifi.bulk.RowSource;
import io.incremental.nifi.bulk.Unfit;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.plan.Stage;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.sql.Relation;
import java.util.Map;

/** Streams rows into one COPY FROM STDIN. */
final class PostgresqlBulkPath implements BulkPath {

    @Override
    public long write(final BulkWriter writer, final RowSource rows) {
        final Warehouse warehouse = writer.warehouse();
        final boolean binary = rows.offersBinary();
        final Stage stage = warehouse.stage(
                BulkWriter.STAGE, "bulk/copy", writer.model(Map.of("format", binary ? "binary" : "csv")));
        final String sql = warehouse.executor().tagged(stage);
        return writer.stream(
                stage,
                rows,
                binary,
                writer.sequence(),
                (connection, watch) -> PostgresqlCopy.in(connection, sql, watch));
    }

    @Override
    public void requireName(final String name) {
        if (Relation.bytes(name) > Relation.PORTABLE_NAME_BYTES) {
            throw Failure.limitExceeded(
                    "The column name %s is longer than PostgreSQL's limit of 63 bytes."
                            .formatted(Failure.excerpt(name)),
                    "Rename it, or leave it out.");
        }
    }

    @Override
    public String requireText(final String text) {
        if (text.indexOf('\0') >= 0) {
            throw new Unfit("has a NUL character, which PostgreSQL's text cannot hold");
        }
        return text;
    }
}
