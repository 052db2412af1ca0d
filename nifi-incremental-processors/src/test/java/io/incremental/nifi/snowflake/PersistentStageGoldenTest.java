package io.incremental.nifi.snowflake;

import io.incremental.nifi.contract.Step;
import io.incremental.nifi.processors.RunView;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class PersistentStageGoldenTest extends Golden {
    @BeforeEach
    void createSource() {
        tables("TIMESTAMP_NTZ", "src");
        insert("src", "(1, 'a', '2024-01-10 10:00:00')");
    }

    @Test
    void append() {
        golden("persistent-stage/append", start(), stage("Source", "src"));
        insert("src", "(2, 'b', '2024-01-10 10:00:00')");
        golden("persistent-stage/append-window", start().through(incremental("Source", "src")), stage());
        db.execute("ALTER TABLE src ADD COLUMN extra VARIANT");
        golden("persistent-stage/append-new-column", start().through(incremental("Source", "src")), stage());
    }

    @Test
    void appendAfterPreSql() {
        golden("persistent-stage/append-pre-sql", start(), stage("Source", "src", "Pre-SQL", "DELETE FROM $this"));
    }

    @Test
    void merge() {
        Step merge = stage("Source", "src", "Business Key", "id, val", "Version Columns", "ts");
        golden("persistent-stage/merge", start(), merge);
        golden(
                "persistent-stage/pre-and-post-sql",
                start(),
                merge.with("Pre-SQL", "DELETE FROM $this WHERE id < 0", "Post-SQL", "UPDATE $this SET val = 'seen'"));
    }

    @Test
    void schemaDrift() {
        db.execute("CREATE TABLE tgt (id NUMBER(5,0), val VARCHAR(10), ts VARCHAR(40))");
        Step view = step(RunView.class, "View Name", "rv", "Query", "SELECT id, val FROM src");
        golden("persistent-stage/drift-ignore", start(), stage("Source", "src", "Schema Drift", "Ignore"));
        golden("persistent-stage/drift-widen", start().through(view), stage());
    }

    @Test
    void failure() {
        snowflake.fail("INSERT INTO \\S+\"TGT\" ", 100072, "NULL result in a non-nullable column");
        start().through(stage("Source", "src")).failed("STATEMENT_FAILED");
        compare("persistent-stage/roll-back", db.takeSent());
    }
}
