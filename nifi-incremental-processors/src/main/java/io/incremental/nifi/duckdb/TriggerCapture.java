package io.incremental.nifi.duckdb;

import io.incremental.nifi.capture.ChangeCapture;
import io.incremental.nifi.capture.ChangeTable;
import io.incremental.nifi.capture.Subject;
import io.incremental.nifi.capture.Triggers;
import io.incremental.nifi.catalog.Catalog;
import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.sql.Relation;
import java.util.Map;

/** Triggers write the changes to a table, in the writer's transaction. */
record TriggerCapture(Warehouse warehouse, Subject subject) implements ChangeCapture {
    @Override
    public State state() {
        return new Triggers(warehouse, subject.changes()).state(subject);
    }

    @Override
    public void install(final boolean keepPending) {
        warehouse.define(subject.changes(), () -> {
            final Triggers triggers = new Triggers(warehouse, subject.changes());
            final ChangeTable table = new ChangeTable(warehouse, subject, subject.changes());
            if (wasCompared()) {
                new ComparedCapture(warehouse, subject).handOver(table, keepPending);
            } else {
                triggers.drop();
                table.replace(table.describe(), keepPending);
            }
            triggers.create(subject, Triggers.statements(subject));
        });
    }

    @Override
    public Relation store() {
        return wasCompared() ? ComparedCapture.kept(warehouse, subject.changes()) : subject.changes();
    }

    @Override
    public long take() {
        final Map<String, ?> model = Map.of("changes", subject.changes(), "taken", taken());
        warehouse.write("Take Changes", "capture/take", model);
        return warehouse.write("Settle Changes", "capture/settle", model);
    }

    private boolean wasCompared() {
        return new Catalog(warehouse, Lineage.NONE).lookUp(subject.changes()).state() == Description.State.VIEW;
    }
}
