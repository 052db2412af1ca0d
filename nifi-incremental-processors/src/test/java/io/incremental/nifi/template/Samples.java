package io.incremental.nifi.template;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.incremental.nifi.error.ErrorCode;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.sql.Syntax;
import io.incremental.nifi.testing.Syntaxes;
import java.util.List;
import java.util.Map;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

final class Samples {
    private Samples() {}

    /** Variables with one parameter, {@code x}. */
    static Variables variables(String x) {
        Map<String, String> names = Map.of("this", "\"T\"", "source", "\"S\".\"V\"");
        return new Variables(Map.of("x", x), names, "job's", "r1", "Run", 7L);
    }

    static List<UserStage> stages(Syntax syntax, String template, String x) {
        return UserTemplate.parse("SQL", template).render(syntax, variables(x));
    }

    static String sql(Syntax syntax, String template, String x) {
        List<UserStage> stages = stages(syntax, template, x);
        assertThat(stages).hasSize(1);
        return stages.getFirst().sql();
    }

    static String sql(String template, String x) {
        return sql(Syntaxes.DUCKDB, template, x);
    }

    static void assertFails(ThrowingCallable action, ErrorCode code, String... words) {
        assertThatThrownBy(action).isInstanceOfSatisfying(Failure.class, failure -> {
            assertThat(failure.getMessage()).startsWith("SQL").contains(words);
            assertThat(failure.code()).isEqualTo(code);
        });
    }
}
