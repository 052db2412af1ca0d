package io.incremental.nifi.snowflake;

import io.incremental.nifi.bulk.BulkPath;
import io.incremental.nifi.bulk.BulkWriter;
import io.incremental.nifi.bulk.RowSource;
import io.incremental.nifi.error.ErrorCode;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.sql.Relation;
import java.util.List;
import java.util.Map;

/** Uploads files to a temporary stage with PUT, and loads them all with one COPY INTO. */
final class SnowflakeBulkPath implements BulkPath {
    private static final long FILE_BYTES = 128L * 1024 * 1024;

    @Override
    public long write(final BulkWriter writer, final RowSource rows) {
        final Warehouse warehouse = writer.warehouse();
        final Relation files = warehouse.scratch(writer.table(), "FILES");
        final String location = warehouse.literal("@" + files);
        final Map<String, ?> model = writer.model(Map.of("files", files, "location", location));
        warehouse.write("Create File Stage", "bulk/create-files", model);
        return warehouse.thenDrop(List.of(warehouse.stage("Drop File Stage", "bulk/drop-files", model)), () -> {
            final long count = writer.throughFiles("Upload Rows", rows, FILE_BYTES, true, (file, longestRow) -> {
                final String url = warehouse.literal("file://" + file.replace('\\', '/'));
                return warehouse.render("bulk/put", Map.of("file", url, "location", location));
            });
            final long loaded =
                    warehouse.executor().writeIf(count > 0, warehouse.stage(BulkWriter.STAGE, "bulk/copy", model));
            // The driver can leave a file out without an error, and COPY loads whichever it finds.
            if (loaded != count) {
                throw new Failure(
                        ErrorCode.TRANSIENT,
                        "Snowflake loaded %d of the %d rows that were uploaded.".formatted(loaded, count),
                        "Send the flow file again. With a pool of your own, use version 3.23 or later of the driver.");
            }
            return count;
        });
    }
}
