package io.incremental.nifi.snowflake;

import static org.assertj.core.api.Assertions.assertThat;

import io.incremental.nifi.contract.Step;
import io.incremental.nifi.processors.DynamicTable;
import io.incremental.nifi.processors.IncrementalLoad;
import io.incremental.nifi.processors.RunView;
import java.time.Duration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Views and dynamic tables keep their policies, and a dynamic table that cannot refresh fails the run. */
class ProtectionGoldenTest extends Golden {
    private static final String HIDDEN = "MASKING POLICY";

    @BeforeEach
    void createSource() {
        tables("INTEGER", "src");
        insert("src", "(1, 'a', 10)");
    }

    private Step view(String columns) {
        return step(RunView.class, "View Name", "rv", "Query", "SELECT " + columns + " FROM src");
    }

    private Step dynamic(String... properties) {
        return step(DynamicTable.class, "Table Name", "tgt", "Source", "src").with(properties);
    }

    private String ddl(String name) {
        return db.rows("SELECT GET_DDL('TABLE', '" + name + "')").getFirst();
    }

    @Test
    void aViewKeepsItsProtectionAtNoExtraStatement() {
        start().through(view("id, val")).succeeded();
        int plain = start().through(view("id, val")).succeeded().stages("name").size();
        db.execute(
                "ALTER VIEW rv SET SECURE",
                "ALTER VIEW rv MODIFY COLUMN val SET MASKING POLICY hide",
                "ALTER VIEW rv ADD ROW ACCESS POLICY own ON (id)",
                "ALTER VIEW rv SET TAG team = 'x'");
        String guarded = ddl("rv");

        golden("protection/alter-view", start(), view("id, val, ts"));
        assertThat(start().through(view("id, val, ts")).succeeded().stages("name"))
                .hasSize(plain);
        start().through(view("val, id")).failed("UNSUPPORTED", HIDDEN + " on \"VAL\", ROW ACCESS POLICY", "reorder");
        start().through(view("id, val AS bare")).failed("UNSUPPORTED", "no longer have \"VAL\"");

        assertThat(ddl("rv")).isEqualTo(guarded).contains("secure", HIDDEN, "ROW ACCESS", "TAG");
        assertThat(db.rows("SELECT * FROM rv")).containsExactly("1|a|10");
    }

    @Test
    void aMaskedColumnIsNotUncoveredByARenameInTheSource() {
        start().through(view("*")).succeeded();
        snowflake.refusesShortcuts = true;
        golden("protection/without-scripts", start(), view("*"));
        db.execute("ALTER VIEW rv MODIFY COLUMN ts SET MASKING POLICY hide");
        start().through(view("*")).succeeded();

        db.execute("ALTER TABLE src RENAME COLUMN ts TO bare");

        start().through(view("*")).failed("UNSUPPORTED", "no longer have \"TS\"");
        assertThat(ddl("rv")).contains("TS WITH " + HIDDEN);
    }

    @Test
    void aMaskedViewFindsANameInItsOwnSchema() {
        db.execute("CREATE SCHEMA own", "CREATE TABLE own.people AS SELECT 1 AS id, 'a' AS secret");
        Step view = step(RunView.class, "View Name", "own.rv", "Query", "SELECT * FROM people");
        start().through(view).succeeded();
        db.execute("ALTER VIEW db.own.rv MODIFY COLUMN secret SET MASKING POLICY hide");
        start().through(view).succeeded();

        db.execute(
                "CREATE TABLE people AS SELECT * FROM own.people",
                "ALTER TABLE own.people RENAME COLUMN secret TO bare");

        start().through(view).failed("UNSUPPORTED", "no longer have \"SECRET\"");
    }

    @Test
    void anIncrementalViewIsNotUncoveredByARenameEither() {
        db.execute("ALTER TABLE src ADD COLUMN secret VARCHAR(9)");
        Step window = step(IncrementalLoad.class, "View Name", "iv", "Source", "src")
                .with("Persistent Table", "tgt", "Watermark Column", "ts");
        start().through(window).succeeded();
        db.execute("ALTER VIEW iv MODIFY COLUMN secret SET MASKING POLICY hide");
        start().through(window).succeeded();

        db.execute("ALTER TABLE src RENAME COLUMN secret TO bare");

        start().through(window).failed("UNSUPPORTED", "no longer have \"SECRET\"");
    }

    @Test
    void aDynamicTableThatWasAlteredHalfwayIsAlteredAgain() {
        start().through(dynamic("Columns", "id, val")).succeeded();
        db.execute("ALTER DYNAMIC TABLE tgt MODIFY COLUMN val SET MASKING POLICY hide");
        snowflake.dynamicTables.altersPartly = true;
        start().through(dynamic("Columns", "id, val, ts")).failed("UNSUPPORTED", "Partial updates");
        snowflake.dynamicTables.altersPartly = false;

        start().through(dynamic("Columns", "id, val, ts")).succeeded();

        assertThat(db.rows("SELECT * FROM tgt")).containsExactly("1|a|10");
    }

    @Test
    void aViewWithoutPoliciesCanBeReorderedAndStaysSecureAndTagged() {
        start().through(view("id, val")).succeeded();
        db.execute("ALTER VIEW rv SET SECURE", "ALTER VIEW rv SET TAG team = 'x'");
        golden("protection/replace-view", start(), view("val, id"));
        assertThat(ddl("rv")).contains("secure", "TAG");
        assertThat(db.rows("SELECT * FROM rv")).containsExactly("a|1");
    }

    @Test
    void aDynamicTableKeepsItsProtectionOrIsNotChanged() {
        start().through(dynamic("Columns", "id, val", "Transient", "true")).succeeded();
        db.execute("ALTER DYNAMIC TABLE tgt SET TAG team = 'x'");
        start().through(dynamic("Columns", "val, id")).succeeded();
        db.execute("ALTER DYNAMIC TABLE tgt MODIFY COLUMN val SET MASKING POLICY hide");

        golden("protection/alter-dynamic-table", start(), dynamic("Columns", "val, id, ts", "Cluster Key", "id"));
        start().through(dynamic()).failed("UNSUPPORTED", HIDDEN);
        start().through(dynamic("Query", "SELECT val AS bare FROM src"))
                .failed("UNSUPPORTED", "no longer have \"VAL\"");
        start().through(dynamic("Columns", "val, id, ts", "Transient", "true")).failed("UNSUPPORTED", "transient");
        snowflake.dynamicTables.failRefreshes("TGT", "Time travel data is not available", Duration.ofDays(20));
        start().through(dynamic("Columns", "val, id, ts")).failed("UNSUPPORTED", HIDDEN, "no longer be refreshed");

        assertThat(ddl("tgt")).contains(HIDDEN, "TAG");
        assertThat(db.rows("SELECT * FROM tgt")).containsExactly("a|1|10");
    }

    @Test
    void aFailedRefreshFailsTheRunAndAHealthyTableNeedsNoHistory() {
        Step lagged = dynamic("Target Lag", "1 hour");
        start().through(lagged).succeeded();
        assertThat(start().through(lagged).succeeded().stages("name")).doesNotContain("Read Refresh History");

        snowflake.dynamicTables.failRefreshes("TGT", "Division by zero", Duration.ofMinutes(61));
        db.takeSent();
        start().through(lagged).failed("STATEMENT_FAILED", "holds the data of", "Division by zero");
        compare("protection/failed-refresh", db.takeSent());

        snowflake.dynamicTables.skipRefreshes("TGT", Duration.ofMinutes(61));
        start().through(lagged).failed("STATEMENT_FAILED", "an input dynamic table failed");
    }

    @Test
    void aRefreshThatCannotCompileShowsWithinTheLagWhileTheWarehouseSleeps() {
        Step lagged = dynamic("Target Lag", "1 day", "Query", "SELECT id, val FROM src");
        start().through(lagged).succeeded();
        db.execute("ALTER TABLE src DROP COLUMN val");
        assertThat(start().through(lagged).succeeded().bulletins())
                .anyMatch(text -> text.contains("expects the next refresh") && text.contains("VAL"));

        snowflake.dynamicTables.failRefreshes("TGT", "invalid identifier 'VAL'", Duration.ofMinutes(1));
        start().through(lagged).failed("STATEMENT_FAILED", "invalid identifier");

        snowflake.fail("EXPLAIN", 1003, "syntax error");
        assertThat(start().through(lagged).succeeded().stages("name")).doesNotContain("Predict Refresh");
    }

    @ParameterizedTest
    @CsvSource({
        "'', Time travel data is not available for table SRC",
        "'', Dynamic table can no longer be refreshed incrementally.",
        "1 hour, Upstream table is outside the data retention period. Change tracking data is no longer available."
    })
    void aTableThatHasGoneStaleIsRebuilt(String lag, String error) {
        start().through(dynamic("Target Lag", lag)).succeeded();
        insert("src", "(2, 'b', 10)");
        snowflake.dynamicTables.failRefreshes("TGT", error, Duration.ofDays(20));
        assertThat(start().through(dynamic("Target Lag", lag)).succeeded().bulletins())
                .anyMatch(text -> text.contains("rebuilt in full"));
        assertThat(target()).containsExactly("1|a", "2|b");
    }

    @Test
    void theSchedulerIsOffUnlessAnUpstreamTableNeedsIt() {
        Step upstream = dynamic("Table Name", "up", "Target Lag", "DOWNSTREAM");
        start().through(upstream, dynamic("Source", "up")).succeeded();
        insert("src", "(2, 'b', 10)");
        start().through(upstream, dynamic("Source", "up")).succeeded();
        assertThat(target()).containsExactly("1|a", "2|b");

        assertThat(start().through(upstream.with("Target Lag", ""), dynamic("Source", "up"))
                        .succeeded()
                        .stages("name"))
                .filteredOn("Disable Scheduler"::equals)
                .hasSize(2);
        assertThat(start().through(upstream).succeeded().stages("name")).contains("Enable Scheduler");
    }

    @Test
    void aRunViewAsTheSourceIsWarnedOf() {
        assertThat(start().through(view("id"), dynamic("Source", "rv"))
                        .succeeded()
                        .bulletins())
                .anyMatch(text -> text.contains("rebuilt in full"));
    }
}
