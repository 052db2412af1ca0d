package io.incremental.nifi.files;

import io.incremental.nifi.bulk.TemporaryFolder;
import io.incremental.nifi.dialect.Dialect;
import io.incremental.nifi.dialect.Dialects;
import io.incremental.nifi.dialect.Types;
import io.incremental.nifi.error.ErrorCode;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.sql.Family;
import io.incremental.nifi.sql.Syntax;
import io.incremental.nifi.sql.Times;
import io.incremental.nifi.sql.ValueType;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.function.ObjLongConsumer;
import org.apache.commons.io.IOUtils;
import org.duckdb.DuckDBDriver;
import org.jspecify.annotations.Nullable;

/** Parquet, read by a private in-memory DuckDB. The format is read from its end, so it needs a copy on disk. */
final class ParquetRecords implements Records {
    private static final Map<String, String> SETTINGS = Map.of(
            "jdbc_stream_results", "true",
            "threads", "1",
            "temp_directory", "",
            "enable_external_file_cache", "false",
            "autoinstall_known_extensions", "false");

    private final TemporaryFolder folder;
    private final Path file;
    private final List<Field> fields = new ArrayList<>();

    private ParquetRecords(final TemporaryFolder folder, final Path file) {
        this.folder = folder;
        this.file = file;
    }

    static Records open(final Content content) {
        TemporaryFolder folder = null;
        try (InputStream in = content.bytes()) {
            folder = TemporaryFolder.create();
            final Path file = folder.resolve("rows.parquet");
            Files.copy(in, file);
            return new ParquetRecords(folder, file);
        } catch (final IOException | RuntimeException e) {
            IOUtils.closeQuietly(folder);
            throw TemporaryFolder.noRoom(e);
        }
    }

    @Override
    public Format format() {
        return Format.PARQUET;
    }

    @Override
    public List<Field> fields() {
        return List.copyOf(fields);
    }

    @Override
    public void forEach(final ObjLongConsumer<@Nullable Object[]> action) {
        final Properties settings = new Properties();
        settings.putAll(SETTINGS);
        try (Connection connection = new DuckDBDriver().connect("jdbc:duckdb:", settings);
                Statement statement = connection.createStatement()) {
            final Dialect reader = Dialects.of(connection.getMetaData());
            final String path = reader.syntax().literal(file.toString());
            requireExactDecimals(statement, path);
            try (ResultSet rows = statement.executeQuery(select(statement, path, reader.types()))) {
                for (long number = 1; rows.next(); number++) {
                    final @Nullable Object[] values = new Object[fields.size()];
                    for (int index = 0; index < values.length; index++) {
                        values[index] = rows.getString(index + 1);
                    }
                    action.accept(values, number);
                }
            }
        } catch (final SQLException e) {
            throw new Failure(
                    ErrorCode.BAD_DATA,
                    "The Parquet file cannot be read: %s.".formatted(e.getMessage()),
                    "If it was cut short, fetch it again.",
                    e);
        }
    }

    @Override
    public void close() {
        try {
            folder.close();
        } catch (final IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Finds the fields, and returns the query that gives their values as text. */
    private String select(final Statement statement, final String path, final Types types) throws SQLException {
        final String from = " FROM read_parquet(%s, hive_partitioning = false)".formatted(path);
        final List<String> values = new ArrayList<>();
        fields.clear();
        try (ResultSet columns = statement.executeQuery("DESCRIBE" + from)) {
            while (columns.next()) {
                final ValueType type = type(types, columns.getString(2));
                fields.add(new Field(columns.getString(1), type));
                values.add(text(Syntax.quote(columns.getString(1)), columns.getString(2), type.family()));
            }
        }
        return "SELECT " + String.join(", ", values) + from;
    }

    /** DuckDB reads a decimal that is wider than its own as a double. */
    private static void requireExactDecimals(final Statement statement, final String path) throws SQLException {
        try (ResultSet wide =
                statement.executeQuery("SELECT name FROM parquet_schema(%s) WHERE precision > 38".formatted(path))) {
            if (wide.next()) {
                throw Failure.unsupported(
                        "The field %s is a decimal of more than 38 digits."
                                .formatted(Failure.excerpt(wide.getString(1))),
                        "Write it as text or with fewer digits, or set Record Reader.");
            }
        }
    }

    /** Whole numbers get the widest column, because the next file may have larger ones. */
    private static ValueType type(final Types types, final String type) {
        if (type.matches("(?s)(STRUCT|MAP|UNION)\\(.*|.*]")) {
            return ValueType.of(Family.JSON);
        }
        return types.parse(type)
                .map(found -> found.family() == Family.SMALLINT || found.family() == Family.INTEGER
                        ? ValueType.of(Family.BIGINT)
                        : found)
                .orElse(ValueType.text(0));
    }

    private static String text(final String value, final String type, final Family family) {
        return switch (family) {
            case BINARY -> "'\\x' || lower(hex(%s))".formatted(value);
            case JSON ->
                (type.equals("JSON") ? "CAST(%s AS VARCHAR)" : "CAST(to_json(%s) AS VARCHAR)").formatted(value);
            case TIMESTAMP_TZ ->
                type.endsWith("_NS")
                        ? "CAST(%s AS VARCHAR)".formatted(value)
                        : "CAST(timezone('UTC', %s) AS VARCHAR) || '%s'".formatted(value, Times.UTC);
            default -> "CAST(%s AS VARCHAR)".formatted(value);
        };
    }
}
