package io.incremental.nifi.mysql;

import io.incremental.nifi.changelog.Changes;
import io.incremental.nifi.changelog.LogSource;
import io.incremental.nifi.changelog.RawValues;
import io.incremental.nifi.plan.Row;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;

/** The foreign keys that change rows by themselves. InnoDB writes those changes to no binlog. */
record Cascades(List<Link> links) {
    private static final String REASON = "a foreign key may have changed its rows, which the binlog leaves out";

    /** One column of such a key. The parent is empty if it is in another schema. */
    record Link(String child, String parent, String column, boolean onUpdate, boolean onDelete) {}

    static Cascades of(final LogSource source, final String schema) {
        final String sql = """
                SELECT k.TABLE_NAME, IF(k.REFERENCED_TABLE_SCHEMA = k.TABLE_SCHEMA, k.REFERENCED_TABLE_NAME, ''),
                    k.REFERENCED_COLUMN_NAME, k.CONSTRAINT_NAME
                FROM information_schema.KEY_COLUMN_USAGE AS k
                WHERE k.TABLE_SCHEMA = %s AND k.REFERENCED_TABLE_NAME IS NOT NULL""".formatted(schema);
        final List<Row> keys = source.read("Read Foreign Keys", sql);
        final Map<List<String>, Row> rules = keys.isEmpty()
                ? Map.of()
                : source
                        .read(
                                "Read Foreign Key Rules",
                                "SELECT TABLE_NAME, CONSTRAINT_NAME, UPDATE_RULE, DELETE_RULE FROM"
                                        + " information_schema.REFERENTIAL_CONSTRAINTS WHERE CONSTRAINT_SCHEMA = "
                                        + schema)
                        .stream()
                        .collect(Collectors.toMap(row -> List.of(row.text(0), row.text(1)), row -> row));
        // A user who may only read can see a key and not its rules. It then counts as cascading.
        return new Cascades(keys.stream()
                .map(key -> {
                    final Optional<Row> rule = Optional.ofNullable(rules.get(List.of(key.text(0), key.text(3))));
                    return new Link(key.text(0), key.text(1), key.text(2), changesRows(rule, 2), changesRows(rule, 3));
                })
                .filter(link -> link.onUpdate() || link.onDelete())
                .toList());
    }

    /** Whether the table's rows can change through a table whose own changes are not read. */
    boolean dependsOnOthers(final String table, final Set<String> read) {
        return links.stream().anyMatch(link -> link.child().equals(table) && !read.contains(link.parent()));
    }

    /** Notes the children that a change of the table may have changed. */
    void follow(final String table, final SourceRecord record, final Changes changes) {
        final Struct event = (Struct) record.value();
        final Struct before = event.getStruct("before");
        final Struct after = event.getStruct("after");
        // Debezium makes a delete and an insert of an update that changes the primary key.
        final boolean moved = record.headers().lastWithName("__debezium.newkey") != null;
        for (final Link link : links) {
            if (before != null && link.parent().equals(table)) {
                final boolean cascades = after == null
                        ? (moved ? link.onUpdate() : link.onDelete())
                        : link.onUpdate() && differ(before, after, link.column());
                if (cascades) {
                    spread(link.child(), changes);
                }
            }
        }
    }

    /** Has the table compared, and every table below it. */
    void spread(final String table, final Changes changes) {
        final Set<String> reached = new HashSet<>();
        final Deque<String> waiting = new ArrayDeque<>(List.of(table));
        for (String next = waiting.poll(); next != null; next = waiting.poll()) {
            if (reached.add(next)) {
                changes.compare(next, REASON);
                final String parent = next;
                links.stream().filter(link -> link.parent().equals(parent)).forEach(link -> waiting.add(link.child()));
            }
        }
    }

    private static boolean differ(final Struct before, final Struct after, final String column) {
        return before.schema().field(column) == null
                || RawValues.UNREADABLE.equals(before.getWithoutDefault(column))
                || !Objects.equals(before.getWithoutDefault(column), after.getWithoutDefault(column));
    }

    private static boolean changesRows(final Optional<Row> rule, final int column) {
        return rule.map(row -> !row.text(column).matches("RESTRICT|NO ACTION")).orElse(true);
    }
}
