package io.incremental.nifi.load;

import static io.incremental.nifi.load.Samples.DUCKDB;
import static io.incremental.nifi.load.Samples.POSTGRESQL;
import static io.incremental.nifi.load.Samples.column;
import static io.incremental.nifi.load.Samples.columns;
import static org.assertj.core.api.Assertions.assertThat;

import io.incremental.nifi.sql.Columns;
import java.util.List;
import org.junit.jupiter.api.Test;

class RankingTest {
    private static final Columns KEY = columns("id INTEGER");
    private static final Versions VERSIONS = new Versions(DUCKDB.expressions(), columns("day DATE", "seq INTEGER"));

    @Test
    void versionsDecideFirstThenADeleteThenTheValues() {
        assertThat(Ranking.newest(KEY, VERSIONS, columns("name VARCHAR", "seq INTEGER"))
                        .rank())
                .isEqualTo("ROW_NUMBER() OVER (PARTITION BY \"id\" ORDER BY \"day\" DESC NULLS LAST,"
                        + " \"seq\" DESC NULLS LAST, INCR_DELETED DESC NULLS LAST, \"name\" DESC NULLS LAST)");
    }

    @Test
    void retainedValuesComeFromTheNewestRowThatIsNoDelete() {
        assertThat(Ranking.newest(KEY, VERSIONS, columns()).liveFirst().winning(column(DUCKDB, "name", "VARCHAR")))
                .startsWith("FIRST_VALUE(\"name\") OVER (PARTITION BY \"id\" ORDER BY INCR_DELETED, \"day\" DESC");
    }

    @Test
    void aValueWithNoOrderIsRankedByItsText() {
        Columns json = KEY.with(List.of(column(POSTGRESQL, "doc", "json")));

        assertThat(Ranking.newest(KEY, new Versions(POSTGRESQL.expressions(), columns()), json)
                        .order())
                .isEqualTo("INCR_DELETED DESC NULLS LAST, CAST(\"doc\" AS VARCHAR) DESC NULLS LAST");
    }

    @Test
    void aLaterVersionColumnOnlyBreaksTiesAndNullIsOldest() {
        assertThat(VERSIONS.older("a", "b"))
                .isEqualTo("(COALESCE(a.\"day\" < b.\"day\", b.\"day\" IS NOT NULL)"
                        + " OR ((a.\"day\" IS NOT DISTINCT FROM b.\"day\")"
                        + " AND COALESCE(a.\"seq\" < b.\"seq\", b.\"seq\" IS NOT NULL)))");
        assertThat(VERSIONS.oldestFirst()).isEqualTo("\"day\" NULLS FIRST, \"seq\" NULLS FIRST");
    }

    @Test
    void withNoVersionsNoRowIsOlder() {
        assertThat(new Versions(DUCKDB.expressions(), columns()).older("a", "b"))
                .isEqualTo("FALSE");
    }
}
