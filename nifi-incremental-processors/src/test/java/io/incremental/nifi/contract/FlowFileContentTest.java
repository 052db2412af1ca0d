package io.incremental.nifi.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.incremental.nifi.processors.RunProcessor;
import java.lang.reflect.Proxy;
import java.sql.SQLException;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.nifi.processor.ProcessContext;
import org.apache.nifi.processor.ProcessSession;
import org.apache.nifi.processor.ProcessSessionFactory;
import org.apache.nifi.util.TestRunner;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What NiFi does to a flow file's content, and its mock does not. The fault test meets the real thing. */
class FlowFileContentTest extends Contract {
    @Override
    protected TestWarehouse open() {
        return Warehouses.duckDb();
    }

    @ParameterizedTest
    @CsvSource({"08006, retry", "42000, failure"})
    void onlyTheLastOfNiFisAttemptsWritesTheReport(String state, String relationship) {
        db.tap(sql -> {
            throw new SQLException("Refused", state);
        });
        Passage run = start();

        assertThat(attempt(run, 0).content()).isEqualTo(run.content());
        assertThat(attempt(run, 1).content()).isEqualTo(run.content());
        Passage last = attempt(run, 2);
        assertThat(last.relationship()).isEqualTo(relationship);
        assertThat(last.report().get("error").toString()).contains("Refused");
    }

    @Test
    void aRunWhoseContentIsLostFailsAndFreesItsJob() {
        tables("DATE", "src");
        Passage failed = withoutContent(stage("Source", "src"), start().through(sequence()))
                .failed("INVALID_REPORT", "content repository");

        assertThat(withoutContent(finish(), failed).relationship()).isEqualTo("failure");

        assertThat(db.rows("SELECT status FROM load_sequence")).containsExactly("FAILED");
    }

    private Passage attempt(Passage run, int earlier) {
        TestRunner runner = sequence().runner();
        return trigger(
                runner,
                run.with("retryCount." + runner.getProcessor().getIdentifier(), String.valueOf(earlier)),
                Map.of("isRelationshipRetried", () -> true, "getRetryCount", () -> 2));
    }

    private static Passage withoutContent(Step step, Passage run) {
        return trigger(step.runner(), run, Map.of("read", () -> {
            throw new ContentNotFoundException();
        }));
    }

    private static Passage trigger(TestRunner runner, Passage run, Map<String, Supplier<Object>> answers) {
        runner.enqueue(run.content(), run.attributes());
        ProcessSession session = runner.getProcessSessionFactory().createSession();
        ProcessSessionFactory sessions = () -> answering(ProcessSession.class, session, answers);
        runner.getProcessor().onTrigger(answering(ProcessContext.class, runner.getProcessContext(), answers), sessions);
        ((RunProcessor) runner.getProcessor()).stopTracking();

        return Step.outcome(runner, run);
    }

    private static <T> T answering(Class<T> type, T real, Map<String, Supplier<Object>> answers) {
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(),
                new Class<?>[] {type},
                (proxy, method, arguments) -> answers.containsKey(method.getName())
                        ? answers.get(method.getName()).get()
                        : method.invoke(real, arguments)));
    }

    private static final class ContentNotFoundException extends RuntimeException {
        private static final long serialVersionUID = 1L;
    }
}
