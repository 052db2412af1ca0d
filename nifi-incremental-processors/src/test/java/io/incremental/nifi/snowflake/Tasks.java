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
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Tasks for the stand-in, as the documentation describes them. A task is a body that the test runs. */
final class Tasks {
    private static final class Task {
        boolean started;
        List<String> predecessors = List.of();
        String body;
        String error;
    }

    private final Map<String, Task> tasks = new TreeMap<>();

    Tasks(TranslatedSnowflake snowflake) {
        snowflake
                .instead("CREATE OR ALTER TASK", this::createTask)
                .instead("ALTER TASK", sql -> {
                    requireRootSuspended(tasks.get(name(sql)).predecessors);
                    tasks.get(name(sql)).started = sql.endsWith("RESUME");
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
                                "name|state|predecessors",
                                tasks.entrySet().stream()
                                        .map(entry -> "'%s', '%s', '[%s]'"
                                                .formatted(
                                                        entry.getKey(),
                                                        entry.getValue().started ? "started" : "suspended",
                                                        entry.getValue().predecessors.stream()
                                                                .map(name -> "\"DB.WORK." + name + "\"")
                                                                .collect(Collectors.joining(","))))))
                .instead(
                        "SELECT STATE, ERROR_MESSAGE",
                        sql -> rows(
                                "STATE|ERROR_MESSAGE",
                                Stream.ofNullable(tasks.get(group("TASK_NAME => '(\\w+)'", sql)).error)
                                        .map(error -> "'FAILED', " + Syntaxes.SNOWFLAKE.literal(error))))
                .answer("SELECT CURRENT_WAREHOUSE", "warehouse", "LOADING")
                .accept("ALTER TABLE \\S+ (CLUSTER BY|RESUME RECLUSTER|DROP CLUSTERING)");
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
                    statement.execute(sql);
                }
            } catch (SQLException e) {
                task.error = e.getMessage();
                statement.execute("ROLLBACK");
            }
        } catch (SQLException e) {
            throw new IllegalStateException(e);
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
}
