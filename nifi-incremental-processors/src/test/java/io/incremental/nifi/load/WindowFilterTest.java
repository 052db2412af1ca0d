package io.incremental.nifi.load;

import static io.incremental.nifi.load.Samples.DUCKDB;
import static io.incremental.nifi.load.Samples.column;
import static org.assertj.core.api.Assertions.assertThat;

import io.incremental.nifi.sql.Column;
import java.util.Map;
import org.junit.jupiter.api.Test;

class WindowFilterTest {
    private static final Column ID = column(DUCKDB, "id", "BIGINT");

    @Test
    void aWindowIncludesItsStartAndTheNulls() {
        assertThat(new WindowFilter(DUCKDB, ID, Map.of("", "7"), false).plain())
                .isEqualTo("(\"id\" >= 7 OR \"id\" IS NULL)");
        assertThat(new WindowFilter(DUCKDB, ID, Map.of("", "7"), true).plain())
                .isEqualTo("(\"id\" > 7 OR \"id\" IS NULL)");
        assertThat(new WindowFilter(DUCKDB, ID, Map.of(), false).plain()).isEqualTo("TRUE");
    }

    @Test
    void aBranchWithNoWatermarkIsReadWhole() {
        assertThat(new WindowFilter(DUCKDB, ID, Map.of("A", "7"), false).byBranch())
                .isEqualToNormalizingWhitespace("(\"SOURCE_SUFFIX\" = 'A' AND (\"id\" >= 7 OR \"id\" IS NULL))"
                        + " OR \"SOURCE_SUFFIX\" IS NULL OR \"SOURCE_SUFFIX\" NOT IN ('A')");
    }

    @Test
    void aStartThatIsNoPlainNumberIsAnEscapedLiteral() {
        assertThat(new WindowFilter(DUCKDB, ID, Map.of(), false).literal("7' OR"))
                .isEqualTo("CAST('7'' OR' AS BIGINT)");
    }

    @Test
    void slicesCoverEachRowOnceAndTheLastTakesTheNulls() {
        assertThat(new Slice(null, "5").filter(DUCKDB, ID)).isEqualTo("TRUE AND \"id\" <= 5");
        assertThat(new Slice("5", "9").filter(DUCKDB, ID)).isEqualTo("\"id\" > 5 AND \"id\" <= 9");
        assertThat(new Slice("9", null).filter(DUCKDB, ID)).isEqualTo("(\"id\" > 9 OR \"id\" IS NULL)");
    }
}
