package io.incremental.nifi.snowflake;

import io.incremental.nifi.catalog.TableDdl;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.plan.Stage;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Identifier;
import io.incremental.nifi.sql.Kind;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.sql.Syntax;
import io.incremental.nifi.sql.TypeName;
import io.incremental.nifi.sql.ValueType;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;

/** Transient and Iceberg tables. An Iceberg table has fewer types, and its own ALTER statement. */
final class SnowflakeTables implements TableDdl {

    private static final int MICROSECONDS = 6;

    /** Tables of version 2, which more engines can read, lack these. */
    private static final Pattern OF_VERSION_3 = Pattern.compile("TIMESTAMP_\\w+\\(9\\)|VARIANT|GEOGRAPHY|GEOMETRY");

    /** A literal, a function or, in the group, a column of a clustering key. */
    private static final Pattern TOKEN = Pattern.compile("'[^']*'|\\w+\\s*\\(|((?:\"[^\"]+\")+|\\b[A-Za-z_][\\w$]*)");

    @Override
    public void createTarget(
            final Warehouse warehouse,
            final Relation table,
            final Columns columns,
            final String selectList,
            final String source) {
        switch (warehouse.tableType()) {
            case PERMANENT -> TableDdl.super.createTarget(warehouse, table, columns, selectList, source);
            case TRANSIENT ->
                warehouse.write(
                        "Create Table",
                        "table/create-transient",
                        Map.of("table", table, "columns", selectList, "source", source));
            case ICEBERG -> {
                final List<Column> stored = columns.list().stream()
                        .map(column -> inIceberg(table, column))
                        .toList();
                final boolean version3 = stored.stream()
                        .anyMatch(column -> OF_VERSION_3.matcher(column.type()).matches());
                warehouse.write(
                        "Create Table",
                        "table/create-iceberg",
                        Map.of("table", table, "columns", stored, "version3", version3));
            }
        }
    }

    @Override
    public void addColumn(final Warehouse warehouse, final Relation table, final Column column) {
        final boolean iceberg = isIceberg(warehouse, table);
        final Map<String, ?> model = Map.of("table", table, "column", iceberg ? inIceberg(table, column) : column);
        send(warehouse, warehouse.stage("Add Column", "table/add-column", model), iceberg);
    }

    /** The new type must repeat the column's collation. */
    @Override
    public void widen(final Warehouse warehouse, final Relation table, final Column column) {
        final Optional<String> collation =
                column.kind() == Kind.TEXT ? SnowflakeListing.collation(warehouse, table, column) : Optional.empty();
        final String type = column.type()
                + collation.map(name -> " COLLATE " + warehouse.literal(name)).orElse("");
        TableDdl.super.widen(warehouse, table, new Column(column.name(), type, column.kind()));
    }

    @Override
    public void alter(final Warehouse warehouse, final Relation table, final Stage stage) {
        send(warehouse, stage, isIceberg(warehouse, table));
    }

    @Override
    public void requireRenamable(final Warehouse warehouse, final Relation table, final Collection<String> columns) {
        final String key = SnowflakeListing.field(warehouse, "Look Up", "OBJECTS", table, "cluster_by")
                .orElse("");
        final Optional<String> clustered = TOKEN.matcher(key)
                .results()
                .map(found -> found.group(1))
                .filter(Objects::nonNull)
                .map(name -> Identifier.parse(name).fold(warehouse.syntax()))
                .filter(columns::contains)
                .findFirst();
        if (clustered.isPresent()) {
            throw Failure.unsupported(
                    "Snowflake cannot rename the column %s, because %s is clustered by %s."
                            .formatted(Syntax.quote(clustered.get()), table, key),
                    "Send ALTER TABLE %s DROP CLUSTERING KEY, run again, and cluster it by the new name."
                            .formatted(table));
        }
    }

    private static void send(final Warehouse warehouse, final Stage alter, final boolean iceberg) {
        final String sql = iceberg ? alter.sql().replaceFirst("^ALTER TABLE", "ALTER ICEBERG TABLE") : alter.sql();
        warehouse.executor().write(new Stage(alter.name(), sql));
    }

    /** The catalog says so, and not the setting, because the user may have made the table. */
    private static boolean isIceberg(final Warehouse warehouse, final Relation table) {
        return SnowflakeListing.field(warehouse, "Look Up", "OBJECTS", table, "is_iceberg")
                .equals(Optional.of("Y"));
    }

    /** A type that holds all of the column's values. Here FLOAT would have 32 bits, and a sized BINARY one length. */
    private static Column inIceberg(final Relation table, final Column column) {
        final TypeName type = TypeName.of(column.type());
        final boolean fine = type.size().orElse(ValueType.NANOSECONDS) > MICROSECONDS;
        final String digits = fine ? "(9)" : "(6)";
        final String stored = switch (type.name()) {
            case "VARCHAR" -> "STRING";
            case "FLOAT" -> "DOUBLE";
            case "BINARY" -> "BINARY";
            case "BIGINT", "INTEGER" -> "NUMBER(38,0)";
            case "TIMESTAMP", "TIMESTAMP_NTZ" -> "TIMESTAMP_NTZ" + digits;
            case "TIMESTAMP_TZ", "TIMESTAMP_LTZ", "TIMESTAMP WITH TIME ZONE" -> "TIMESTAMP_LTZ" + digits;
            case "TIME" -> fine ? "" : "TIME(6)";
            case "OBJECT", "ARRAY", "MAP", "VECTOR", SnowflakeTypes.DECFLOAT -> "";
            default -> column.type();
        };
        if (stored.isEmpty()) {
            throw Failure.columnMismatch(
                    "The column %s is %s, which the Iceberg table %s cannot hold."
                            .formatted(column, column.type(), table),
                    "Cast it to TIME(6), VARIANT or text in a view, or load a table of another type.");
        }
        return new Column(column.name(), stored, column.kind());
    }
}
