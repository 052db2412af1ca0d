package io.incremental.nifi.load;

import static io.incremental.nifi.load.Samples.DUCKDB;
import static io.incremental.nifi.load.Samples.POSTGRESQL;
import static io.incremental.nifi.load.Samples.SNOWFLAKE;
import static io.incremental.nifi.load.Samples.column;
import static org.assertj.core.api.Assertions.assertThat;

import io.incremental.nifi.dialect.Dialect;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each row gives the table's type, the source's, and the type that holds both, if the column can change to it. */
class WideningTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            INTEGER       | SMALLINT                 | INTEGER
            INTEGER       | BIGINT                   | BIGINT
            INTEGER       | UINTEGER                 | BIGINT
            UBIGINT       | TINYINT                  | HUGEINT
            HUGEINT       | UHUGEINT                 |
            INTEGER       | DECIMAL(9,0)             | INTEGER
            INTEGER       | DECIMAL(10,0)            | DECIMAL(10,0)
            DECIMAL(10,2) | DECIMAL(6,4)             | DECIMAL(12,4)
            DECIMAL(38,0) | DECIMAL(5,1)             |
            BIGINT        | DOUBLE                   |
            FLOAT         | DOUBLE                   | DOUBLE
            DOUBLE        | DECIMAL(15,3)            | DOUBLE
            DOUBLE        | BIGINT                   |
            DATE          | TIMESTAMP                | TIMESTAMP
            TIMESTAMP     | DATE                     | TIMESTAMP
            TIMESTAMP     | TIMESTAMP_MS             | TIMESTAMP
            TIMESTAMP     | TIMESTAMP_NS             | TIMESTAMP_NS
            TIMESTAMP     | TIMESTAMP WITH TIME ZONE |
            VARCHAR       | DOUBLE                   | VARCHAR
            "NULL"        | DATE                     | DATE
            DATE          | "NULL"                   | DATE
            ENUM('a')     | ENUM('a', 'b')           | VARCHAR
            BOOLEAN       | UUID                     |
            """)
    void onDuckDb(String held, String incoming, String wider) {
        check(DUCKDB, held, incoming, wider);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            smallint                    | bigint                   | bigint
            bigint                      | numeric(5,2)             | numeric(21,2)
            numeric(38,0)               | numeric(38,10)           | numeric(48,10)
            numeric(10,2)               | numeric                  | numeric
            numeric                     | numeric(50,20)           | numeric
            real                        | integer                  | double precision
            character varying(10)       | character varying(5)     | character varying(10)
            character varying(10)       | text                     | text
            character(10)               | character varying(5)     | character varying(10)
            character varying(5)        | character(10)            | character varying(10)
            timestamp(3) with time zone | timestamp with time zone | timestamp with time zone
            bit varying(3)              | bit varying(5)           | bit varying(5)
            bit(5)                      | bit(3)                   |
            """)
    void onPostgresql(String held, String incoming, String wider) {
        check(POSTGRESQL, held, incoming, wider);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            NUMBER(10,2)     | NUMBER(12,2)     | NUMBER(12,2)
            NUMBER(10,2)     | NUMBER(38,0)     | NUMBER(38,2)
            NUMBER(10,2)     | NUMBER(10,4)     |
            FLOAT            | NUMBER(15,0)     | FLOAT
            VARCHAR(5)       | VARCHAR(10)      | VARCHAR(10)
            VARCHAR(100)     | FLOAT            |
            TIMESTAMP_NTZ    | TIMESTAMP_NTZ(9) | TIMESTAMP_NTZ
            TIMESTAMP_NTZ(3) | TIMESTAMP_NTZ(9) |
            DATE             | TIMESTAMP_NTZ(9) |
            BINARY(4)        | BINARY(8)        |
            """)
    void onSnowflake(String held, String incoming, String wider) {
        check(SNOWFLAKE, held, incoming, wider);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            integer       | bigint                   | false
            numeric(5,2)  | numeric(20,2)            | false
            numeric(20,2) | numeric(5,3)             | true
            bigint        | numeric                  | true
            bigint        | double precision         | true
            date          | timestamp with time zone | true
            integer       | text                     | false
            """)
    void aCastRoundsOnlyWhereItDropsAFraction(String held, String incoming, boolean rounds) {
        assertThat(Widening.mayRound(column(POSTGRESQL, "c", held), column(POSTGRESQL, "c", incoming)))
                .isEqualTo(rounds);
    }

    private static void check(Dialect dialect, String held, String incoming, String wider) {
        assertThat(new Widening(dialect).toHold(column(dialect, "c", held), column(dialect, "c", incoming)))
                .isEqualTo(Optional.ofNullable(wider));
    }
}
