package io.incremental.nifi.contract;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The newest version of a key wins. */
abstract class MergeContract extends Contract {
    private Passage merge(String rows, String... properties) {
        refill("src", rows);
        return run(stage("Source", "src", "Business Key", "id", "Version Columns", "ts")
                .with(properties));
    }

    @BeforeEach
    void createSource() {
        tables("INTEGER", "src");
    }

    @Test
    void c8DuplicateKeysInABatch() {
        assertThat(merge("(1, 'a', 1), (1, 'b', 2)").counts()).isEqualTo("read=2 inserted=1 skipped=1");
        merge("(2, 'a', 1)");
        assertThat(merge("(2, 'b', 2)").counts()).isEqualTo("read=1 updated=1");
        assertThat(db.rows("SELECT id, val, ts FROM tgt ORDER BY id")).containsExactly("1|b|2", "2|b|2");
    }

    @Test
    void c9NullInAKey() {
        merge("(1, NULL, 3), (NULL, NULL, 3), (1, '', 3)", "Business Key", "id, val");
        assertThat(merge("(1, NULL, 4), (NULL, NULL, 3)", "Business Key", " ID ;Val, ")
                        .counts())
                .isEqualTo("read=2 updated=1 skipped=1");
        assertThat(db.rows("SELECT id, val, ts FROM tgt")).containsExactlyInAnyOrder("1|null|4", "null|null|3", "1||3");
    }

    @Test
    void c10OldDataDoesNotOverwriteNew() {
        merge("(1, 'new', 20)");
        assertThat(merge("(1, 'old', 10)").counts()).isEqualTo("read=1 skipped=1");
        assertThat(target()).containsExactly("1|new");
    }

    @Test
    void aNullVersionLoses() {
        merge("(1, 'a', NULL), (1, 'b', 1), (2, 'a', NULL), (3, 'a', 1)");
        merge("(2, 'b', 1), (3, 'b', NULL)");
        assertThat(target()).containsExactly("1|b", "2|b", "3|a");
    }

    @Test
    void equalVersionsFallToTheLaterLoadAndRepeatWithinABatch() {
        merge("(1, 'z', 1), (2, 'x', 1), (2, 'y', 1), (3, 'y', 1), (3, 'x', 1)");
        merge("(1, 'a', 1)");
        assertThat(target()).containsExactly("1|a", "2|y", "3|y");
    }

    @Test
    void laterVersionColumnsBreakTies() {
        merge("(1, 'b', 1), (2, 'b', 1), (3, 'b', 1)", "Version Columns", "ts, val");
        merge("(1, 'a', 1), (2, 'c', 1), (3, 'a', 2)", "Version Columns", "ts, val");
        assertThat(target()).containsExactly("1|b", "2|c", "3|a");
    }

    @Test
    void anUnchangedRowIsNotRewritten() {
        merge("(1, 'a', 1), (2, 'a', 1)");
        merge("(1, 'a', 1), (2, NULL, 1)");
        assertThat(db.rows("SELECT id, val, load_sequence FROM tgt ORDER BY id"))
                .containsExactly("1|a|1", "2|null|2");
    }

    @Test
    void theWatermarkIsTheDefaultVersion() {
        Step[] steps = {incremental("Source", "src", "Lookback", "100"), stage("Business Key", "id")};
        insert("src", "(1, 'a', 20), (1, 'z', 10)");
        run(steps);
        refill("src", "(1, 'z', 10)");
        run(steps);
        assertThat(target()).containsExactly("1|a");
    }

    @Test
    void aKeyMayBeEveryColumn() {
        merge("(1, 'a', 1), (1, 'a', 1)", "Business Key", "id, val, ts", "Version Columns", "");
        merge("(1, 'a', 1), (2, 'a', 1)", "Business Key", "id, val, ts", "Version Columns", "");
        assertThat(target()).containsExactly("1|a", "2|a");
    }

    @Test
    void withoutAKeyOrAWindowEachDeliveryIsAppended() {
        insert("src", "(1, 'a', 1)");
        run(stage("Source", "src"));
        db.execute("DELETE FROM src");
        run(stage("Source", "src"));
        insert("src", "(1, 'a', 1)");
        run(stage("Source", "src"));
        assertThat(target()).containsExactly("1|a", "1|a");
    }

    @Test
    void preAndPostSqlShareTheTransaction() {
        db.execute("CREATE TABLE trail (step VARCHAR(10), held INTEGER)");
        String pre = "INSERT INTO trail SELECT 'pre', COUNT(*) FROM $this";
        merge("(1, 'a', 1)", "Pre-SQL", pre, "Post-SQL", "INSERT INTO trail SELECT 'post', COUNT(*) FROM $this");
        refill("src", "(2, 'b', 1)");
        Step failing = stage(
                "Source",
                "src",
                "Business Key",
                "id",
                "Version Columns",
                "ts",
                "Pre-SQL",
                pre,
                "Post-SQL",
                "#stage('Oops')\nDELETE FROM nowhere");
        start().through(failing).failed("MISSING_OBJECT", "PersistentStage", "Oops");
        start().through(failing.with("Post-SQL", "COMMIT")).failed("INVALID_TEMPLATE", "transaction");
        start("Phase", "Deploy").through(failing).succeeded();
        assertThat(db.rows("SELECT step, held FROM trail ORDER BY held")).containsExactly("pre|0", "post|1");
        assertThat(target()).containsExactly("1|a");
    }

    @Test
    void aRunThatChangesNothingCanTakeItsOwnRelationship() {
        merge("(1, 'a', 1)", "Route Unchanged Runs", "true");
        Passage again = start().through(
                        sequence(),
                        stage(
                                "Source",
                                "src",
                                "Business Key",
                                "id",
                                "Version Columns",
                                "ts",
                                "Route Unchanged Runs",
                                "true"));
        assertThat(again.relationship()).isEqualTo("unchanged");
        finish().send(again).succeeded();
    }

    @Test
    void theTableHasTheSourcesExactTypesAndNames() {
        db.execute(
                "CREATE TABLE \"Odd \"\"Source\"\"\" (\"order\" INTEGER, \"unit Price\" DECIMAL(12,3), \"a'b\" VARCHAR(7), \"$x #end\" DATE)",
                "INSERT INTO \"Odd \"\"Source\"\"\" VALUES (1, 1.125, 'it''s', '2024-01-01')");
        Step[] steps = {
            incremental(
                    "Source",
                    "\"Odd \"\"Source\"\"\"",
                    "Persistent Table",
                    "\"My.Table\"",
                    "Watermark Column",
                    "\"$x #end\""),
            stage("Table Name", "\"My.Table\"", "Business Key", "order, Unit Price")
        };
        run(steps);
        run(steps);
        assertThat(db.rows("SELECT \"order\", \"unit Price\", \"a'b\" FROM \"My.Table\""))
                .containsExactly("1|1.125|it's");
        String columns = "SELECT column_name, data_type, numeric_precision, numeric_scale, character_maximum_length"
                + " FROM information_schema.columns WHERE table_schema = CURRENT_SCHEMA() AND table_name = '%s' AND ordinal_position <= 4 ORDER BY ordinal_position";
        assertThat(db.rows(columns.formatted("My.Table")))
                .hasSize(4)
                .isEqualTo(db.rows(columns.formatted("Odd \"Source\"")));
    }
}
