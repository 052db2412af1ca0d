package io.incremental.nifi.snowflake;

import io.incremental.nifi.plan.Stage;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.schedule.TaskOptions;
import io.incremental.nifi.schedule.TaskSchedule;
import io.incremental.nifi.sql.Identifier;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.sql.Syntax;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The clauses of a task besides its schedule and body. CREATE OR ALTER unsets what it does not name, so those that
 * someone has set on the task are given again. A processor's setting wins only when it has changed.
 */
final class TaskSettings {
    private static final String TIMEOUT = "USER_TASK_TIMEOUT_MS";
    private static final String ERRORS = "ERROR_INTEGRATION";
    private static final String COMPLETION = "TARGET_COMPLETION_INTERVAL";
    private static final Duration LONGEST = Duration.ofDays(7);
    private static final Pattern OWN = Pattern.compile("AUTOCOMMIT|USER_TASK_MANAGED_INITIAL_WAREHOUSE_SIZE");
    private static final Pattern OF_ROOTS = Pattern.compile(
            "SUSPEND_TASK_.*|TASK_AUTO_RETRY_.*|USER_TASK_MINIMUM_.*|.*_INTEGRATION|CONFIG|OVERLAP_POLICY");
    private static final Pattern OF_SERVERLESS = Pattern.compile("SERVERLESS_TASK_.*|" + COMPLETION);
    private static final Pattern OF_TASKS = Pattern.compile(
            String.join("|", OF_ROOTS.pattern(), OF_SERVERLESS.pattern(), TIMEOUT, "COMMENT|LOG_LEVEL"));

    private final Map<String, String> clauses = new TreeMap<>();
    private final Shown task;

    /** What a deployment asked for. The integration is SQL, or empty. */
    record Asked(long timeoutMillis, String errorIntegration) {
        static Asked of(final Syntax syntax, final TaskOptions options) {
            final Identifier name = options.errorIntegration();
            return new Asked(
                    Math.min(options.timeout().toMillis(), LONGEST.toMillis()),
                    name == null ? "" : Syntax.quote(name.fold(syntax)));
        }
    }

    /** @param before null for a new task, and for one of a release that set none of this */
    TaskSettings(
            final Warehouse warehouse,
            final TaskGraph graph,
            final TaskSchedule schedule,
            final Asked now,
            final @Nullable Asked before) {
        task = graph.shown();
        if (task.exists()) {
            read(warehouse, graph.task());
        }
        if (!clauses.containsKey(TIMEOUT) || (before != null && before.timeoutMillis() != now.timeoutMillis())) {
            clauses.put(TIMEOUT, String.valueOf(now.timeoutMillis()));
        }
        // A merge must fail on a row that the table cannot take, or the stream would move past it.
        clauses.putIfAbsent("OPT_OUT_ERROR_LOGGING", "TRUE");
        if (!now.errorIntegration().isEmpty()) {
            clauses.put(ERRORS, now.errorIntegration());
        } else if (before != null && !before.errorIntegration().isEmpty()) {
            clauses.remove(ERRORS);
        }
        if (!(schedule.compute() instanceof TaskSchedule.Serverless)) {
            clauses.keySet().removeIf(OF_SERVERLESS.asMatchPredicate());
        } else if (schedule.timing() instanceof TaskSchedule.Triggered) {
            // With no schedule to go by, Snowflake needs it to choose a size.
            clauses.putIfAbsent(COMPLETION, "'15 MINUTES'");
        }
        if (schedule.timing() instanceof TaskSchedule.After) {
            clauses.keySet().removeIf(OF_ROOTS.asMatchPredicate());
        }
    }

    /** The task's own clauses, or else the parameters of its session. */
    List<String> clauses(final boolean own) {
        return clauses.entrySet().stream()
                .filter(clause -> OF_TASKS.matcher(clause.getKey()).matches() == own)
                .map(clause -> clause.getKey() + " = " + clause.getValue())
                .toList();
    }

    /** Whose privileges the task runs with, as SQL. Empty for its owner's. */
    String user() {
        return shown("execute_as_user").map(TaskSettings::name).orElse("");
    }

    private void read(final Warehouse warehouse, final Relation name) {
        final Stage show = warehouse.stage("Read Task Settings", "task/parameters", Map.of("task", name));
        for (final Shown parameter : Shown.all(warehouse, show)) {
            final String key = parameter.get("key");
            final String value = parameter.get("value");
            if (parameter.get("level").equals("TASK")
                    && key.matches("\\w+")
                    && !OWN.matcher(key).matches()) {
                final boolean bare = !parameter.get("type").equals("STRING") && value.matches("\\w+");
                clauses.put(key, bare ? value : warehouse.literal(value));
            }
        }
        Stream.of(ERRORS, "SUCCESS_INTEGRATION")
                .forEach(key -> shown(key).ifPresent(value -> clauses.put(key, name(value))));
        Stream.of("COMMENT", "CONFIG", COMPLETION)
                .forEach(key -> shown(key).ifPresent(value -> clauses.put(key, warehouse.literal(value))));
        shown("overlap_policy")
                .filter(policy -> policy.matches("ALLOW_\\w+"))
                .ifPresent(policy -> clauses.put("OVERLAP_POLICY", policy));
    }

    private Optional<String> shown(final String field) {
        return Optional.of(task.get(field.toLowerCase(Locale.ROOT)))
                .filter(value -> !value.isEmpty() && !value.equals("null"));
    }

    private static String name(final String shown) {
        return Syntax.quote(shown.startsWith("\"") ? Identifier.parse(shown).text() : shown);
    }
}
