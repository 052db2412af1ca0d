package io.incremental.nifi.bulk;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.incremental.nifi.dialect.Dialect;
import io.incremental.nifi.dialect.Dialects;
import io.incremental.nifi.duckdb.DuckDb;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.postgresql.Postgresql;
import io.incremental.nifi.snowflake.Snowflake;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Kind;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class ColumnNamesTest {
    private static List<String> match(Dialect dialect, String... names) {
        Columns table = new Columns(dialect.syntax(), List.of(new Column("OrderId", "", Kind.TEXT)));
        return ColumnNames.match(List.of(names), table, BulkPath.of(dialect), "The file");
    }

    @Test
    void aNameFindsItsColumnWhateverItsCaseAndPadding() {
        Dialects.all()
                .forEach(dialect ->
                        assertThat(match(dialect, "\uFEFF ORDERID\u00a0")).containsExactly("OrderId"));
    }

    @Test
    void aNewNameIsFoldedUnlessItNeedsQuotes() {
        assertThat(match(new Postgresql(), "UnitPrice", "Ship To")).containsExactly("unitprice", "Ship To");
        assertThat(match(new DuckDb(), "UnitPrice", "Ship To")).containsExactly("UnitPrice", "Ship To");
        assertThat(match(new Snowflake(), "UnitPrice", "Ship To")).containsExactly("UNITPRICE", "Ship To");
    }

    @Test
    void twoNamesForOneColumnAreRefused() {
        assertThatThrownBy(() -> match(new DuckDb(), "id", " ID"))
                .isInstanceOf(Failure.class)
                .hasMessageContaining("would be one column");
    }

    @Test
    void postgresqlAloneRefusesANameOfMoreThan63Bytes() {
        String name = "é".repeat(32);
        assertThat(match(new DuckDb(), name)).containsExactly(name);
        assertThat(match(new Postgresql(), "a".repeat(63))).containsExactly("a".repeat(63));
        assertThatThrownBy(() -> match(new Postgresql(), name)).hasMessageContaining("limit of 63 bytes");
    }

    @Test
    void aWarehouseWithoutABulkPathIsRefusedByName() {
        Dialect bare = (Dialect) Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {Dialect.class},
                (proxy, method, arguments) -> method.getName().equals("product") ? "H2" : Optional.empty());
        assertThatThrownBy(() -> BulkPath.of(bare))
                .isInstanceOf(Failure.class)
                .hasMessageContaining("cannot load rows from outside into H2");
    }
}
