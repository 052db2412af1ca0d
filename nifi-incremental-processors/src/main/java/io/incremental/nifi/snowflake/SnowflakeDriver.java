package io.incremental.nifi.snowflake;

import io.incremental.nifi.dialect.Driver;
import io.incremental.nifi.dialect.Fault;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Wrapper;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

final class SnowflakeDriver implements Driver {
    /** A lock was not free within LOCK_TIMEOUT, or has too many waiters. */
    private static final int LOCKED = 625;

    /** Also network and I/O errors, failed transfers of files or results, and sessions that are gone. */
    private static final Set<Integer> TRANSIENT_CODES = Set.of(
            LOCKED, 200013, 200015, 200016, 200020, 200044, 200052, 200061, 200066, 200067, 253000, 253002, 253003,
            390111, 390112, 390114);

    /** Cancelled by the server, past its time-out, and cancelled by the driver. */
    private static final Set<Integer> TIMEOUT_CODES = Set.of(604, 630, 200005);

    private static final Set<Integer> MISSING_OBJECT_CODES = Set.of(2003, 2043);

    private static final int NANOS_PER_MILLISECOND = 1_000_000;

    private static final Pattern WITHOUT_WAREHOUSE =
            Pattern.compile("SHOW |EXPLAIN |SELECT (?:SYSTEM\\$STREAM_HAS_DATA|CURRENT_WAREHOUSE|GET_DDL)\\(");

    private static final Pattern BECOMES_CURRENT =
            Pattern.compile("(?i)\\bCREATE\\s+(?:OR\\s+\\w+\\s+)?(?:TRANSIENT\\s+)?(?:SCHEMA|DATABASE|WAREHOUSE)\\b");
    private static final Pattern FRACTION = Pattern.compile("(?<=\\d:\\d\\d:\\d\\d)(\\.\\d+)?");

    /** The driver may live in another class loader, and be version 4 or 3. */
    private static final List<String> STATEMENTS = List.of(
            "net.snowflake.client.api.statement.SnowflakeStatement", "net.snowflake.client.jdbc.SnowflakeStatement");

    private static final List<String> CONNECTIONS = List.of(
            "net.snowflake.client.api.connection.SnowflakeConnection", "net.snowflake.client.jdbc.SnowflakeConnection");

    private interface Call {
        @Nullable
        String on(Class<?> type, Object own) throws ReflectiveOperationException;
    }

    @Override
    public Fault classify(final SQLException exception) {
        final int code = exception.getErrorCode();
        if (TIMEOUT_CODES.contains(code)) {
            return Fault.TIMEOUT;
        }
        if (MISSING_OBJECT_CODES.contains(code)) {
            return Fault.MISSING_OBJECT;
        }
        return TRANSIENT_CODES.contains(code) ? Fault.TRANSIENT : Fault.OTHER;
    }

    /** The driver prints a timestamp in the session's format, which by default stops at milliseconds. */
    @Override
    public @Nullable String text(final ResultSet results, final int column) throws SQLException {
        final String text = results.getString(column);
        if (text == null || !results.getMetaData().getColumnTypeName(column).startsWith("TIMESTAMP")) {
            return text;
        }
        final int nanos = results.getTimestamp(column).getNanos();
        return nanos % NANOS_PER_MILLISECOND == 0
                ? text
                : FRACTION.matcher(text).replaceFirst(String.format(Locale.ROOT, ".%09d", nanos));
    }

    @Override
    public Optional<String> withAllDigits(final String query, final ResultSetMetaData result) throws SQLException {
        return SnowflakeFloats.reading(query, result);
    }

    @Override
    public boolean hasCostlyStatements() {
        return true;
    }

    @Override
    public @Nullable String queryId(final Statement statement) {
        return call(statement, STATEMENTS, (type, own) ->
                        (String) type.getMethod("getQueryID").invoke(own))
                .orElse(null);
    }

    @Override
    public Optional<String> sessionId(final Connection connection) {
        return call(connection, CONNECTIONS, (type, own) ->
                (String) type.getMethod("getSessionID").invoke(own));
    }

    @Override
    public boolean needsCompute(final String sql) {
        return !WITHOUT_WAREHOUSE.matcher(sql).lookingAt();
    }

    /** A new schema, database or warehouse becomes the session's current one. */
    @Override
    public boolean changesSession(final String sql) {
        return BECOMES_CURRENT.matcher(sql).find();
    }

    @Override
    public void tag(final Statement statement, final String tag) {
        setParameter(statement, "QUERY_TAG", tag);
    }

    /** A time-out would also count the time in the warehouse's queue, so it is never used for this. */
    @Override
    public boolean limitLockWait(final Statement statement, final Duration limit) {
        setParameter(statement, "LOCK_TIMEOUT", Math.toIntExact(limit.toSeconds()));
        return true;
    }

    @Override
    public boolean isLockWait(final SQLException exception, final Fault fault) {
        return exception.getErrorCode() == LOCKED;
    }

    /** It travels in the statement's own request, and leaves the session as it is. */
    static void setParameter(final Statement statement, final String name, final Object value) {
        call(statement, STATEMENTS, (type, own) -> {
            type.getMethod("setParameter", String.class, Object.class).invoke(own, name, value);
            return name;
        });
    }

    private static Optional<String> call(final Wrapper object, final List<String> interfaces, final Call call) {
        return interfaces.stream()
                .flatMap(name -> call(object, name, call).stream())
                .findFirst();
    }

    private static Optional<String> call(final Wrapper object, final String interfaceName, final Call call) {
        try {
            final Class<?> type =
                    Class.forName(interfaceName, false, object.getClass().getClassLoader());
            return Optional.ofNullable(call.on(type, object.unwrap(type)));
        } catch (final ReflectiveOperationException | SQLException e) {
            return Optional.empty();
        }
    }
}
