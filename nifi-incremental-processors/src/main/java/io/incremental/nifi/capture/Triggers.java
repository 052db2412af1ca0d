package io.incremental.nifi.capture;

import io.incremental.nifi.catalog.Catalog;
import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.plan.Stage;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.sql.Digest;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.sql.Syntax;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/**
 * The triggers that fill one change table. Their names say which table, which mode and how many there are.
 *
 * @param changes the change table, with its schema
 */
public record Triggers(Warehouse warehouse, Relation changes) {
    public static final String PREFIX = "incr_";

    private static final int DIGEST_LENGTH = 16;

    /**
     * One trigger.
     *
     * @param table its table, as SQL
     * @param working whether it is enabled, and on the source that was asked about
     * @param sql its definition, if the warehouse gives it
     */
    public record Found(String name, String table, boolean working, String sql) {
        public Stage drop() {
            return new Stage("Drop Trigger", "DROP TRIGGER IF EXISTS %s ON %s".formatted(Syntax.quote(name), table));
        }
    }

    public static List<Found> list(final Warehouse warehouse, final String prefix, final Relation source) {
        final Map<String, ?> model = Map.of(
                "prefix", warehouse.literal(prefix), "source", new Catalog(warehouse, Lineage.NONE).lookup(0, source));
        return warehouse.read("Find Triggers", "capture/triggers", model).stream()
                .map(row -> new Found(row.text(0), row.text(1), row.number(2) == 1, row.text(3)))
                .toList();
    }

    public String prefix() {
        final String name = changes.qualifier().getLast() + "." + changes.name();
        final boolean ignoresCase = warehouse.syntax().sameName("a", "A");
        return PREFIX
                + Digest.of(ignoresCase ? name.toLowerCase(Locale.ROOT) : name).substring(0, DIGEST_LENGTH) + "_";
    }

    /** Whether the source's triggers are append-only. Empty unless all of them are there and enabled. */
    public Optional<Boolean> appendOnlyOn(final Relation source) {
        final List<String> working = workingOn(source);
        final boolean whole = !working.isEmpty() && working.getFirst().endsWith("_" + working.size());
        return whole ? Optional.of(working.getFirst().startsWith(prefix() + "append")) : Optional.empty();
    }

    public List<String> workingOn(final Relation table) {
        return list(warehouse, prefix(), table).stream()
                .filter(Found::working)
                .map(Found::name)
                .toList();
    }

    /** The state of a capture whose changes these triggers write. */
    public ChangeCapture.State state(final Subject subject) {
        final ChangeTable table = new ChangeTable(warehouse, subject, subject.changes());
        final Description found = new Catalog(warehouse, Lineage.NONE).lookUp(table.name());
        if (found.state() != Description.State.TABLE) {
            return found.exists() ? ChangeCapture.State.RESHAPED : ChangeCapture.State.ABSENT;
        }
        return appendOnlyOn(subject.source())
                .map(appendOnly -> appendOnly == subject.appendOnly()
                        && table.capturedIn(found.columns().isEmpty() ? table.describe() : found)
                                .equals(subject.captured()))
                .map(fits -> fits ? ChangeCapture.State.INTACT : ChangeCapture.State.RESHAPED)
                .orElse(ChangeCapture.State.BROKEN);
    }

    /** The kinds of statement that change what the subject captures. */
    public static List<String> statements(final Subject subject) {
        return subject.appendOnly() ? List.of("INSERT") : List.of("INSERT", "UPDATE", "DELETE");
    }

    /** Creates a trigger for each event, and returns their names by event. */
    public Map<String, String> create(final Subject subject, final List<String> events) {
        final Map<String, String> names = new LinkedHashMap<>();
        final Map<String, Object> model = model(subject);
        final String stem = prefix() + (subject.appendOnly() ? "append" : "all");
        for (final String event : events) {
            final String name = "%s_%s_%d".formatted(stem, event.toLowerCase(Locale.ROOT), events.size());
            model.putAll(Map.of("event", event, "trigger", name));
            alter(
                    warehouse.stage("Create Trigger", "capture/trigger", model),
                    subject.source().toString());
            names.put(event, name);
        }
        return names;
    }

    public void drop() {
        list(warehouse, prefix(), changes).forEach(trigger -> alter(trigger.drop(), trigger.table()));
    }

    /** While the stage waits for the table, the table's other users queue behind it, so it must not wait long. */
    public void alter(final Stage stage, final String table) {
        warehouse.executor().lock(stage, "the open transactions on " + table + " to end");
    }

    public Map<String, Object> model(final Subject subject) {
        return new HashMap<>(Map.of(
                "source", subject.source(),
                "changes", changes,
                "columns", subject.captured(),
                "appendOnly", subject.appendOnly()));
    }
}
