package io.incremental.nifi.snowflake;

import static io.incremental.nifi.snowflake.Statements.IN_SCHEMA;
import static io.incremental.nifi.snowflake.Statements.group;
import static io.incremental.nifi.snowflake.Statements.name;
import static io.incremental.nifi.snowflake.Statements.rows;

import io.incremental.nifi.contract.Database;
import io.incremental.nifi.testing.Syntaxes;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Tasks for the stand-in, as the documentation describes them. A task is a body that the test runs. */
final class Tasks {
    private static final class Task {
        boolean started;
        List<String> predecessors = List.of();
        String body;
        String error;
        boolean running;
        String suspendedFor;
        Map<String, String> settings = new TreeMap<>();
    }

    static final int NULL_NOT_ALLOWED = 100072;

    private static final Pattern SETTING = Pattern.compile("(\\w+) = ('[^']*'|[^\\s,]+)");
    private static final Set<String> NOT_PARAMETERS = Set.of(
            "WAREHOUSE", "SCHEDULE", "ERROR_INTEGRATION", "COMMENT", "TARGET_COMPLETION_INTERVAL", "EXECUTE_AS_USER");

    /** The comments of the views that deployments announce themselves with, as SQL. */
    final Map<String, String> locks = new ConcurrentHashMap<>();

    /** Whether the tables that tasks write have ERROR_LOGGING. */
    boolean errorLogging;

    private final Map<String, Task> tasks = new ConcurrentSkipListMap<>();

    Tasks(TranslatedSnowflake snowflake) {
        snowflake
                .instead("CREATE OR ALTER TASK", this::createTask)
                .instead("ALTER TASK", sql -> {
                    requireRootSuspended(tasks.get(name(sql)).predecessors);
                    tasks.get(name(sql)).started = sql.endsWith("RESUME");
                    if (sql.endsWith("SUSPEND")) {
                        tasks.get(name(sql)).suspendedFor = "USER_SUSPENDED";
                    }
                    tasks.get(name(sql)).settings.putAll(settingsIn(sql));
                    return List.of();
                })
                .instead("DROP TASK", sql -> {
                    requireRootSuspended(tasks.getOrDefault(name(sql), new Task()).predecessors);
                    tasks.remove(name(sql));
                    tasks.values().stream()
                            .filter(task -> task.predecessors.contains(name(sql)))
                            .forEach(task -> {
                                task.predecessors = task.predecessors.stream()
                                        .filter(tasks::containsKey)
                                        .toList();
                                task.started &= !task.predecessors.isEmpty();
                            });
                    return List.of();
                })
                .instead(
                        "SHOW TASKS",
                        sql -> rows(
                                "name|state|last_suspended_reason|predecessors|schedule|error_integration|comment"
                                        + "|target_completion_interval|execute_as_user",
                                tasks.entrySet().stream()
                                        .map(entry -> "'%s', '%s', %s, '[%s]', %s"
                                                .formatted(
                                                        entry.getKey(),
                                                        entry.getValue().started ? "started" : "suspended",
                                                        Statements.literal(entry.getValue().suspendedFor),
                                                        entry.getValue().predecessors.stream()
                                                                .map(name -> "\"DB.WORK." + name + "\"")
                                                                .collect(Collectors.joining(",")),
                                                        Stream.of(
                                                                        "SCHEDULE",
                                                                        "ERROR_INTEGRATION",
                                                                        "COMMENT",
                                                                        "TARGET_COMPLETION_INTERVAL",
                                                                        "EXECUTE_AS_USER")
                                                                .map(key -> Statements.literal(entry.getValue()
                                                                        .settings
                                                                        .get(key)))
                                                                .collect(Collectors.joining(", "))))))
                .instead(
                        "SHOW PARAMETERS IN TASK",
                        sql -> rows(
                                "key|value|level|type",
                                Stream.concat(
                                        Stream.of("'LOCK_TIMEOUT', '43200', '', 'NUMBER'"),
                                        settings(name(sql)).entrySet().stream()
                                                .filter(setting -> !NOT_PARAMETERS.contains(setting.getKey()))
                                                .map(setting -> "'%s', '%s', 'TASK', '%s'"
                                                        .formatted(
                                                                setting.getKey(),
                                                                setting.getValue(),
                                                                setting.getValue()
                                                                                .matches("\\d+")
                                                                        ? "NUMBER"
                                                                        : "STRING")))))
                .instead(
                        "SELECT ROOT_TASK_NAME",
                        sql -> rows(
                                "ROOT_TASK_NAME",
                                Stream.of(group("ROOT_TASK_NAME => '(\\w+)'", sql))
                                        .filter(root -> tasks.get(root).running)
                                        .map(root -> "'" + root + "'")))
                .instead("CREATE OR REPLACE VIEW \\S*INCREMENTAL_DEPLOYING_", sql -> {
                    locks.put(group("(INCREMENTAL_[^\"]+)", sql), group("COMMENT = ('.*') AS", sql));
                    return List.of();
                })
                .instead("DROP VIEW IF EXISTS \\S*INCREMENTAL_DEPLOYING_", sql -> {
                    locks.remove(group("(INCREMENTAL_[^\"]+)", sql));
                    return List.of();
                })
                .instead(
                        "SHOW VIEWS .*'INCREMENTAL_DEPLOYING_",
                        sql -> rows(
                                "name|comment",
                                locks.entrySet().stream()
                                        .map(lock -> "'%s', %s".formatted(lock.getKey(), lock.getValue()))))
                .instead(
                        "SELECT STATE, ERROR_MESSAGE",
                        sql -> rows(
                                "STATE|ERROR_MESSAGE",
                                Stream.ofNullable(tasks.get(group("TASK_NAME => '(\\w+)'", sql)).error)
                                        .map(error -> "'FAILED', " + Syntaxes.SNOWFLAKE.literal(error))))
                .answer("SELECT CURRENT_WAREHOUSE", "warehouse", "LOADING")
                .accept("ALTER TABLE \\S+ RESUME RECLUSTER");
    }

    void addTask(String name, boolean started, String... predecessors) {
        Task task = new Task();
        task.started = started;
        task.predecessors = List.of(predecessors);
        tasks.put(name, task);
    }

    List<String> predecessors(String name) {
        return tasks.get(name).predecessors;
    }

    Map<String, String> settings(String name) {
        return tasks.get(name).settings;
    }

    /** Suspending a task does not end a run that has begun. */
    void setRunning(String root, boolean running) {
        tasks.get(root).running = running;
    }

    /** A task of this root's graph has failed ten times, and the history does not have it. */
    void giveUp(String root) {
        tasks.get(root).started = false;
        tasks.get(root).suspendedFor = "SUSPENDED_DUE_TO_ERRORS";
    }

    List<String> started() {
        return tasks.keySet().stream().filter(name -> tasks.get(name).started).toList();
    }

    /** Runs the task's block: its statements, or after an error its handler. */
    void run(Database db, String name) {
        Task task = tasks.get(name);
        task.error = null;
        try (Connection session = db.warehouse().connect();
                Statement statement = session.createStatement()) {
            try {
                for (String sql : task.body.split(";\n")) {
                    execute(task, statement, sql);
                }
            } catch (SQLException e) {
                task.error = e.getMessage();
                statement.execute("ROLLBACK");
            }
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    /** A table with ERROR_LOGGING leaves out the rows that it cannot take, unless the session has opted out. */
    private void execute(Task task, Statement statement, String sql) throws SQLException {
        try {
            statement.execute(sql);
        } catch (SQLException e) {
            boolean logged = errorLogging && !"TRUE".equalsIgnoreCase(task.settings.get("OPT_OUT_ERROR_LOGGING"));
            if (!logged || e.getErrorCode() != NULL_NOT_ALLOWED) {
                throw e;
            }
        }
    }

    private List<String> createTask(String sql) throws SQLException {
        Task task = tasks.getOrDefault(name(sql), new Task());
        List<String> after = sql.contains("\nAFTER ")
                ? List.of(group("\nAFTER ([^\n]*)", sql)
                        .replace(IN_SCHEMA, "")
                        .replace("\"", "")
                        .split(", "))
                : List.of();
        requireRootSuspended(after);
        requireRootSuspended(task.predecessors);
        if (task.started) {
            throw new SQLException("The task is not suspended", "22000", 91421);
        }
        String head = sql.substring(0, sql.indexOf("\nAS\n"));
        // What CREATE OR ALTER does not name is unset.
        Map<String, String> settings = settingsIn(head);
        boolean triggered = after.isEmpty() && !settings.containsKey("SCHEDULE");
        if (triggered
                && !(head.contains("\nWHEN ")
                        && (settings.containsKey("WAREHOUSE") || settings.containsKey("TARGET_COMPLETION_INTERVAL")))) {
            throw new SQLException("A triggered task needs WHEN, and a serverless one TARGET_COMPLETION_INTERVAL");
        }
        task.settings = settings;
        task.predecessors = after;
        task.body = group("\nAS\nBEGIN\n(.*)EXCEPTION WHEN OTHER THEN\nROLLBACK;\nRAISE;\nEND$", sql);
        tasks.put(name(sql), task);
        return List.of();
    }

    private void requireRootSuspended(List<String> predecessors) throws SQLException {
        for (String name : predecessors) {
            Task task = tasks.get(name);
            if (task.started && task.predecessors.isEmpty()) {
                throw new SQLException("The root task is not suspended", "22000", 91421);
            }
            requireRootSuspended(task.predecessors);
        }
    }

    private static Map<String, String> settingsIn(String sql) {
        Map<String, String> settings = new TreeMap<>();
        SETTING.matcher(sql)
                .results()
                .forEach(found -> settings.put(found.group(1), found.group(2).replaceAll("['\"]", "")));
        return settings;
    }
}
