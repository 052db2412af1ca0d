package io.incremental.nifi.bulk;

import static org.assertj.core.api.Assertions.assertThat;

import io.incremental.nifi.dialect.Dialect;
import io.incremental.nifi.dialect.Dialects;
import io.incremental.nifi.dialect.Types;
import io.incremental.nifi.duckdb.DuckDb;
import io.incremental.nifi.postgresql.Postgresql;
import io.incremental.nifi.snowflake.Snowflake;
import io.incremental.nifi.sql.Family;
import io.incremental.nifi.sql.Kind;
import io.incremental.nifi.sql.ValueType;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TypeChoiceTest {
    private static final Types POSTGRESQL = new Postgresql().types();
    private static final Types DUCKDB = new DuckDb().types();
    private static final Types SNOWFLAKE = new Snowflake().types();

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            UINTEGER       | bigint                      | BIGINT                   | NUMBER(38,0)
            UBIGINT        | numeric(20,0)               | DECIMAL(20,0)            | NUMBER(20,0)
            HUGEINT        | numeric(39,0)               | DECIMAL(38,0)            | NUMBER(38,0)
            NUMERIC        | numeric                     | DECIMAL(38,18)           | NUMBER(38,18)
            NUMERIC(50,30) | numeric(50,30)              | DECIMAL(38,18)           | NUMBER(38,18)
            NUMERIC(5,-2)  | numeric(7,0)                | DECIMAL(7,0)             | NUMBER(7,0)
            FLOAT          | real                        | FLOAT                    | FLOAT
            DOUBLE         | double precision            | DOUBLE                   | FLOAT
            VARCHAR(20)    | character varying(20)       | VARCHAR                  | VARCHAR(20)
            VARCHAR        | text                        | VARCHAR                  | VARCHAR(16777216)
            BLOB           | bytea                       | BLOB                     | BINARY(8388608)
            TIMESTAMP_NS   | timestamp without time zone | TIMESTAMP                | TIMESTAMP_NTZ(9)
            TIMESTAMPTZ_NS | timestamp with time zone    | TIMESTAMP WITH TIME ZONE | TIMESTAMP_TZ(9)
            JSON           | json                        | JSON                     | VARIANT
            UUID           | uuid                        | UUID                     | VARCHAR(36)
            """)
    void aTypeBecomesTheNearestOfEachWarehouse(String source, String postgresql, String duckDb, String snowflake) {
        ValueType type = DUCKDB.parse(source).orElseThrow();
        assertThat(Stream.of(POSTGRESQL, DUCKDB, SNOWFLAKE).map(types -> types.spelling(type)))
                .containsExactly(postgresql, duckDb, snowflake);
    }

    @Test
    void everyWarehouseReadsTheTypesThatItWrites() {
        Stream.concat(Dialects.all().stream().map(Dialect::types), Stream.of(new Types() {}))
                .forEach(types -> {
                    for (Family family : Family.values()) {
                        String spelling = types.spelling(ValueType.of(family));
                        assertThat(types.parse(spelling).map(types::spelling)).contains(spelling);
                    }
                });
    }

    @Test
    void aTypeOfNoFamilyIsOpaqueOnlyWhereItCannotBeCompared() {
        assertThat(Stream.of("jsonb", "integer[]", "character varying(5)[]", "blob")
                        .map(POSTGRESQL::kindOf))
                .containsOnly(Kind.OPAQUE);
        assertThat(POSTGRESQL.kindOf("timestamp(3) with time zone")).isEqualTo(Kind.TIMESTAMP_TZ);
        assertThat(Stream.of("JSON", "DECIMAL(9,2)[]", "STRUCT(a DECIMAL(9,2))").map(DUCKDB::kindOf))
                .containsOnly(Kind.ORDERED);
        assertThat(SNOWFLAKE.kindOf("GEOGRAPHY")).isEqualTo(Kind.OPAQUE);
    }

    @Test
    void aFilesDecimalsGetRoomToGrow() {
        assertThat(POSTGRESQL.spelling(POSTGRESQL.withRoomFor(3, 2))).isEqualTo("numeric");
        assertThat(DUCKDB.spelling(DUCKDB.withRoomFor(3, 2))).isEqualTo("DECIMAL(18,2)");
        assertThat(SNOWFLAKE.spelling(SNOWFLAKE.withRoomFor(3, 2))).isEqualTo("NUMBER(38,9)");
        assertThat(SNOWFLAKE.spelling(SNOWFLAKE.withRoomFor(33, 2))).isEqualTo("NUMBER(38,5)");
    }
}
