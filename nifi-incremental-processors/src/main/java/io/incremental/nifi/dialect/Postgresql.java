package io.incremental.nifi.dialect;

import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Kind;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.sql.Syntax;
import java.sql.Connection;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

final class Postgresql implements Dialect {
    static final int OLDEST_VERSION = 15;

    private static final Set<Trait> TRAITS =
            EnumSet.of(Trait.ISOLATION_LEVELS, Trait.TRANSACTIONAL_DDL, Trait.INDEXES, Trait.BOUND_VIEWS);
    /** Lost connections, conflicts, exhausted resources, lock time-outs and shutdowns. */
    private static final Pattern TRANSIENT_STATES = Pattern.compile("08...|40...|53...|55P03|57P0.|25P03");

    private static final Pattern EXCLUSIVE_DDL =
            Pattern.compile("(?s)\\s*(?:CREATE OR REPLACE VIEW|ALTER|DROP|TRUNCATE|DO)\\s(?![^\"]*\"pg_temp\"\\.).*");

    @Override
    public Syntax syntax() {
        return Syntax.POSTGRESQL;
    }

    @Override
    public boolean has(final Trait trait) {
        return TRAITS.contains(trait);
    }

    @Override
    public Names names(final Connection connection) {
        return new PostgresqlNames(connection);
    }

    @Override
    public Relation scratch(final Relation table, final String role) {
        return new Relation(List.of("pg_temp", syntax().fold("INCREMENTAL_" + role)));
    }

    @Override
    public Kind kindOf(final String type) {
        return switch (type.replaceAll("\\(.*\\)", "")) {
            case "smallint", "integer", "bigint", "numeric" -> Kind.NUMBER;
            case "real", "double precision" -> Kind.FLOAT;
            case "text", "character varying", "character", "bpchar" -> Kind.TEXT;
            case "date" -> Kind.DATE;
            case "timestamp without time zone" -> Kind.TIMESTAMP;
            case "timestamp with time zone" -> Kind.TIMESTAMP_TZ;
            case "boolean", "uuid", "bytea", "time without time zone" -> Kind.ORDERED;
            default -> Kind.OPAQUE;
        };
    }

    @Override
    public String resultType(final ResultSetMetaData metadata, final int column) throws SQLException {
        final String type = metadata.getColumnTypeName(column);
        final int precision = metadata.getPrecision(column);
        final boolean limited = precision > 0 && precision < Integer.MAX_VALUE;
        return switch (type) {
            case "int2", "smallserial" -> "smallint";
            case "int4", "serial" -> "integer";
            case "int8", "bigserial" -> "bigint";
            case "float4" -> "real";
            case "float8" -> "double precision";
            case "bool" -> "boolean";
            case "timestamp", "time" -> type + " without time zone";
            case "timestamptz" -> "timestamp with time zone";
            case "numeric" -> limited ? "numeric(%d,%d)".formatted(precision, metadata.getScale(column)) : type;
            case "varchar" -> "character varying" + (limited ? "(" + precision + ")" : "");
            case "bpchar" -> limited ? "character(" + precision + ")" : type;
            default -> type;
        };
    }

    @Override
    public Fault classify(final SQLException exception) {
        final String state = Objects.requireNonNullElse(exception.getSQLState(), "");
        return switch (state) {
            case "57014" -> Fault.TIMEOUT;
            case "42P01", "3F000" -> Fault.MISSING_OBJECT;
            case "42P16" -> Fault.VIEW_SHAPE;
            default -> TRANSIENT_STATES.matcher(state).matches() ? Fault.TRANSIENT : Fault.OTHER;
        };
    }

    @Override
    public boolean needsNetworkTimeout() {
        return true;
    }

    @Override
    public boolean queuesReaders(final String sql) {
        return EXCLUSIVE_DDL.matcher(sql).matches();
    }

    @Override
    public Optional<String> rowAddress(final Columns columns) {
        return Optional.of("ctid");
    }

    @Override
    public String comparable(final Column column, final String value) {
        return column.kind() == Kind.OPAQUE ? asText(column, value) : value;
    }

    @Override
    public KeyMatch hashedMatch(final Columns key) {
        return new KeyMatch(key, KeyMatch.Mode.ANY_KEY_HASHED);
    }

    /** IS NOT DISTINCT FROM can use neither an index nor a hash table here, so keys with a NULL join apart. */
    @Override
    public List<KeyMatch> keyMatches(final Columns key) {
        return List.of(
                new KeyMatch(key, KeyMatch.Mode.WHOLE_KEY), new KeyMatch(key, KeyMatch.Mode.KEY_WITH_NULL_HASHED));
    }
}
