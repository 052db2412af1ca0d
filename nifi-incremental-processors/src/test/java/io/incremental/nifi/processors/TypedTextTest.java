package io.incremental.nifi.processors;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TypedTextTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            FROM #{S}.t WHERE d > '#{D}' | FROM raw.t WHERE d > '2024-01-01 10:00' | FROM #{S}.t WHERE d > '#{D}'
            WHERE r IN (#{R}) LIMIT #{N} | WHERE r IN ('a', 'b') LIMIT 5 | WHERE r IN (#{R}) LIMIT #{N}
            FROM #{S}.t WHERE #{F} | FROM raw.t WHERE a > 1 | FROM #{S}.t WHERE a > 1
            SELECT #{ALL} | SELECT a FROM t | SELECT a FROM t
            SELECT #{N} AS a | SELECT 1 AS b | SELECT 1 AS b
            SELECT 1 | SELECT 2 | SELECT 2
            """)
    void aValueIsLeftOutAndSqlIsKept(String typed, String filled, String definition) {
        assertThat(TypedText.withoutValues(typed, filled)).isEqualTo(definition);
    }
}
