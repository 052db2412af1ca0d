package io.incremental.nifi.duckdb;

import io.incremental.nifi.bulk.BulkPath;
import io.incremental.nifi.bulk.BulkWriter;
import io.incremental.nifi.bulk.RowSource;
import java.util.Map;

/** DuckDB reads CSV files faster than its appender takes values one by one, and needs no class of its driver for it. */
final class DuckDbBulkPath implements BulkPath {
    private static final long FILE_BYTES = 16L * 1024 * 1024;
    private static final int DEFAULT_LINE_BYTES = 2_000_000;

    @Override
    public long write(final BulkWriter writer, final RowSource rows) {
        return writer.throughFiles(BulkWriter.STAGE, rows, FILE_BYTES, false, (file, longestRow) -> {
            final long line = Math.max(DEFAULT_LINE_BYTES, longestRow + 1L);
            final Map<String, ?> model = Map.of("file", DuckDb.SYNTAX.literal(file), "line", line, "buffer", 4 * line);
            return writer.warehouse().render("bulk/import", writer.model(model));
        });
    }
}
