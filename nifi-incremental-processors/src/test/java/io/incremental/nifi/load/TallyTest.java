package io.incremental.nifi.load;

import static org.assertj.core.api.Assertions.assertThat;

import io.incremental.nifi.run.RowCounts;
import java.util.List;
import org.junit.jupiter.api.Test;

class TallyTest {
    private static final Tally TALLY = new Tally(
            List.of(
                    new Tally.Line("A", Action.INSERT, 1, "10", 0, false),
                    new Tally.Line("A", Action.REVIVE, 2, "20", 0, false),
                    new Tally.Line("A", Action.FLAG, 4, "30", 0, false),
                    new Tally.Line("A", Action.REMEMBER, 8, null, 0, false),
                    new Tally.Line("B", Action.UPDATE, 16, "40", 0, false)),
            true);

    @Test
    void rowsCountAsWhatTheyMeanAndNotAsTheirStatement() {
        assertThat(TALLY.rows("A")).isEqualTo(new RowCounts(15, 3, 0, 4, 8));
        assertThat(TALLY.rows("B")).isEqualTo(new RowCounts(16, 0, 16, 0, 0));
        assertThat(Action.needing(Action.Write.UPDATE)).isEqualTo("'UPDATE', 'FLAG', 'REVIVE'");
    }

    @Test
    void eachBranchHasItsOwnNewestWatermark() {
        assertThat(TALLY.newest("A")).isEqualTo("30");
        assertThat(TALLY.newest("C")).isNull();
    }

    @Test
    void aDryRunMayHaveAnyAction() {
        assertThat(TALLY.mayHave(Action.DELETE::equals)).isFalse();
        assertThat(Tally.UNCOUNTED.mayHave(Action.DELETE::equals)).isTrue();
    }
}
