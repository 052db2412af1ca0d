package io.incremental.nifi.contract;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Several views or jobs load one table. */
abstract class FeedContract extends Contract {
    private Passage load(String job, String source, String key) {
        return start("Job Name", job)
                .through(incremental("View Name", "inc_" + job, "Source", source), stage("Business Key", key))
                .succeeded();
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "id"})
    void c40EachFeedHasItsOwnMark(String key) {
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
    void anotherJobsPlainLoadIsNoMark() {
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
}
