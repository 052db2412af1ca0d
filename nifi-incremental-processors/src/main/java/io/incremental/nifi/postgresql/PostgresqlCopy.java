package io.incremental.nifi.postgresql;

import io.incremental.nifi.bulk.Sink;
import io.incremental.nifi.error.ErrorCode;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.plan.Cancellation;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One COPY, in or out. It calls the driver by reflection, because that is in the class loader of the user's pool. */
final class PostgresqlCopy implements Sink {
    private final Object operation;
    private final Class<?> type;
    private final Method transfer;

    private PostgresqlCopy(
            final Connection connection, final String sql, final boolean in, final Cancellation cancellation)
            throws SQLException {
        final ClassLoader loader = connection.getClass().getClassLoader();
        try {
            final Class<?> api = Class.forName("org.postgresql.PGConnection", false, loader);
            final Object driver = connection.unwrap(api);
            final Method cancel = api.getMethod("cancelQuery");
            cancellation.onStop(() -> call(cancel, driver));
            final Object manager = Objects.requireNonNull(call(api.getMethod("getCopyAPI"), driver));
            final Method start = manager.getClass().getMethod(in ? "copyIn" : "copyOut", String.class);
            type = start.getReturnType();
            transfer = in
                    ? type.getMethod("writeToCopy", byte[].class, int.class, int.class)
                    : type.getMethod("readFromCopy");
            operation = Objects.requireNonNull(call(start, manager, sql));
        } catch (final ReflectiveOperationException e) {
            throw otherDriver(e);
        }
    }

    static PostgresqlCopy in(final Connection connection, final String sql, final Cancellation cancellation)
            throws SQLException {
        return new PostgresqlCopy(connection, sql, true, cancellation);
    }

    static PostgresqlCopy out(final Connection connection, final String sql, final Cancellation cancellation)
            throws SQLException {
        return new PostgresqlCopy(connection, sql, false, cancellation);
    }

    /** The next row, or null at the end. */
    byte @Nullable [] read() throws SQLException {
        return (byte[]) call(transfer, operation);
    }

    long rows() throws SQLException {
        return (Long) Objects.requireNonNull(call("getHandledRowCount"));
    }

    @Override
    public void write(final byte[] chunk) throws SQLException {
        call(transfer, operation, chunk, 0, chunk.length);
    }

    @Override
    public void finish() throws SQLException {
        call("endCopy");
    }

    @Override
    public void close() throws SQLException {
        if (Objects.equals(call("isActive"), true)) {
            call("cancelCopy");
        }
    }

    private @Nullable Object call(final String name) throws SQLException {
        try {
            return call(type.getMethod(name), operation);
        } catch (final NoSuchMethodException e) {
            throw otherDriver(e);
        }
    }

    private static @Nullable Object call(final Method method, final Object target, final Object... arguments)
            throws SQLException {
        try {
            return method.invoke(target, arguments);
        } catch (final InvocationTargetException e) {
            throw e.getCause() instanceof SQLException cause ? cause : new SQLException(e.getCause());
        } catch (final IllegalAccessException e) {
            throw otherDriver(e);
        }
    }

    private static Failure otherDriver(final ReflectiveOperationException cause) {
        return new Failure(
                ErrorCode.UNSUPPORTED,
                "The pool's PostgreSQL driver offers no COPY (%s).".formatted(cause),
                "Use org.postgresql.Driver, version 42 or later.",
                cause);
    }
}
