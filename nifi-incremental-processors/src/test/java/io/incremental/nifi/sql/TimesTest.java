package io.incremental.nifi.sql;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TimesTest {
    @Test
    void timesAreWrittenWithAllTheirDigitsAndTheirEra() {
        assertThat(Times.text(Instant.parse("2024-01-05T10:00:00.000000100Z")))
                .isEqualTo("2024-01-05 10:00:00.0000001+00:00");
        assertThat(Times.text(LocalDateTime.of(-43, 3, 15, 12, 0))).isEqualTo("0044-03-15 12:00:00 BC");
        assertThat(Times.text(LocalDate.of(12_345, 1, 2))).isEqualTo("12345-01-02");
    }

    @Test
    void onlyDigitsOtherThanZeroMakeATimeFiner() {
        assertThat(Times.finerThan("10:00:00.123456000+01:00", 6)).isFalse();
        assertThat(Times.finerThan("10:00:00.123456001", 6)).isTrue();
        assertThat(Times.toMicroseconds("10:00:00.123456999+00:00")).isEqualTo("10:00:00.123456+00:00");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            2024.1.5                | 2024-01-04T23:00:00Z
            2024-01-05 +02          | 2024-01-04T22:00:00Z
            2024-01-05t9:30z        | 2024-01-05T09:30:00Z
            2024-01-05   9:30   utc | 2024-01-05T09:30:00Z
            2024-03-31 02:30        | 2024-03-31T01:00:00Z
            2024-10-27 02:30        | 2024-10-27T00:30:00Z
            2024-02-30              |
            05/01/2024              |
            12024-01-05             |
            """)
    void aTypedBoundIsReadInItsZone(String typed, Instant expected) {
        assertThat(Bounds.instant(typed, "Europe/Paris").orElse(null)).isEqualTo(expected);
    }
}
