package io.incremental.nifi.sqlserver;

import static org.assertj.core.api.Assertions.assertThat;

import io.incremental.nifi.postgresql.Postgresql;
import io.incremental.nifi.snowflake.Snowflake;
import io.incremental.nifi.source.SourceColumn;
import io.incremental.nifi.source.SourceDatabase;
import io.incremental.nifi.source.Vendor;
import io.incremental.nifi.sql.Family;
import java.lang.reflect.Proxy;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Types;
import org.junit.jupiter.api.Test;

/** The SQL that a SQL Server source gets. It follows Microsoft's documentation, and no server has run it. */
class SqlServerVendorTest {
    private final Vendor vendor = new SqlServerVendor();

    private SourceColumn column(String typeName, int jdbcType, int scale) throws SQLException {
        ResultSetMetaData metadata = (ResultSetMetaData) Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {ResultSetMetaData.class},
                (proxy, method, arguments) -> switch (method.getName()) {
                    case "getColumnTypeName" -> typeName;
                    case "getColumnType" -> jdbcType;
                    case "getScale" -> scale;
                    default -> 0;
                });
        return new SourceColumn("c", "[c]", typeName, vendor.type(metadata, 1), true);
    }

    @Test
    void namesTakeBrackets() {
        assertThat(SourceDatabase.parseName("dbo.[Order.De]]tails]").parts().stream()
                        .map(part -> vendor.quote(part.text())))
                .containsExactly("[dbo]", "[Order.De]]tails]");
    }

    @Test
    void datetime2KeepsItsSeventhDigitOnSnowflakeAlone() throws SQLException {
        SourceColumn column = column("datetime2", Types.TIMESTAMP, 7);
        assertThat(vendor.select(column, "[c]")).isEqualTo("CONVERT(varchar(27), [c], 121)");
        assertThat(vendor.literal(column, "2024-01-02 10:00:00.1234567"))
                .isEqualTo("CAST('2024-01-02T10:00:00.1234567' AS datetime2)");
        assertThat(column.type().exceeds(new Snowflake().types().nearest(column.type())))
                .isFalse();
        assertThat(column.type().exceeds(new Postgresql().types().nearest(column.type())))
                .isTrue();
    }

    @Test
    void datetimeoffsetIsAnInstant() throws SQLException {
        SourceColumn column = column("datetimeoffset", -155, 7);
        assertThat(new Snowflake().types().spelling(column.type())).isEqualTo("TIMESTAMP_TZ(9)");
        assertThat(vendor.select(column, "[c]")).contains("SWITCHOFFSET([c], '+00:00')");
        assertThat(vendor.literal(column, "2024-01-02 10:00:00+00:00"))
                .isEqualTo("CAST('2024-01-02T10:00:00+00:00' AS datetimeoffset)");
    }

    @Test
    void rowversionIsANumberBoundedByOpenTransactions() throws SQLException {
        SourceColumn column = column("timestamp", Types.BINARY, 0);
        assertThat(column.family()).isEqualTo(Family.BIGINT);
        assertThat(vendor.select(column, "MAX([c])")).isEqualTo("CAST(MAX([c]) AS bigint)");
        assertThat(vendor.number(column, "2001")).isEqualTo("CAST(CAST(2001 AS bigint) AS binary(8))");
        assertThat(vendor.number(column, "-5")).isEqualTo("CAST(CAST(0 AS bigint) AS binary(8))");
        assertThat(vendor.settled(column)).contains("[c] < MIN_ACTIVE_ROWVERSION()");
    }

    @Test
    void otherTypes() throws SQLException {
        assertThat(column("uniqueidentifier", Types.CHAR, 0).family()).isEqualTo(Family.UUID);
        assertThat(column("bit", Types.BIT, 0).family()).isEqualTo(Family.BOOLEAN);
        assertThat(column("geography", Types.VARBINARY, 0).type()).isNull();
        assertThat(vendor.literal(column("nvarchar", Types.NVARCHAR, 0), "it's"))
                .isEqualTo("N'it''s'");
    }
}
