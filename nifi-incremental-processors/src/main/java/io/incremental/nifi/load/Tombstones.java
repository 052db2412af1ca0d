package io.incremental.nifi.load;

import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.catalog.Indexes;
import io.incremental.nifi.catalog.Tables;
import io.incremental.nifi.dialect.Clock;
import io.incremental.nifi.dialect.KeyMatch;
import io.incremental.nifi.plan.Stage;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Kind;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.sql.Syntax;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** Remembers the version at which a key was removed, so that an older change cannot bring it back. */
public final class Tombstones implements SideTable {
    private static final Set<Action> REMEMBERED = EnumSet.of(Action.DELETE, Action.REMEMBER);
    private static final Set<Action> SUPERSEDING =
            EnumSet.of(Action.DELETE, Action.REMEMBER, Action.INSERT, Action.INSERT_FLAGGED);

    private final Warehouse warehouse;
    private final Description existing;
    private final Columns key;
    private final Columns columns;
    private final Optional<Duration> retention;
    private final boolean startOver;

    /**
     * With {@code startOver}, the load begins by forgetting every delete. With no retention, it forgets none by age.
     */
    public Tombstones(
            final Warehouse warehouse,
            final Description existing,
            final Columns key,
            final Columns versions,
            final Optional<Duration> retention,
            final boolean startOver) {
        this.warehouse = warehouse;
        this.existing = existing;
        this.key = key;
        this.columns = key.plus(versions);
        this.retention = retention;
        this.startOver = startOver;
    }

    /** The column that a table's tombstones gain once key lists delete from it. It is NULL for a change log's. */
    public static Column absence(final Syntax syntax) {
        return new Column(syntax.fold("INCR_ABSENCE"), "INTEGER", Kind.NUMBER);
    }

    /** The tombstones for a merge into the table. Once that has been emptied, only a change log's still count. */
    Merge.Remembered remembered(final Relation table, final boolean changeLog) {
        final List<String> lapsed = new ArrayList<>();
        final String emptied = "NOT EXISTS (SELECT 1 FROM %s)".formatted(table);
        if (existing.columns().has(absence(warehouse.syntax()))) {
            lapsed.add("COALESCE(d.INCR_ABSENCE IN (%s), FALSE)".formatted(Absence.endedByReading(changeLog)));
            lapsed.add("(d.INCR_ABSENCE IS NOT NULL AND %s)".formatted(emptied));
        } else if (!changeLog) {
            lapsed.add(emptied);
        }
        return new Merge.Remembered(
                existing.name().toString(), lapsed.isEmpty() ? "" : "(" + String.join(" OR ", lapsed) + ")", false);
    }

    @Override
    public void define() {
        final Columns all = columns.plus(new Column(
                        warehouse.syntax().fold("INCR_DELETED_TS"), "TIMESTAMP WITH TIME ZONE", Kind.TIMESTAMP_TZ))
                .plus(existing.columns().filter(key.with(List.of(absence(warehouse.syntax())))::has));
        if (!existing.exists()
                || (all.without(existing.columns()).isEmpty()
                        && existing.columns().without(all).isEmpty())) {
            SideTable.fit(warehouse, existing, existing.exists() ? columns : all);
            return;
        }
        warehouse
                .journal()
                .warn("The key or the version columns changed, so the deletes in %s no longer apply and are forgotten."
                        .formatted(existing.name()));
        warehouse.write("Drop Side Table", "table/drop", Map.of("table", existing.name()));
        new Tables(warehouse).create("Create Side Table", existing.name(), all);
    }

    @Override
    public List<Stage> before() {
        return startOver ? List.of(forget("TRUE")) : List.of();
    }

    @Override
    public List<Stage> after(final Relation changes, final Predicate<Set<Action>> occurs) {
        return after(changes, occurs, "");
    }

    /** The stages that remember the keys that a key list has deleted. */
    public List<Stage> remember(final Relation changes, final Absence absence) {
        return after(changes, actions -> true, Absence.codes(absence));
    }

    private List<Stage> after(final Relation changes, final Predicate<Set<Action>> occurs, final String absence) {
        // A flagged row has a tombstone only if a key list flagged it.
        final Set<Action> superseding = existing.columns().has(absence(warehouse.syntax()))
                ? EnumSet.complementOf(EnumSet.of(Action.SKIP, Action.UNKNOWN, Action.UNSURE, Action.WITHHOLD))
                : SUPERSEDING;
        final List<Stage> stages = new ArrayList<>();
        final Clock clock = warehouse.dialect().clock();
        if (occurs.test(superseding)) {
            for (final KeyMatch match : warehouse.dialect().expressions().keyMatches(key)) {
                stages.add(warehouse.stage(
                        "Replace Remembered Deletes",
                        "tombstone/supersede",
                        Map.of(
                                "table",
                                existing.name(),
                                "changes",
                                changes,
                                "match",
                                match,
                                "actions",
                                Action.list(superseding))));
            }
        }
        if (occurs.test(REMEMBERED)) {
            stages.add(warehouse.stage(
                    "Remember Deletes",
                    "tombstone/insert",
                    Map.of(
                            "table",
                            existing.name(),
                            "changes",
                            changes,
                            "columns",
                            columns,
                            "key",
                            key,
                            "absence",
                            absence,
                            "now",
                            clock.now(),
                            "actions",
                            Action.list(REMEMBERED))));
        }
        retention.ifPresent(time ->
                stages.add(forget("INCR_DELETED_TS < " + clock.plusSeconds(clock.now(), "-" + time.toSeconds()))));
        return stages;
    }

    @Override
    public void maintainIndexes(final long changedRows) {
        final Column time = new Column(warehouse.syntax().fold("INCR_DELETED_TS"), "", Kind.TIMESTAMP_TZ);
        Indexes.of(warehouse, existing.name())
                .maintain(
                        List.of(new Indexes.Need(key, true), new Indexes.Need(key.with(List.of(time)), false)),
                        changedRows);
    }

    private Stage forget(final String filter) {
        return warehouse.stage("Forget Deletes", "table/delete", Map.of("table", existing.name(), "filter", filter));
    }
}
