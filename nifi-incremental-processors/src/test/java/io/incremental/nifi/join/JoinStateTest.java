package io.incremental.nifi.join;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.incremental.nifi.run.RunAttributes;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class JoinStateTest {
    private static final Members MEMBERS = Members.parse("work.orders; Lines\n\"CUSTOMERS\"");

    @Test
    void anUpstreamThatArrivesTwiceCountsOnce() {
        JoinState state = sum(arrival("orders"), arrival("\"WORK\".\"ORDERS\""), arrival("db.work.lines"));

        assertThat(state.succeeded()).containsExactlyInAnyOrder(0, 1);
        assertThat(state.missing()).containsExactly(2);
        assertThat(state.decided(Rule.ALL_SUCCEEDED)).isFalse();
        assertThat(state.passes(Rule.ANY_SUCCEEDED)).isTrue();
    }

    @Test
    void aFailureDecidesNothingUntilAllHaveArrived() {
        JoinState early = sum(failure("orders"), arrival("lines"));
        JoinState complete = sum(early, arrival("customers"));

        assertThat(early.decided(Rule.ALL_SUCCEEDED)).isFalse();
        assertThat(complete.decided(Rule.ALL_SUCCEEDED)).isTrue();
        assertThat(complete.passes(Rule.ALL_SUCCEEDED)).isFalse();
        assertThat(complete.passes(Rule.ALL_DONE)).isTrue();
        assertThat(complete.result(Rule.ALL_SUCCEEDED, 5)).isEqualTo(new JoinResult(5, Set.of(0)));
    }

    @Test
    void aFailureUnderAnUnknownNameStandsForOneUpstream() {
        JoinState state = sum(failure("some view"), failure("some view"), arrival("lines"));

        assertThat(state.complete()).isFalse();
        assertThat(sum(state, arrival("customers")).complete()).isTrue();
    }

    @Test
    void aFailureThatWasSentAgainDoesNotCountBesideItsSuccess() {
        JoinState again = seat(Map.of(RunAttributes.STEP_NAME, "orders", RunAttributes.RESENT_AT, "200"));

        assertThat(sum(failure("some view"), again, arrival("lines")).complete())
                .isFalse();
    }

    @Test
    void aSecondAttemptWaitsOnlyForThoseThatFailed() {
        JoinResult earlier = new JoinResult(150, Set.of(0, 2));
        JoinState again = seat(Map.of(RunAttributes.STEP_NAME, "orders", RunAttributes.RESENT_AT, "200"));

        assertThat(earlier.admits(again)).isTrue();
        assertThat(earlier.admits(arrival("orders"))).isFalse();
        assertThat(again.resuming(earlier).missing()).containsExactly(2);
    }

    @Test
    void aLateFailureOverturnsASuccess() {
        JoinResult success = new JoinResult(150, Set.of());

        assertThat(success.isOverturnedBy(failure("orders"))).isTrue();
        assertThat(success.isOverturnedBy(arrival("orders"))).isFalse();
    }

    @Test
    void runsDoNotShareARoll() {
        JoinState other =
                MEMBERS.stateOf(Map.of(RunAttributes.RUN_ID, "other", RunAttributes.STEP_NAME, "orders"), 100);

        assertThat(arrival("orders").key()).isEqualTo(arrival("lines").key()).isNotEqualTo(other.key());
    }

    @Test
    void namesThatMatchNoUpstreamOrSeveralAreRefused() {
        assertThatThrownBy(() -> arrival("archive.orders")).hasMessageContaining("exactly one of the upstreams");
        assertThatThrownBy(() -> Members.parse("a.t, b.t")
                        .stateOf(Map.of(RunAttributes.RUN_ID, "run", RunAttributes.STEP_NAME, "t"), 0))
                .hasMessageContaining("exactly one of the upstreams");
        assertThatThrownBy(() -> Members.parse("a, \"A\"")).hasMessageContaining("not a list of different names");
    }

    private static JoinState sum(JoinState... states) {
        return JoinState.sum(List.of(states));
    }

    private static JoinState arrival(String name) {
        return seat(Map.of(RunAttributes.STEP_NAME, name));
    }

    private static JoinState failure(String name) {
        return seat(Map.of(RunAttributes.STEP_NAME, name, RunAttributes.ERROR, "It failed."));
    }

    private static JoinState seat(Map<String, String> attributes) {
        Map<String, String> all = new HashMap<>(attributes);
        all.put(RunAttributes.RUN_ID, "run");
        return MEMBERS.stateOf(all, 100);
    }
}
