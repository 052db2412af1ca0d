package io.incremental.nifi.run;

import io.incremental.nifi.error.Failure;
import io.incremental.nifi.sql.Relation;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The flow file attributes of a run. Their names are permanent. */
public final class RunAttributes {
    public static final String PREFIX = "incremental.";
    public static final String RUN_ID = "incremental.run.id";
    public static final String PARENT_RUN_ID = "incremental.parent.run.id";
    public static final String JOB = "incremental.job";
    public static final String PHASE = "incremental.phase";
    public static final String DRY_RUN = "incremental.dry.run";
    public static final String STATUS = "incremental.status";
    public static final String SEQUENCE = "incremental.sequence";
    public static final String SEQUENCE_TABLE = "incremental.sequence.table";
    public static final String PARAMETER = "incremental.param.";
    public static final String OBJECT = "incremental.object";
    public static final String LINEAGE = "incremental.lineage";
    public static final String ROWS = "incremental.rows.";
    public static final String PROGRESS = "incremental.progress";
    public static final String ERROR = "incremental.error";
    public static final String ERROR_CODE = "incremental.error.code";
    public static final String ERROR_PROCESSOR_ID = "incremental.error.processor.id";
    public static final String NOTES = "incremental.error.notes";
    public static final String SHORT_REPORT = "incremental.error.report";
    public static final String SETBACKS = "incremental.error.setbacks";
    public static final String OTHER_ERRORS = "incremental.error.others";
    public static final String PASSED = "incremental.passed";
    public static final String STARTED_AT = "incremental.started.at";
    public static final String ITEM = "incremental.item";
    public static final String ITEM_NAME = "incremental.item.name";
    public static final String UPSTREAM = "incremental.upstream";
    public static final String STEP_NAME = "incremental.step.name";
    public static final String STEP_SUBJECT = "incremental.step.subject";
    public static final String FINISHED = "incremental.finished";
    public static final String RESENT_AT = "incremental.resent.at";
    public static final String REOPENED_AT = "incremental.reopened.at";

    public static final String DEFAULT_JOB = "DEFAULT";

    private RunAttributes() {}

    /** A flow file without a run id starts a run under its own uuid, which a redelivery keeps. */
    public static Run run(final Map<String, String> attributes) {
        return new Run(
                runId(attributes),
                attributes.getOrDefault(JOB, DEFAULT_JOB),
                Phase.parse(attributes.getOrDefault(PHASE, Phase.RUN.label())),
                dryRun(attributes),
                parameters(attributes),
                ticket(attributes));
    }

    public static String runId(final Map<String, String> attributes) {
        return attributes.getOrDefault(RUN_ID, attributes.getOrDefault("uuid", "verification"));
    }

    public static Optional<Item> item(final Map<String, String> attributes) {
        return Optional.ofNullable(attributes.get(ITEM))
                .map(json -> Json.read(json, Item.class).orElseThrow(() -> damaged(ITEM)));
    }

    /** An attribute that holds milliseconds since 1970; 0 if it is not there. */
    public static long time(final Map<String, String> attributes, final String name) {
        final String millis = attributes.getOrDefault(name, "0");
        if (!millis.matches("\\d{1,18}")) {
            throw damaged(name);
        }
        return Long.parseLong(millis);
    }

    public static Instant started(final Map<String, String> attributes) {
        return attributes.containsKey(STARTED_AT) ? Instant.ofEpochMilli(time(attributes, STARTED_AT)) : Instant.now();
    }

    public static boolean dryRun(final Map<String, String> attributes) {
        final String typed = attributes.getOrDefault(DRY_RUN, "false").strip();
        if (!typed.equalsIgnoreCase("true") && !typed.equalsIgnoreCase("false")) {
            throw damaged(DRY_RUN);
        }
        return Boolean.parseBoolean(typed);
    }

    public static Parameters parameters(final Map<String, String> attributes) {
        return new Parameters(attributes.entrySet().stream()
                .filter(attribute -> attribute.getKey().startsWith(PARAMETER))
                .collect(Collectors.toMap(
                        attribute -> attribute.getKey().substring(PARAMETER.length()), Map.Entry::getValue)));
    }

    /** With its names as they are spelled, for a processor that has no connection. */
    public static Lineage lineage(final Map<String, String> attributes) {
        return lineage(attributes, Relation::new);
    }

    public static Lineage lineage(final Map<String, String> attributes, final Json.Resolver resolver) {
        final String json = attributes.get(LINEAGE);
        return json == null
                ? Lineage.NONE
                : Json.read(json, Lineage.class, resolver).orElseThrow(() -> damaged(LINEAGE));
    }

    public static Map<String, String> of(final Run run) {
        final Map<String, String> attributes = new HashMap<>();
        attributes.put(RUN_ID, run.id());
        attributes.put(JOB, run.job());
        attributes.put(PHASE, run.phase().label());
        attributes.put(DRY_RUN, String.valueOf(run.dryRun()));
        run.parameters().asMap().forEach((name, value) -> attributes.put(PARAMETER + name, value));
        final RunNumber ticket = run.ticket();
        if (ticket != null) {
            attributes.put(SEQUENCE, String.valueOf(ticket.number()));
            attributes.put(SEQUENCE_TABLE, ticket.table());
        }
        return attributes;
    }

    public static Map<String, String> of(final Lineage lineage) {
        final Relation source = lineage.source();
        if (source != null) {
            return Map.of(LINEAGE, Json.write(lineage), OBJECT, source.toString());
        }
        return lineage.equals(Lineage.NONE) ? Map.of() : Map.of(LINEAGE, Json.write(lineage));
    }

    public static Map<String, String> of(final RowCounts rows) {
        return rows.byName().entrySet().stream()
                .collect(Collectors.toMap(count -> ROWS + count.getKey(), count -> String.valueOf(count.getValue())));
    }

    private static @Nullable RunNumber ticket(final Map<String, String> attributes) {
        final String number = attributes.get(SEQUENCE);
        final String table = attributes.get(SEQUENCE_TABLE);
        if (number == null || table == null) {
            return null;
        }
        if (!number.matches("\\d{1,18}")) {
            throw damaged(SEQUENCE);
        }
        return new RunNumber(Long.parseLong(number), table);
    }

    private static Failure damaged(final String attribute) {
        return Failure.invalidParameter(
                "The attribute %s holds a value that no processor of this bundle writes.".formatted(attribute),
                "Leave it unchanged between processors, or start a new run.");
    }
}
