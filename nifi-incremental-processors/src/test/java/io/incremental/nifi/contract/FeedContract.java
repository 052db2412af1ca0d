package io.incremental.nifi.contract;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.SQLException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Several views or jobs load one table. */
abstract class FeedContract extends SourceContract {
    private Passage load(String job, String source, String key) {
        return start("Job Name", job)
                .through(incremental("View Name", "inc_" + job, "Source", source), stage("Business Key", key))
                .succeeded();
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "id"})
    void c40EachFeedHasItsOwnWatermark(String key) {
        tables("DATE", "fast", "slow");
        insert("fast", "(1, 'a', '2024-01-10')");
        insert("slow", "(2, 'b', '2024-01-05')");
        load("a", "fast", key);
        load("b", "slow", key);
        insert("slow", "(3, 'c', '2024-01-06')");
        assertThat(load("b", "slow", key).counts()).isEqualTo("read=2 inserted=1 skipped=1");
        insert("fast", "(4, 'late', '2024-01-06')");
        load("a", "fast", key);
        assertThat(target()).containsExactly("1|a", "2|b", "3|c", "4|late");

        start("Job Name", "a", "fullreload", "true")
                .through(incremental("View Name", "inc_a", "Source", "fast"), stage("Business Key", key))
                .succeeded();
        load("b", "slow", key);
        assertThat(target()).containsExactly("1|a", "2|b", "3|c", "4|late");
    }

    @Test
    void anotherJobsPlainLoadIsNoWatermark() {
        tables("DATE", "whole", "slow");
        insert("whole", "(1, 'a', '2024-01-10')");
        insert("slow", "(2, 'b', '2024-01-05')");
        run(stage("Source", "whole", "Business Key", "id"));
        load("b", "slow", "id");
        assertThat(target()).containsExactly("1|a", "2|b");
    }

    @Test
    void aWindowLoadsOnlyItsOwnTableOrAWorkTable() {
        tables("DATE", "src");
        insert("src", "(1, 'a', '2024-01-01'), (2, 'b', '2024-01-02')");
        start().through(incremental("Source", "src"), stage("Table Name", "other"))
                .failed("INVALID_SETTING", "Persistent Table");
        assertThat(db.objects()).doesNotContain("other");

        Step[] steps = {
            incremental("Source", "src"), stage("Table Name", "work", "Pre-SQL", "DELETE FROM $this"), stage()
        };
        run(steps);
        insert("src", "(3, 'c', '2024-01-03'), (4, 'late', '2023-01-01')");
        run(steps);
        assertThat(target()).containsExactly("1|a", "2|b", "3|c", "4|late");
        start().through(incremental("Source", "src"), stage("Table Name", "work", "Pre-SQL", "SELECT 1"))
                .failed("INVALID_SETTING");
    }

    @Test
    void aSecondSourceHasItsOwnWatermark() {
        source(Origin.DUCKDB, "(1, 'a', '2024-01-01 12:00:00')");
        source.execute("CREATE TABLE other AS SELECT 2 AS id, 'b' AS val, TIMESTAMP '2024-01-01 10:00:00' AS ts");
        pull();
        pull("Source", "other");
        source.execute("INSERT INTO other VALUES (3, 'c', '2024-01-01 11:00:00.000001')");
        pull("Source", "other");
        pull();
        assertThat(target()).containsExactly("1|a", "2|b", "3|c");
    }

    @Test
    void theSameTableOfAnotherDatabaseHasItsOwnWatermark() throws SQLException {
        source(Origin.POSTGRESQL, "(1, 'europe', '2024-01-01 12:00:00')");
        Passage run = start();
        run.through(extract()).succeeded();
        try (Database first = source) {
            source(Origin.POSTGRESQL, "(2, 'america', '2024-01-01 10:00:00')");
            run.through(extract()).succeeded();
            assertThat(target())
                    .containsExactly(first.rows("SELECT id, val FROM src").getFirst(), "2|america");
        }
    }
}
