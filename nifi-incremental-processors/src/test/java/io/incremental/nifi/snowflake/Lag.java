package io.incremental.nifi.snowflake;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * Snowflake's default read consistency at its worst: a session never sees what another commits after its start. Only a
 * table that it writes itself catches up. A session reads copies, made just before the other's commit.
 */
final class Lag {

    private final Connection root;
    private final Map<Session, Map<String, String>> copies = new HashMap<>();
    private final Map<String, String> views = new HashMap<>();
    private boolean on;
    private int made;

    Lag(Connection root) {
        this.root = root;
    }

    synchronized void turnOn() {
        on = true;
    }

    synchronized void opened(Session session) {
        copies.put(session, new HashMap<>());
    }

    synchronized void closed(Session session) {
        copies.remove(session);
    }

    synchronized boolean hasSessions() {
        return !copies.isEmpty();
    }

    synchronized void catchUp(Session session, List<String> table) {
        copies.get(session).remove(spelled(table));
    }

    synchronized void beforeCommit(Session writer, Collection<List<String>> tables) throws SQLException {
        for (List<String> table : on ? tables : List.<List<String>>of()) {
            String copy = "DB.STAND_IN.COPY_" + made++;
            try (Statement statement = root.createStatement()) {
                statement.execute("CREATE TABLE " + copy + " AS SELECT * FROM " + spelled(table));
            }
            keepForOthers(writer, spelled(table), copy);
        }
    }

    synchronized void defined(Session writer, Translation ddl) {
        String name = spelled(ddl.target());
        if (!ddl.definition().verb().matches("CREATE|DROP")) {
            return;
        }
        catchUp(writer, ddl.target());
        String before = views.remove(name);
        if (on && before != null) {
            keepForOthers(writer, name, before);
        }
        if (ddl.definition().verb().equals("CREATE")
                && ddl.definition().objectKind().equals("VIEW")) {
            views.put(name, "(" + ddl.sql().substring(ddl.sql().indexOf(" AS ") + 4) + ")");
        }
    }

    /** The statement, reading what the session sees. */
    synchronized String seenBy(Session session, String sql) {
        Map<String, String> seen = new HashMap<>(views);
        seen.putAll(copies.get(session));
        return copies.get(session).isEmpty() ? sql : replaced(sql, seen);
    }

    private static String replaced(String sql, Map<String, String> seen) {
        String result = sql;
        for (Map.Entry<String, String> entry : seen.entrySet()) {
            if (sql.contains(entry.getKey())) {
                result = result.replace(entry.getKey(), replaced(entry.getValue(), seen));
            }
        }
        return result;
    }

    private void keepForOthers(Session writer, String name, String old) {
        copies.forEach((session, own) -> {
            if (session != writer) {
                own.putIfAbsent(name, old);
            }
        });
    }

    private static String spelled(List<String> name) {
        return name.stream().map(Translation::encode).collect(Collectors.joining("."));
    }

    void close() throws SQLException {
        root.close();
    }
}
