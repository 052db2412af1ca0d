package io.incremental.nifi.contract;

import io.incremental.nifi.processors.RunView;
import io.incremental.nifi.testing.Syntaxes;

/** What the suites share that change a pipeline after it has loaded its table. */
abstract class ChangedPipeline extends SourceContract {
    static final String CHANGED = "DEFINITION_CHANGED";

    /** The run as it leaves the last of the steps. It is closed either way. */
    Passage attempt(String parameter, Step... steps) {
        Passage run = start(parameter.isEmpty() ? new String[0] : parameter.split("="))
                .through(sequence())
                .through(steps);
        finish().send(run);
        return run;
    }

    Step query(String sql) {
        return step(RunView.class, "View Name", "shaped", "Query", sql);
    }

    /** Only PostgreSQL's catalog tells a rename from a drop and an add. */
    void runAfterRename(boolean catalogTells, String renamed, Step... steps) {
        if (!catalogTells) {
            attempt("", steps).failed(CHANGED, "cannot tell", "renamed=");
        }
        attempt(catalogTells ? "" : "renamed=" + renamed, steps).succeeded();
    }

    boolean onPostgresql() {
        return db.syntax() == Syntaxes.POSTGRESQL;
    }

    void rename(String table, String column, String name) {
        db.execute("ALTER TABLE %s RENAME COLUMN %s TO %s".formatted(table, column, name));
    }
}
