package io.incremental.nifi.snowflake;

import static org.assertj.core.api.Assertions.assertThat;

import io.incremental.nifi.contract.Passage;
import io.incremental.nifi.contract.Step;
import io.incremental.nifi.processors.DynamicTable;
import io.incremental.nifi.processors.RunSql;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.DisplayName;
import org.junit.jupiter.api.Test;

/** The assumptions on which only a run's cost depends. */
abstract class CostCheck extends AssumptionCheck {
    @Test
    @DisplayName("Assumed: a script opens or closes a run, and a pipe reads ahead")
    void fewRoundTrips() {
        tables("INTEGER", "src");
        insert("src", "(1, 'a', 1)");
        Flow flow = new Flow(sequence(), incremental("Source", "src"), stage("Business Key", "id"), finish());
        IntStream.range(0, 2).forEach(run -> flow.run(start()));

        assertThat(flow.run(start()).stages("name"))
                .containsExactly(
                        "Insert Load Sequence",
                        "Read Ahead",
                        "Create View",
                        "Read Ahead",
                        "Record Branches",
                        "Close Run");
    }

    @Test
    @DisplayName("Assumed: a statement's own QUERY_TAG shows in the query history, also inside a script")
    void queryTag() {
        tables("INTEGER", "src");
        start().through(view("id")).succeeded();
        Passage redefined = start().through(view("id, val")).succeeded();
        eventually(() -> assertThat(history(redefined, "QUERY_TYPE = 'CREATE_VIEW'", "QUERY_TAG"))
                .anyMatch(tag -> tag.contains("\"job\":\"JOB\"")));
    }

    @Test
    @DisplayName("Assumed: GET_DDL and SYSTEM$STREAM_HAS_DATA need no warehouse")
    void reportWithoutWarehouse() {
        createLog();
        Step hourly = task("Task Schedule", "Minutes");
        start("Phase", "Deploy").through(hourly).succeeded();
        Passage report = start().through(hourly).succeeded();
        for (String function : List.of("GET_DDL", "STREAM_HAS_DATA")) {
            String calls = "CONTAINS(QUERY_TEXT, '%s(')".formatted(function);
            eventually(
                    () -> assertThat(history(report, calls, "WAREHOUSE_SIZE")).isNotEmpty());
            assertThat(history(report, calls, "WAREHOUSE_SIZE")).containsOnly("null");
        }
    }

    /** The bundle would not send it here, since the other checks keep the warehouse busy. */
    @Test
    @DisplayName("Assumed: EXPLAIN CHANGES needs no warehouse")
    void predictionWithoutWarehouse() {
        tables("INTEGER", "src");
        start().through(step(DynamicTable.class, "Table Name", "tgt", "Source", "src", "Target Lag", "1 day"))
                .succeeded();
        insert("src", "(1, 'a', 1)");
        Passage predicted =
                start().through(step(RunSql.class, "SQL", predictRefresh())).succeeded();
        eventually(() -> assertThat(history(predicted, "CONTAINS(QUERY_TEXT, 'EXPLAIN')", "WAREHOUSE_SIZE"))
                .containsExactly("null"));
    }

    /** With 10,001 objects, the check would take far longer than five minutes. */
    @Test
    @DisplayName("Assumed: SHOW applies STARTS WITH before a limit")
    void showFiltersFirst() {
        tables("INTEGER", "first", "second", "third");
        assertThat(db.rows("SHOW OBJECTS IN SCHEMA %s STARTS WITH 'SECOND' LIMIT 1".formatted(quotedSchema())))
                .singleElement()
                .asString()
                .contains("SECOND");
    }

    @Test
    @DisplayName("Assumed: literal bounds on a key prune partitions")
    void pruning() {
        tables("INTEGER", "tgt");
        insert("tgt", "(1, 'a', 1), (2, 'b', 1)");
        insert("tgt", "(8, 'c', 1), (9, 'd', 1)");
        String plan = db.rows("""
                EXPLAIN USING JSON SELECT val FROM tgt
                WHERE (id BETWEEN CAST('8' AS NUMBER(38,0)) AND CAST('9' AS NUMBER(38,0)) OR id IS NULL)""").getFirst();
        int total = Integer.parseInt(Statements.group("\"partitionsTotal\":\\s*(\\d+)", plan));
        Assumptions.assumeTrue(total > 1, "The rows do not lie in several partitions.");
        assertThat(Integer.parseInt(Statements.group("\"partitionsAssigned\":\\s*(\\d+)", plan)))
                .isLessThan(total);
    }

    @Test
    @DisplayName("Assumed: a view's change token moves with its rows, and not with its definition")
    void changeToken() {
        tables("INTEGER", "src");
        insert("src", "(1, 'a', 1)");
        Flow flow = new Flow(view("id, val"), stage("Business Key", "id"));
        flow.run(start());
        assertThat(flow.run(start()).stages("name")).doesNotContain("Take Lock");
        db.execute("UPDATE src SET val = 'b'");
        assertThat(flow.run(start()).stages("name")).containsOnlyOnce("Count Changes");
        assertThat(target()).containsExactly("1|b");
    }

    /** A column of the query history, for some of a run's statements. */
    private List<String> history(Passage run, String filter, String column) {
        return db.rows("""
                SELECT %s FROM TABLE(INFORMATION_SCHEMA.QUERY_HISTORY(RESULT_LIMIT => 10000))
                WHERE CONTAINS(QUERY_TAG, '%s') AND %s""".formatted(column, run.attributes().get("incremental.run.id"), filter));
    }
}
