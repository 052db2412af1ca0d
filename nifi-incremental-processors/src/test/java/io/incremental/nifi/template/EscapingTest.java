package io.incremental.nifi.template;

import static io.incremental.nifi.error.ErrorCode.INVALID_PARAMETER;
import static io.incremental.nifi.error.ErrorCode.INVALID_TEMPLATE;
import static io.incremental.nifi.template.Samples.assertFails;
import static io.incremental.nifi.template.Samples.sql;
import static io.incremental.nifi.template.Samples.stages;
import static io.incremental.nifi.template.Samples.variables;
import static io.incremental.nifi.testing.Syntaxes.DUCKDB;
import static io.incremental.nifi.testing.Syntaxes.POSTGRESQL;
import static io.incremental.nifi.testing.Syntaxes.SNOWFLAKE;
import static org.assertj.core.api.Assertions.assertThat;

import io.incremental.nifi.sql.Syntax;
import io.incremental.nifi.testing.PostgresServer;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** A parameter stays text wherever it stands. */
class EscapingTest {
    private static final List<String> PIECES = List.of(
            "'",
            "''",
            "\"",
            "\\",
            "\\'",
            ";",
            "--",
            "/*",
            "*/",
            "*",
            "/",
            "\n",
            "\r",
            "$$",
            "$x",
            "${parameters.x}",
            "#stage('x')",
            "##",
            "#end",
            "?",
            "{fn x}",
            "é😀",
            " ",
            "a",
            "\uFDD00\uFDD1",
            "\uFDD2",
            "'; DROP TABLE t; --",
            "' OR '1'='1",
            "\\n",
            "%");
    private static Connection connection;

    @BeforeAll
    static void connect() throws SQLException {
        connection = DriverManager.getConnection("jdbc:duckdb:");
    }

    @AfterAll
    static void close() throws SQLException {
        connection.close();
    }

    private static List<String> values() {
        List<String> values = new ArrayList<>(PIECES);
        Random random = new Random(1);
        for (int count = 0; count < 60; count++) {
            values.add(String.join(
                    "", random.ints(4, 0, PIECES.size()).mapToObj(PIECES::get).toList()));
        }
        return values;
    }

    /** The label, then the value, of a query's only cell. */
    private static List<String> cell(String query) throws SQLException {
        return cell(connection, query);
    }

    private static List<String> cell(Connection database, String query) throws SQLException {
        try (Statement statement = database.createStatement();
                ResultSet rows = statement.executeQuery(query)) {
            assertThat(rows.getMetaData().getColumnCount()).isOne();
            assertThat(rows.next()).isTrue();
            return List.of(rows.getMetaData().getColumnLabel(1), rows.getString(1));
        }
    }

    static List<String> templates() {
        return List.of(
                "SELECT $parameters.x",
                "SELECT ${parameters.X}",
                "SELECT $!parameters.x",
                "SELECT '$parameters.x'",
                "SELECT E'$parameters.x'",
                "SELECT $parameters['x']",
                "SELECT $parameters.get('x', 'no')",
                "SELECT $parameters.get('y', $parameters.x)",
                "SELECT $parameters.get('y', \"$parameters.x\")",
                "SELECT '$parameters.get('x')'",
                "SELECT $parameters.x::text||''",
                "#set($a = \"\\$parameters.x\")SELECT substr('$a', 2)",
                "#set($a = $parameters.x)SELECT $a",
                "#set($a = \"$parameters.x\")SELECT $a",
                "#set($a = \"'$parameters.x'\")SELECT $a",
                "#set($a = 'SELECT ' + $parameters.x)$a",
                "#set($a = $parameters.x + '')SELECT '$a'",
                "#set($q = \"'\")SELECT $q$parameters.x$q",
                "#macro(m $v)SELECT $v#end#m($parameters.x)",
                "#foreach($v in [$parameters.x])SELECT $v#end",
                "#set($m = {'k': $parameters.x})SELECT $m.k",
                "SELECT ${parameters.y|$parameters.x}",
                "SELECT /* it's $parameters.x */ $parameters.x -- $parameters.x",
                "SELECT /* /* */ *${parameters.x}/ */ '$parameters.x'",
                "SELECT -- it's $parameters.x\n$parameters.x",
                "SELECT substr($$'$$ || '\\' || $parameters.x, 3)",
                "SELECT substr('\\$parameters.x', 2)",
                "SELECT substr(E'\\'\\\\$parameters.x', 3)");
    }

    @ParameterizedTest
    @MethodSource("templates")
    void valueComesBackUnchanged(String template) throws SQLException {
        for (String value : values()) {
            assertThat(cell(sql(template, value)).getLast()).isEqualTo(value);
        }
        assertThat(cell(sql(template, "")).getLast()).isEmpty();
    }

    @Test
    void valueComesBackUnchangedFromPostgres() throws SQLException {
        try (Connection postgres =
                        DriverManager.getConnection(PostgresServer.shared().newDatabase());
                Statement statement = postgres.createStatement()) {
            assertUnchanged(postgres, templates());
            statement.execute("SET standard_conforming_strings = off");
            assertUnchanged(
                    postgres,
                    templates().stream()
                            .filter(template -> !template.contains("\\"))
                            .toList());
        }
    }

    private static void assertUnchanged(Connection postgres, List<String> templates) throws SQLException {
        for (String template : templates) {
            for (String value : values()) {
                assertThat(cell(postgres, sql(POSTGRESQL, template, value)).getLast())
                        .as(template)
                        .isEqualTo(value);
            }
        }
    }

    @Test
    void valueComesBackAsANameOrAListItem() throws SQLException {
        for (String value : values()) {
            assertThat(cell(sql("SELECT 1 AS \"a${parameters.x}z\"", value)).getFirst())
                    .isEqualTo("a" + value + "z");
            assertThat(cell(sql("SELECT 1 AS $parameters.x.identifier", Syntax.quote(value)))
                            .getFirst())
                    .isEqualTo(value);
            assertThat(cell(sql("SELECT concat($parameters.x.list)", "(a, " + DUCKDB.literal(value) + ")"))
                            .getLast())
                    .isEqualTo("a" + value);
        }
    }

    @Test
    void negativeNumberStartsNoComment() throws SQLException {
        for (String template : List.of(
                "SELECT 5-$parameters.x.number",
                "#set($n = $parameters.x * 1)SELECT 5-$n",
                "#set($n = '5-' + $parameters.x.number)SELECT $n",
                "#foreach($n in [$parameters.x..$parameters.x])SELECT 5-$n#end")) {
            assertThat(cell(sql(template, "-3")).getLast()).isEqualTo("8");
        }
    }

    @Test
    void escapesBackslashesForEachWarehouse() {
        String template = "SELECT $parameters.x, '%${parameters.x}%'";
        assertThat(sql(SNOWFLAKE, template, "\\'")).isEqualTo("SELECT '\\\\''', '%\\\\''%'");
        assertThat(sql(POSTGRESQL, template, "\\'")).isEqualTo("SELECT E'\\\\''', E'%\\\\''%'");
        assertThat(sql(POSTGRESQL, "LIKE'\\d$parameters.x'", "\\")).isEqualTo("LIKE E'\\\\d\\\\'");
        assertThat(sql(SNOWFLAKE, "SELECT 'it\\'s', $parameters.x // $parameters.x", "a\nb"))
                .isEqualTo("SELECT 'it\\'s', 'a\nb' // a_b");
    }

    @Test
    void escapesANameInsideAString() {
        Variables variables = new Variables(Map.of(), Map.of("source", "\"it's\""), "j", "r", "Run", null);
        assertThat(UserTemplate.parse("SQL", "SELECT f('$source') FROM $source").renderQuery(SNOWFLAKE, variables))
                .isEqualTo("SELECT f('\"it''s\"') FROM \"it's\"");
        assertThat(sql(POSTGRESQL, "DO $$ BEGIN DELETE FROM $this; END $$", "")).contains("FROM \"T\"; END");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            SELECT $$ $parameters.x $$                     | dollar quotes
            SELECT $b$ '$parameters.x' $b$                 | dollar quotes
            SELECT $$$parameters.x$$                       | dollar quotes
            SELECT * FROM STG_$parameters.x                | touches
            SELECT * FROM STG_$parameters.x.identifier     | touches
            SELECT * FROM ${source}_old                    | touches
            SELECT E$parameters.x                          | touches
            SELECT $parameters.x$parameters.x              | touches
            SELECT U&$parameters.x                         | touches
            SELECT U&'$parameters.x'                       | U& quotes
            SELECT E'\\$parameters.x'                      | backslash
            SELECT E'a' $parameters.x                      | follows a string
            SELECT E'a' '$parameters.x'                    | follows a string
            SELECT E'a' '\\' $parameters.x                 | continues another
            SELECT '$parameters.x.list'                    | own quotes
            SELECT "$this"                                 | quoted already
            DO $parameters.x                               | runs as code
            DO E'BEGIN PERFORM $parameters.x; END'         | runs as code
            EXECUTE IMMEDIATE 'SELECT $parameters.x'       | runs as code
            CREATE FUNCTION f() AS 'SELECT $parameters.x'  | runs as code
            """)
    void refusesAPlaceThatCannotBeMadeSafe(String template, String cause) {
        assertFails(() -> stages(POSTGRESQL, template, "a"), INVALID_TEMPLATE, cause);
    }

    @Test
    void refusesNul() {
        for (String template : List.of("$parameters.x", "'$parameters.x'", "\"$parameters.x\"", "$parameters.x.list")) {
            assertFails(() -> sql("SELECT\n" + template, "a\0b"), INVALID_PARAMETER, "line 2", "NUL");
        }
        assertFails(() -> sql("SELECT $parameters.x.list", "[\"\\u0000\"]"), INVALID_PARAMETER, "NUL");
    }
}
