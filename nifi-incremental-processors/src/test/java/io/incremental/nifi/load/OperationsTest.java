package io.incremental.nifi.load;

import static io.incremental.nifi.load.Samples.DUCKDB;
import static io.incremental.nifi.load.Samples.column;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.incremental.nifi.error.Failure;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OperationsTest {
    private static final String YES = "'TRUE', 'T', 'YES', 'Y', '1'";
    private static final String NO = "'FALSE', 'F', 'NO', 'N', '0'";
    private static final String CODE = "UPPER(TRIM(CAST(\"op\" AS VARCHAR)))";

    @Test
    void theUsualCodesNeedNoSetting() {
        assertThat(isDelete("VARCHAR", "", "")).isEqualTo(codes("'D', 'DELETE'", "'I', 'INSERT', 'U', 'UPDATE'"));
    }

    @Test
    void aGivenCodeLosesItsUsualMeaning() {
        assertThat(isDelete("VARCHAR", "u", "")).isEqualTo(codes("'U'", "'I', 'INSERT', 'UPDATE'"));
        assertThat(isDelete("VARCHAR", "", "d")).isEqualTo(codes("'DELETE'", "'D', 'U', 'UPDATE'"));
    }

    @Test
    void inAFlagNullIsNoDelete() {
        assertThat(isDelete("BOOLEAN", "", "")).isEqualTo(flag(YES, NO));
        assertThat(isDelete("VARCHAR", "y", "")).isEqualTo(flag(YES, NO));
        assertThat(isDelete("BOOLEAN", "false", "")).isEqualTo(flag(NO, YES));
    }

    @Test
    void aNumberIsACodeOnceAnInsertHasOne() {
        assertThat(isDelete("INTEGER", "1", "2")).isEqualTo(codes("'1'", "'2', 'U', 'UPDATE'"));
    }

    @Test
    void aCodeIsEscaped() {
        assertThat(isDelete("VARCHAR", "it's gone", "")).contains("IN ('IT''S GONE') THEN 1");
    }

    @Test
    void aCodeWithTwoMeaningsIsRefused() {
        assertThatThrownBy(() -> isDelete("VARCHAR", "x", "X"))
                .isInstanceOf(Failure.class)
                .hasMessageContaining("shares a code");
    }

    @ParameterizedTest
    @ValueSource(strings = {"d,x", " D ; X ", "('d', 'x')", "[\"D\",\"x\"]", "d\nx,,D"})
    void aListOfCodesMayBeWrittenInManyWays(String typed) {
        assertThat(DeleteRules.parseValues(typed)).containsExactly("D", "X");
    }

    private static String isDelete(String type, String deletes, String inserts) {
        DeleteRules rules = new DeleteRules(
                null,
                DeleteRules.parseValues(deletes),
                DeleteRules.parseValues(inserts),
                List.of(),
                false,
                false,
                Duration.ZERO);
        return new Operations(column(DUCKDB, "op", type), rules, DUCKDB.syntax()).isDelete();
    }

    private static String codes(String deletes, String live) {
        return "CASE WHEN %1$s IN (%2$s) THEN 1 WHEN %1$s IN (%3$s) THEN 0 END".formatted(CODE, deletes, live);
    }

    private static String flag(String deletes, String live) {
        return codes(deletes, live).replace(" THEN 0", " OR \"op\" IS NULL THEN 0");
    }
}
