package io.incremental.nifi.capture;

import io.incremental.nifi.catalog.Catalog;
import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.error.ErrorCode;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.plan.Row;
import io.incremental.nifi.plan.Stage;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.sql.Digest;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.sql.Syntax;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** The triggers that fill one change table. Their names say which table, which mode and how many there are. */
final class Triggers {
    private static final int DIGEST_LENGTH = 16;

    private final Warehouse warehouse;
    private final Relation changes;
    private final String prefix;

    /** One trigger. The table is SQL. */
    private record Found(String name, String table, boolean working) {}

    Triggers(final Warehouse warehouse, final Relation changes) {
        this.warehouse = warehouse;
        this.changes = changes.qualifier().isEmpty() ? inSchema(warehouse, changes) : changes;
        final List<String> parts = this.changes.parts().reversed();
        final String name = parts.get(1) + "." + parts.get(0);
        prefix = "incr_%s_"
                .formatted(Digest.of(postgresql() ? name : name.toLowerCase(Locale.ROOT))
                        .substring(0, DIGEST_LENGTH));
    }

    /** A writer's search path may differ from ours. */
    private static Relation inSchema(final Warehouse warehouse, final Relation table) {
        final Row schema = warehouse
                .read("Find Schema", "capture/schema", Map.of("name", warehouse.literal(table.toString())))
                .getFirst();
        return new Relation(List.of(schema.text(0), table.name()));
    }

    /** The mode of the triggers on the source, if all of them are there and enabled. */
    Optional<Boolean> appendOnlyOn(final Relation source) {
        final List<String> working =
                find(source).stream().filter(Found::working).map(Found::name).toList();
        final boolean whole = !working.isEmpty() && working.getFirst().endsWith("_" + working.size());
        return whole ? Optional.of(working.getFirst().startsWith(prefix + "append")) : Optional.empty();
    }

    /** Refuses a source that triggers cannot follow, and says whether it is partitioned or a partition. */
    boolean requireTable(final Relation source) {
        final Description found = new Catalog(warehouse, Lineage.NONE).lookUp(source);
        final String kind = found.state() == Description.State.VIEW
                ? "a view"
                : postgresql() && found.exists()
                        ? warehouse
                                .read("Check Source", "capture/source", Map.of("name", literal(source)))
                                .getFirst()
                                .text(0)
                        : "plain";
        if (kind.equals("plain") || kind.equals("partitioned")) {
            return kind.equals("partitioned");
        }
        throw new Failure(
                ErrorCode.UNSUPPORTED,
                "%s is %s, whose changes triggers cannot capture.".formatted(source, kind),
                "Name an ordinary table, or load the rows into one with PersistentStage.");
    }

    String prefix() {
        return prefix;
    }

    /** Where a table's rows can change without a trigger's knowing. */
    Optional<Storage> storage(final Subject subject) {
        return postgresql() ? Optional.of(new Storage(warehouse, subject, this)) : Optional.empty();
    }

    /** Makes a trigger that notes others' writes to the consumer's table, and says whether it was there already. */
    boolean watch(final Subject subject) {
        if (find(subject.table()).stream().anyMatch(Found::working)) {
            return true;
        }
        defineFunction(subject);
        final Map<String, ?> model = Map.of("trigger", prefix + "edit", "table", subject.table(), "changes", changes);
        alter(
                warehouse.stage("Create Trigger", "capture/watch", model),
                subject.table().toString());
        return false;
    }

    void defineFunction(final Subject subject) {
        final Map<String, Object> model = model(subject);
        model.put("truncated", warehouse.literal(warehouse.render("capture/truncated", model) + " "));
        model.put("body", warehouse.literal(warehouse.render("capture/body", model)));
        warehouse.write("Create Trigger Function", "capture/function", model);
        warehouse.write("Protect Trigger Function", "capture/revoke", model);
    }

    void create(final Subject subject, final boolean partitioned) {
        final Relation source = subject.source();
        final boolean appendOnly = subject.appendOnly();
        final Map<String, Object> model = model(subject);
        if (postgresql()) {
            defineFunction(subject);
        }
        final List<String> events = events(appendOnly, partitioned);
        for (final String event : events) {
            model.put("event", event);
            model.put(
                    "trigger",
                    "%s%s_%s_%d"
                            .formatted(
                                    prefix,
                                    appendOnly ? "append" : "all",
                                    event.toLowerCase(Locale.ROOT),
                                    events.size()));
            alter(warehouse.stage("Create Trigger", "capture/trigger", model), source.toString());
            if (event.equals("ROW") || event.equals("TRUNCATE")) {
                model.put("when", event.equals("ROW") && !partitioned ? "REPLICA" : "ALWAYS");
                warehouse.write("Enable Trigger", "capture/enable", model);
            }
        }
    }

    /**
     * Statement triggers miss what logical replication writes, and writes that name another level of a partitioning.
     */
    private List<String> events(final boolean appendOnly, final boolean partitioned) {
        final List<String> events = new ArrayList<>();
        if (!partitioned) {
            events.addAll(appendOnly ? List.of("INSERT") : List.of("INSERT", "UPDATE", "DELETE"));
        }
        if (postgresql()) {
            events.addAll(appendOnly ? List.of("ROW") : List.of("ROW", "TRUNCATE"));
        }
        return events;
    }

    void drop() {
        for (final Found trigger : find(changes)) {
            alter(dropStage(trigger.name(), trigger.table()), trigger.table());
        }
        if (postgresql()) {
            warehouse.write("Drop Trigger Function", "capture/drop-function", Map.of("changes", changes));
        }
    }

    static Stage dropStage(final String trigger, final String table) {
        return new Stage("Drop Trigger", "DROP TRIGGER IF EXISTS %s ON %s".formatted(Syntax.quote(trigger), table));
    }

    /** While it waits for the table, the table's other users queue behind it, so it must not wait long. */
    private void alter(final Stage stage, final String table) {
        warehouse.executor().lock(stage, "the open transactions on " + table + " to end");
    }

    private Map<String, Object> model(final Subject subject) {
        return new HashMap<>(Map.of(
                "source", subject.source(),
                "changes", changes,
                "columns", subject.captured(),
                "appendOnly", subject.appendOnly(),
                "changesName", literal(changes)));
    }

    private List<Found> find(final Relation source) {
        return list(warehouse, prefix, source).stream()
                .map(row -> new Found(row.text(0), row.text(1), row.number(2) == 1))
                .toList();
    }

    /** Each row has a trigger's name, its table, 1 if it works on the source, and on DuckDB its definition. */
    static List<Row> list(final Warehouse warehouse, final String prefix, final Relation source) {
        final List<String> parts = source.parts().reversed();
        return warehouse.read(
                "Find Triggers",
                "capture/triggers",
                Map.of(
                        "prefix", warehouse.literal(prefix),
                        "source", warehouse.literal(source.toString()),
                        "name", warehouse.literal(source.name()),
                        "schema", warehouse.literal(parts.size() > 1 ? parts.get(1) : null),
                        "database", warehouse.literal(parts.size() > 2 ? parts.get(2) : null)));
    }

    private String literal(final Relation name) {
        return warehouse.literal(name.toString());
    }

    private boolean postgresql() {
        return warehouse.syntax() == Syntax.POSTGRESQL;
    }
}
