package io.incremental.nifi.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.incremental.nifi.duckdb.DuckDb;
import io.incremental.nifi.error.ErrorCode;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.postgresql.Postgresql;
import io.incremental.nifi.snowflake.Snowflake;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class NamesTest {
    private static final Syntax UPPER = Snowflake.SYNTAX;
    private static final Syntax LOWER = Postgresql.SYNTAX;
    private static final Syntax ANY_CASE = DuckDb.SYNTAX;

    @Test
    void anUnquotedNameFoldsAndAQuotedOneIsExact() {
        ObjectName name = ObjectName.parse(" Work . \"Order.\"\"Lines\"\"\" ");

        assertThat(name.parts()).map(part -> part.fold(UPPER)).containsExactly("WORK", "Order.\"Lines\"");
        assertThat(name.parts()).map(part -> part.fold(LOWER)).containsExactly("work", "Order.\"Lines\"");
        assertThat(name.parts()).map(part -> part.fold(ANY_CASE)).containsExactly("Work", "Order.\"Lines\"");
    }

    @Test
    void postgresqlFoldsOnlyAsciiLetters() {
        assertThat(LOWER.fold("ÄRGER")).isEqualTo("Ärger");
        assertThat(UPPER.fold("ärger")).isEqualTo("ÄRGER");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "a..b", "a.b.c.d", "a b", "1a", "a;DROP TABLE b", "\"a", "a\"b\"", "\"\""})
    void whatIsNoNameIsRefused(String typed) {
        assertThatThrownBy(() -> ObjectName.parse(typed))
                .isInstanceOfSatisfying(
                        Failure.class, failure -> assertThat(failure.code()).isEqualTo(ErrorCode.INVALID_SETTING));
    }

    @Test
    void aListTakesCommasSemicolonsAndLinesButNotInsideQuotes() {
        assertThat(Identifier.parseList(" a,b;\r\n\"c,d\" ,, "))
                .map(Identifier::text)
                .containsExactly("a", "b", "c,d");
    }

    @Test
    void textStaysTextInALiteral() {
        assertThat(ANY_CASE.literal("it's a\\")).isEqualTo("'it''s a\\'");
        assertThat(LOWER.literal("it's a\\")).isEqualTo("E'it''s a\\\\'");
        assertThat(UPPER.literal("it's a\\")).isEqualTo("'it''s a\\\\'");
    }

    @Test
    void twoSpellingsOfOneObjectAreEqual() {
        Relation typed = new Relation(List.of("src"), List.of("public", "src"));

        assertThat(typed).isEqualTo(new Relation(List.of("public", "src"))).hasToString("\"src\"");
        assertThat(typed).isNotEqualTo(new Relation(List.of("archive", "src")));
    }

    @Test
    void longNamesGetDifferentBookkeepingTablesWithinTheLimit() {
        String stem = "é".repeat(30);
        Relation one = new Relation(List.of("work", stem + "a")).derived(LOWER, "LOADS");
        Relation other = new Relation(List.of("work", stem + "b")).derived(LOWER, "LOADS");

        assertThat(one).isNotEqualTo(other);
        assertThat(one.name()).matches("é{23}_[0-9a-f]{8}__loads");
        assertThat(new Relation(List.of("work", "t")).derived(LOWER, "LOADS")).hasToString("\"work\".\"t__loads\"");
    }

    @Test
    void aNameIsFoundInSqlOnlyAsAWhole() {
        Relation orders = new Relation(List.of("work", "orders"));

        assertThat(orders.isNamedIn("DELETE FROM \"WORK\".ORDERS")).isTrue();
        assertThat(orders.isNamedIn("TRUNCATE orders")).isTrue();
        assertThat(orders.isNamedIn("TRUNCATE archive.orders, orders_2")).isFalse();
    }

    @Test
    void aColumnIsFoundInAnotherCaseOnlyIfThatIsUnambiguous() {
        Columns columns = new Columns(
                LOWER,
                Stream.of("Id", "Val", "VAL")
                        .map(name -> new Column(name, "text", Kind.TEXT))
                        .toList());

        assertThat(columns.find(Identifier.parse("ID")).map(Column::name)).contains("Id");
        assertThat(columns.find(Identifier.parse("\"ID\""))).isEmpty();
        assertThat(columns.find(Identifier.parse("val"))).isEmpty();
        assertThat(columns.find(Identifier.parse("\"VAL\"")).map(Column::name)).contains("VAL");
    }
}
