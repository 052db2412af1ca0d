package io.incremental.nifi.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DurationsTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "5 min | PT5M",
                "1.5 Hours | PT1H30M",
                "1d 12h | PT36H",
                "1 day, 2 secs | PT24H2S",
                "PT5M | PT5M",
                "P1DT1H | PT25H",
                "2\u00a0weeks | PT336H",
                "0.5ms | PT0.001S"
            })
    void readsLengthsAsPeopleTypeThem(String typed, Duration expected) {
        assertThat(Durations.parse(typed)).contains(expected);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "5", "-5 min", "1,5 hours", "1 month", "P1M", "5 min ago", "101000 days"})
    void guessesNothing(String typed) {
        assertThat(Durations.parse(typed)).isEmpty();
    }

    @Test
    void aSettingNeedsAtLeastASecond() {
        assertThatThrownBy(() -> Durations.require("999 ms")).hasMessageContaining("between a second and 100 years");
    }
}
