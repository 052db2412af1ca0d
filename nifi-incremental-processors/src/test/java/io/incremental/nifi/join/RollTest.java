package io.incremental.nifi.join;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.incremental.nifi.run.RunAttributes;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class RollTest {
    private static final Members MEMBERS = Members.parse("work.orders; Lines\n\"CUSTOMERS\"");

    @Test
    void anUpstreamThatArrivesTwiceCountsOnce() {
        Roll roll = sum(arrival("orders"), arrival("\"WORK\".\"ORDERS\""), arrival("db.work.lines"));

        assertThat(roll.succeeded()).containsExactlyInAnyOrder(0, 1);
        assertThat(roll.missing()).containsExactly(2);
        assertThat(roll.decided(Rule.ALL_SUCCEEDED)).isFalse();
        assertThat(roll.passes(Rule.ANY_SUCCEEDED)).isTrue();
    }

    @Test
    void aFailureDecidesNothingUntilAllHaveArrived() {
        Roll early = sum(failure("orders"), arrival("lines"));
        Roll complete = sum(early, arrival("customers"));

        assertThat(early.decided(Rule.ALL_SUCCEEDED)).isFalse();
        assertThat(complete.decided(Rule.ALL_SUCCEEDED)).isTrue();
        assertThat(complete.passes(Rule.ALL_SUCCEEDED)).isFalse();
        assertThat(complete.passes(Rule.ALL_DONE)).isTrue();
        assertThat(complete.verdict(Rule.ALL_SUCCEEDED, 5)).isEqualTo(new Verdict(5, Set.of(0)));
    }

    @Test
    void aFailureUnderAnUnknownNameStandsForOneUpstream() {
        Roll roll = sum(failure("some view"), failure("some view"), arrival("lines"));

        assertThat(roll.complete()).isFalse();
        assertThat(sum(roll, arrival("customers")).complete()).isTrue();
    }

    @Test
    void aFailureThatWasSentAgainDoesNotCountBesideItsSuccess() {
        Roll again = seat(Map.of(RunAttributes.STEP_NAME, "orders", RunAttributes.RESENT_AT, "200"));

        assertThat(sum(failure("some view"), again, arrival("lines")).complete())
                .isFalse();
    }

    @Test
    void aSecondAttemptWaitsOnlyForThoseThatFailed() {
        Verdict earlier = new Verdict(150, Set.of(0, 2));
        Roll again = seat(Map.of(RunAttributes.STEP_NAME, "orders", RunAttributes.RESENT_AT, "200"));

        assertThat(earlier.admits(again)).isTrue();
        assertThat(earlier.admits(arrival("orders"))).isFalse();
        assertThat(again.resuming(earlier).missing()).containsExactly(2);
    }

    @Test
    void aLateFailureOverturnsASuccess() {
        Verdict success = new Verdict(150, Set.of());

        assertThat(success.isOverturnedBy(failure("orders"))).isTrue();
        assertThat(success.isOverturnedBy(arrival("orders"))).isFalse();
    }

    @Test
    void runsDoNotShareARoll() {
        Roll other = MEMBERS.seat(Map.of(RunAttributes.RUN_ID, "other", RunAttributes.STEP_NAME, "orders"), 100);

        assertThat(arrival("orders").key()).isEqualTo(arrival("lines").key()).isNotEqualTo(other.key());
    }

    @Test
    void namesThatMatchNoUpstreamOrSeveralAreRefused() {
        assertThatThrownBy(() -> arrival("archive.orders")).hasMessageContaining("exactly one of the upstreams");
        assertThatThrownBy(() -> Members.parse("a.t, b.t")
                        .seat(Map.of(RunAttributes.RUN_ID, "run", RunAttributes.STEP_NAME, "t"), 0))
                .hasMessageContaining("exactly one of the upstreams");
        assertThatThrownBy(() -> Members.parse("a, \"A\"")).hasMessageContaining("not a list of different names");
    }

    private static Roll sum(Roll... rolls) {
        return Roll.sum(List.of(rolls));
    }

    private static Roll arrival(String name) {
        return seat(Map.of(RunAttributes.STEP_NAME, name));
    }

    private static Roll failure(String name) {
        return seat(Map.of(RunAttributes.STEP_NAME, name, RunAttributes.ERROR, "It failed."));
    }

    private static Roll seat(Map<String, String> attributes) {
        Map<String, String> all = new HashMap<>(attributes);
        all.put(RunAttributes.RUN_ID, "run");
        return MEMBERS.seat(all, 100);
    }
}
