package io.incremental.nifi.snowflake;

import io.incremental.nifi.contract.Step;
import io.incremental.nifi.processors.ReconcileDeletes;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class DeletesGoldenTest extends Golden {
    @BeforeEach
    void createSource() {
        db.execute("CREATE TABLE src (id INTEGER, val VARCHAR(40), ts TIMESTAMP_NTZ, op VARCHAR(1))");
        insert(
                "src",
                "(1, 'a', '2024-01-10', 'I'), (2, 'b', '2024-01-10', 'I'), (3, 'c', '2024-01-10', 'I'), (4, NULL, '2024-01-11', 'D')");
    }

    private Step changes(String... properties) {
        return stage("Source", "src", "Business Key", "id", "Version Columns", "ts", "Operation Column", "op")
                .with(properties);
    }

    private Step reconcileWithout(int id, String... properties) {
        db.execute("DELETE FROM src WHERE id = " + id);
        return step(ReconcileDeletes.class, "Table Name", "tgt", "Source", "src", "Business Key", "id")
                .with(properties);
    }

    @Test
    void hard() {
        golden("deletes/hard", start(), changes());
        golden("reconcile/hard", start(), reconcileWithout(1));
        golden(
                "reconcile/deleted-keys",
                start(),
                reconcileWithout(2, "Source Holds", "Deleted Keys", "Soft Delete", "true"));
        insert("src", "(5, 'e', '2024-01-12', 'X')");
        db.takeSent();
        start().through(changes()).failed("BAD_DATA");
        compare("deletes/unknown-code", db.takeSent());
    }

    @Test
    void soft() {
        golden("deletes/soft", start(), changes("Soft Delete", "true"));
        insert("src", "(3, NULL, '2024-01-12', 'D')");
        golden("deletes/retain", start(), changes("Soft Delete", "true", "Retain Last Non-Deleted Values", "true"));
    }

    @Test
    void returningRows() {
        start().through(changes("Soft Delete", "true")).succeeded();
        db.execute("CREATE TABLE listed AS SELECT id FROM src WHERE id > 1");
        insert("src", "(5, 'e', '2024-01-12', 'I')");
        start().through(changes("Soft Delete", "true")).succeeded();
        Step reconcile = reconcileWithout(0, "Source", "listed", "Soft Delete", "true");
        golden("reconcile/undated-list", start(), reconcile);
        insert("listed", "(5)");
        start().through(reconcile).succeeded();
        insert("listed", "(1)");
        golden("reconcile/relisted", start(), reconcile);
        golden("deletes/returned", start(), changes("Soft Delete", "true", "Retain Last Non-Deleted Values", "true"));
    }

    @Test
    void returningVersions() {
        Step history = stage("Source", "src", "Business Key", "id", "Version Columns", "ts", "Keep History", "true");
        start().through(history).through(reconcileWithout(1)).succeeded();
        insert("src", "(1, 'a', '2024-01-10', 'I')");
        golden("history/returned", start(), history);
    }

    @Test
    void history() {
        golden("history/tracked", start(), changes("Keep History", "true", "Tracked Columns", "val"));
        golden("reconcile/history", start(), reconcileWithout(1, "Soft Delete", "true"));
        insert("src", "(3, NULL, '2024-01-12', 'D')");
        golden(
                "history/retain",
                start(),
                changes("Keep History", "true", "Soft Delete", "true", "Retain Last Non-Deleted Values", "true"));
    }
}
