package io.incremental.nifi.snowflake;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.math.BigDecimal;
import java.math.MathContext;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import net.snowflake.client.api.connection.SnowflakeConnection;
import net.snowflake.client.api.statement.SnowflakeStatement;

/** The stand-in's JDBC face, as far as the bundle uses it. */
final class Jdbc {
    private interface Handler {
        Object handle(Method method, Object[] arguments) throws SQLException;
    }

    private Jdbc() {}

    static Connection connection(Session session) {
        return proxy(Connection.class, (method, arguments) -> switch (method.getName()) {
            case "createStatement" -> proxy(Statement.class, new Call(session, null));
            case "prepareStatement" -> proxy(PreparedStatement.class, new Call(session, (String) arguments[0]));
            case "getMetaData" -> metadata(session);
            case "getCatalog" -> TranslatedSnowflake.DATABASE;
            case "getSchema" -> TranslatedSnowflake.SCHEMA;
            case "getAutoCommit" -> session.autoCommit();
            case "isClosed" -> session.duckDb.isClosed();
            case "isValid" -> !session.duckDb.isClosed();
            case "isWrapperFor" -> session.warehouse.extensions.containsKey(arguments[0]);
            case "unwrap" -> arguments[0] == Session.class ? session : extension(session, arguments[0]);
            default -> {
                switch (method.getName()) {
                    case "setAutoCommit" -> session.setAutoCommit((Boolean) arguments[0]);
                    case "commit" -> session.end("COMMIT");
                    case "rollback" -> session.end("ROLLBACK");
                    case "close", "abort" -> session.close();
                    case "setReadOnly" -> {}
                    default -> throw unsupported(method);
                }
                yield null;
            }
        });
    }

    /** The connection, held to the rules for processors until it is closed. */
    static Connection lent(Connection connection) throws SQLException {
        Session session = connection.unwrap(Session.class);
        session.lend();
        return proxy(Connection.class, (method, arguments) -> {
            if (method.getName().equals("close")) {
                session.takeBack();
            }
            return invoke(connection, method, arguments);
        });
    }

    private static Object extension(Session session, Object type) throws SQLException {
        if (type == SnowflakeConnection.class) {
            return proxy(SnowflakeConnection.class, (getSessionId, none) -> session.id);
        }
        Object extension = session.warehouse.extensions.get(type);
        if (extension == null) {
            throw new SQLException("The test has given no " + type);
        }
        return extension;
    }

    private static DatabaseMetaData metadata(Session session) {
        return proxy(DatabaseMetaData.class, (method, arguments) -> switch (method.getName()) {
            case "getDatabaseProductName" -> "Snowflake";
            case "getURL" -> "jdbc:snowflake://stand-in.invalid/";
            case "storesUpperCaseIdentifiers" -> true;
            case "storesLowerCaseIdentifiers" -> false;
            // The driver takes an underscore for a wildcard, so a table in a schema of a similar name answers.
            case "getPrimaryKeys" ->
                session.duckDb
                        .createStatement()
                        .executeQuery(
                                ("SELECT replace('%1$s', '_', 'X') AS TABLE_SCHEM, '%2$s' AS TABLE_NAME, 'ID' AS COLUMN_NAME"
                                                + " WHERE contains('%1$s', '_')")
                                        .formatted(arguments[1], arguments[2]));
            case "getIdentifierQuoteString" -> "\"";
            default -> throw unsupported(method);
        });
    }

    /** A statement. What is bound to it is kept, and replayed on DuckDB's statement when it is executed. */
    private static final class Call implements Handler {
        private final Session session;
        private final String prepared;
        private final List<Session.Execution> bindings = new ArrayList<>();
        private final Map<String, Object> parameters = new HashMap<>();
        private int timeoutSeconds;
        private PreparedStatement done;
        private ResultSet rows;
        private Object batchCounts;

        Call(Session session, String prepared) {
            this.session = session;
            this.prepared = prepared;
        }

        @Override
        public Object handle(Method method, Object[] arguments) throws SQLException {
            switch (method.getName()) {
                case "execute", "executeQuery", "executeUpdate", "executeLargeUpdate" -> {
                    execute(arguments == null ? prepared : (String) arguments[0], Session.Execution.PLAIN);
                    return result(method.getReturnType());
                }
                case "executeBatch", "executeLargeBatch" -> {
                    execute(prepared, statement -> batchCounts = invoke(statement, method, null));
                    return batchCounts;
                }
                case "getResultSet", "getUpdateCount", "getLargeUpdateCount" -> {
                    return result(method.getReturnType());
                }
                case "unwrap" -> {
                    return proxy(
                            SnowflakeStatement.class,
                            (own, given) -> own.getName().equals("setParameter")
                                    ? parameters.put((String) given[0], given[1])
                                    : UUID.randomUUID().toString());
                }
                case "setQueryTimeout" -> timeoutSeconds = (Integer) arguments[0];
                case "cancel", "setFetchSize" -> {}
                case "close" -> {
                    if (done != null) {
                        done.close();
                    }
                }
                default -> {
                    if (method.getDeclaringClass() != PreparedStatement.class || method.getReturnType() != void.class) {
                        throw unsupported(method);
                    }
                    bindings.add(statement -> invoke(statement, method, arguments));
                }
            }
            return null;
        }

        private void execute(String sql, Session.Execution execution) throws SQLException {
            session.parameters = parameters;
            done = session.execute(
                    sql,
                    timeoutSeconds,
                    bindings.isEmpty()
                            ? execution
                            : statement -> {
                                for (Session.Execution binding : bindings) {
                                    binding.on(statement);
                                }
                                execution.on(statement);
                            });
            bindings.clear();
            rows = done == null ? null : done.getResultSet();
        }

        private Object result(Class<?> type) throws SQLException {
            if (type == boolean.class) {
                return rows != null;
            }
            if (type == ResultSet.class) {
                return rows == null ? null : results(rows);
            }
            int count = done == null ? 0 : done.getUpdateCount();
            return type == long.class ? (Object) (long) count : (Object) count;
        }
    }

    private static ResultSet results(ResultSet rows) {
        return proxy(ResultSet.class, (method, arguments) -> {
            if (method.getName().equals("isWrapperFor")) {
                return false;
            }
            if (method.getName().equals("getMetaData")) {
                return columns(rows.getMetaData());
            }
            if (arguments != null && arguments[0] instanceof String label) {
                arguments[0] = label.replaceAll("[a-z^]", "^$0");
            }
            Object value = invoke(rows, method, arguments);
            // A result in JSON has ten digits of a FLOAT.
            if (method.getName().matches("get(String|Double|Object)")
                    && arguments[0] instanceof Integer position
                    && rows.getObject(position) instanceof Double number
                    && Double.isFinite(number)) {
                double cut = new BigDecimal(number).round(new MathContext(10)).doubleValue();
                return value instanceof String ? Double.toString(cut) : (Object) cut;
            }
            // The driver prints a timestamp to the millisecond.
            boolean printed = method.getName().equals("getString")
                    && value != null
                    && arguments[0] instanceof Integer column
                    && rows.getMetaData().getColumnTypeName(column).startsWith("TIMESTAMP");
            return printed ? value.toString().replaceFirst("(?<=\\.\\d{3})\\d+", "") : value;
        });
    }

    private static ResultSetMetaData columns(ResultSetMetaData columns) {
        return proxy(ResultSetMetaData.class, (method, arguments) -> {
            if (arguments == null) {
                return invoke(columns, method, null);
            }
            int column = (Integer) arguments[0];
            String type = InformationSchema.snowflakeType(columns.getColumnTypeName(column));
            return switch (method.getName()) {
                case "getColumnLabel", "getColumnName" -> Translation.decode(columns.getColumnLabel(column));
                case "getColumnTypeName" ->
                    type.replaceAll("\\(.*|_", "")
                            .replaceFirst("^FLOAT", "DOUBLE")
                            .replace("UUID", "VARCHAR");
                case "getPrecision" -> InformationSchema.argument(type, 1);
                case "getScale" -> InformationSchema.argument(type, type.startsWith("TIME") ? 1 : 2);
                default -> invoke(columns, method, arguments);
            };
        });
    }

    private static SQLException unsupported(Method method) {
        return new SQLFeatureNotSupportedException("The Snowflake stand-in has no " + method.getName());
    }

    private static <T> T proxy(Class<T> type, Handler handler) {
        return type.cast(Proxy.newProxyInstance(
                Jdbc.class.getClassLoader(),
                new Class<?>[] {type},
                (proxy, method, arguments) -> method.getDeclaringClass() == Object.class
                        ? method.invoke(handler, arguments)
                        : handler.handle(method, arguments)));
    }

    private static Object invoke(Object target, Method method, Object[] arguments) throws SQLException {
        try {
            return method.invoke(target, arguments);
        } catch (InvocationTargetException e) {
            throw e.getCause() instanceof SQLException cause ? cause : new SQLException(e.getCause());
        } catch (IllegalAccessException e) {
            throw new IllegalStateException(e);
        }
    }
}
