package io.incremental.nifi.bulk;

import io.incremental.nifi.error.ErrorCode;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.plan.Stage;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.plan.Watch;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.sql.SystemColumn;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Adds rows to a table by the warehouse's bulk path, while they are still being read.
 *
 * @param columns the table's columns that the rows fill, in the rows' order
 * @param sequence the LOAD_SEQUENCE to give the rows, if any
 */
public record BulkWriter(
        Warehouse warehouse,
        Relation table,
        Columns columns,
        @Nullable Long sequence) {
    private static final String STAGE = "Write Rows";
    private static final long DUCKDB_FILE_BYTES = 16L * 1024 * 1024;
    private static final long SNOWFLAKE_FILE_BYTES = 128L * 1024 * 1024;
    private static final int DUCKDB_LINE_BYTES = 2_000_000;
    private static final String SAMPLE_FILE = "rows.csv";

    /** A column as a template reads it from a file. The form is binary, json, dated or plain. */
    public record FileField(int position, Column column, String name, String form) {}

    private interface Opener {
        Sink open(Connection connection, Watch watch) throws SQLException, IOException;
    }

    /** Returns the number of rows. On Snowflake it runs DDL, so no transaction may be open. */
    public long write(final RowSource rows) {
        return switch (warehouse.syntax()) {
            case POSTGRESQL -> copy(rows);
            case DUCKDB -> importFiles(rows);
            case SNOWFLAKE -> stageFiles(rows);
        };
    }

    private long copy(final RowSource rows) {
        final boolean binary = rows.offersBinary();
        final Stage stage = warehouse.stage(
                STAGE, "bulk/copy", Map.of("table", table, "columns", written(), "format", binary ? "binary" : "csv"));
        return pump(
                stage,
                rows,
                binary,
                sequence,
                (connection, watch) -> PostgresqlCopy.in(
                                connection, warehouse.executor().tagged(stage), watch)
                        .asSink());
    }

    /** DuckDB reads CSV faster than its appender takes values one by one, and needs no class of its driver for it. */
    private long importFiles(final RowSource rows) {
        return pump(
                new Stage(STAGE, importStatement(SAMPLE_FILE, 0)),
                rows,
                (connection, watch) -> new FileSink(
                        DUCKDB_FILE_BYTES,
                        false,
                        (file, longest) -> execute(connection, watch, importStatement(file.toString(), longest))));
    }

    private String importStatement(final String file, final int longestRow) {
        final long line = Math.max(DUCKDB_LINE_BYTES, longestRow + 1L);
        return warehouse.render(
                "bulk/import",
                Map.of(
                        "table",
                        table,
                        "columns",
                        written(),
                        "fields",
                        fields(),
                        "sequence",
                        sequence == null ? "" : ", " + sequence,
                        "file",
                        warehouse.literal(file),
                        "line",
                        line,
                        "buffer",
                        4 * line));
    }

    private long stageFiles(final RowSource rows) {
        final Relation files = warehouse.dialect().scratch(table, "FILES");
        final Map<String, ?> model = Map.of(
                "table",
                table,
                "columns",
                written(),
                "fields",
                fields(),
                "sequence",
                sequence == null ? "" : ", " + sequence,
                "files",
                files,
                "location",
                warehouse.literal("@" + files));
        warehouse.write("Create File Stage", "bulk/create-files", model);
        return warehouse.thenDrop(List.of(warehouse.stage("Drop File Stage", "bulk/drop-files", model)), () -> {
            final long count = pump(
                    new Stage("Upload Rows", putStatement(SAMPLE_FILE + ".gz", files)),
                    rows,
                    (connection, watch) -> new FileSink(
                            SNOWFLAKE_FILE_BYTES,
                            true,
                            (file, longest) -> execute(connection, watch, putStatement(file.toString(), files))));
            final long loaded = count > 0 || warehouse.run().dryRun() ? warehouse.write(STAGE, "bulk/copy", model) : 0;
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

    private String putStatement(final String file, final Relation files) {
        return warehouse.render(
                "bulk/put",
                Map.of(
                        "file", warehouse.literal("file://" + file.replace('\\', '/')),
                        "location", warehouse.literal("@" + files)));
    }

    /** A last field, which the statement ignores, keeps a row of one NULL from being an empty line. */
    private long pump(final Stage stage, final RowSource rows, final Opener files) {
        return pump(stage, rows, false, 0L, files);
    }

    private long pump(
            final Stage stage,
            final RowSource rows,
            final boolean binary,
            final @Nullable Long lastField,
            final Opener opener) {
        return warehouse.executor().write(stage, (connection, watch) -> {
            try (Pipe pipe = new Pipe(opener.open(connection, watch))) {
                final RowStream stream = new RowStream(binary, lastField, chunk -> {
                    try {
                        watch.check();
                    } catch (final SQLException e) {
                        throw new Pipe.Broken(e);
                    }
                    pipe.put(chunk);
                });
                final long count = rows.send(stream);
                stream.flush();
                pipe.finish();
                return count;
            } catch (final Pipe.Broken e) {
                if (e.getCause() instanceof SQLException cause) {
                    throw cause;
                }
                throw e.getCause() instanceof IOException cause ? TemporaryFolder.noRoom(cause) : e;
            } catch (final IOException e) {
                throw TemporaryFolder.noRoom(e);
            }
        });
    }

    private Columns written() {
        return sequence == null ? columns : columns.plus(SystemColumn.LOAD_SEQUENCE.column(warehouse.syntax()));
    }

    private List<FileField> fields() {
        return IntStream.range(0, columns.list().size())
                .mapToObj(index -> {
                    final Column column = columns.list().get(index);
                    final Family family = ValueType.parse(warehouse.syntax(), column.type())
                            .map(ValueType::family)
                            .orElse(Family.TEXT);
                    final String form = family == Family.BINARY
                            ? "binary"
                            : family == Family.JSON ? "json" : family.hasDate() ? "dated" : "plain";
                    return new FileField(index + 1, column, warehouse.literal(column.name()), form);
                })
                .toList();
    }

    private void execute(final Connection connection, final Watch watch, final String sql) throws SQLException {
        try (Statement statement = watch.statement(connection)) {
            warehouse.executor().execute(statement, new Stage(STAGE, sql), watch);
        }
    }
}
