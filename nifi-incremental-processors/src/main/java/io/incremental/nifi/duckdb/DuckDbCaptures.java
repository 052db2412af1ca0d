package io.incremental.nifi.duckdb;

import io.incremental.nifi.capture.Captures;
import io.incremental.nifi.capture.ChangeCapture;
import io.incremental.nifi.capture.Subject;
import io.incremental.nifi.capture.Triggers;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Relation;
import java.util.Optional;

/** DuckDB refuses upserts and most DDL on a table that has a trigger, so by default the source is compared instead. */
final class DuckDbCaptures implements Captures {
    @Override
    public ChangeCapture open(final Warehouse warehouse, final Subject subject, final Optional<Boolean> useTriggers) {
        // A log keeps the triggers that it has: its writers live with them, and it may be purged before it is merged.
        final boolean triggers = useTriggers.orElseGet(() -> subject.appendOnly()
                && new Triggers(warehouse, subject.changes())
                        .appendOnlyOn(subject.source())
                        .orElse(false));
        return triggers ? new TriggerCapture(warehouse, subject) : new ComparedCapture(warehouse, subject);
    }

    /** Only the columns that are read are hashed. One that hides the row id must stay known. */
    @Override
    public ChangeCapture openBounded(final Warehouse warehouse, final Subject subject, final Columns read) {
        final Columns compared = subject.columns()
                .filter(column -> read.has(column) || column.name().equalsIgnoreCase("rowid"));
        return new ComparedCapture(
                warehouse,
                new Subject(subject.source(), subject.table(), subject.changes(), compared, subject.key(), false));
    }

    @Override
    public ChangeCapture watch(final Warehouse warehouse, final Relation table, final Relation name) {
        final Subject subject = Subject.watching(warehouse.syntax(), table, name);
        new SeenRows(warehouse, subject).createEmpty();
        return new ComparedCapture(warehouse, subject);
    }

    @Override
    public boolean seesOneSnapshot() {
        return true;
    }

    @Override
    public boolean scansSources() {
        return true;
    }

    @Override
    public void stop(final Warehouse warehouse, final Relation changes) {
        new Triggers(warehouse, changes).drop();
    }

    @Override
    public void drop(final Warehouse warehouse, final Relation changes) {
        Captures.super.drop(warehouse, changes);
        ComparedCapture.drop(warehouse, changes);
    }
}
