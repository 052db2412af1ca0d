package io.incremental.nifi.template;

import static io.incremental.nifi.error.ErrorCode.INVALID_PARAMETER;
import static io.incremental.nifi.error.ErrorCode.INVALID_TEMPLATE;
import static io.incremental.nifi.template.Samples.assertFails;
import static io.incremental.nifi.template.Samples.sql;
import static io.incremental.nifi.template.Samples.variables;
import static io.incremental.nifi.testing.Syntaxes.DUCKDB;
import static io.incremental.nifi.testing.Syntaxes.SNOWFLAKE;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class VariablesTest {
    private static final Variables NONE = new Variables(Map.of(), Map.of(), "j", "r", "Run", null);

    @Test
    void rendersTheRunAndNames() {
        assertThat(sql("INSERT INTO $this(a) SELECT $run.id, $run.job, $run.phase, $run.sequence, ${source}.a", ""))
                .isEqualTo("INSERT INTO \"T\"(a) SELECT 'r1', 'job''s', 'Run', 7, \"S\".\"V\".a");
        assertThat(UserTemplate.parse("SQL", "SELECT $run.sequence#if($run.sequence || $this) no#end")
                        .renderQuery(DUCKDB, NONE))
                .isEqualTo("SELECT NULL");
    }

    @Test
    void namesWhatIsAbsent() {
        assertFails(
                () -> UserTemplate.parse("SQL", "\nFROM $source").render(DUCKDB, NONE),
                INVALID_TEMPLATE,
                "line 2",
                "$source has no value");
        for (String template : List.of(
                "$parameters.y",
                "$!parameters.y",
                "$parameters.y.number",
                "'$parameters.y'",
                "#if($parameters.y == 'A')#end",
                "#foreach($i in $parameters.y.list)#end")) {
            assertFails(() -> sql("SELECT\n" + template, ""), INVALID_PARAMETER, "line 2", "'y'", "It has 'x'");
        }
    }

    @Test
    void refusesParametersThatDifferOnlyInCase() {
        Variables both = new Variables(Map.of("ab", "1", "AB", "2"), Map.of(), "j", "r", "Run", null);
        assertFails(() -> UserTemplate.parse("SQL", "$parameters.Ab").render(DUCKDB, both), INVALID_PARAMETER, "case");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            $parameters.x                                | yes   | true
            $parameters.x                                | FaLse | false
            $parameters.x                                | ``    | false
            $parameters.y                                | yes   | false
            !$parameters.y                               | yes   | true
            $parameters.y && $parameters.y == 'A'        | yes   | false
            $parameters.has('X')                         | ``    | true
            $parameters.has('y')                         | ``    | false
            $parameters.x == 'A'                         | A     | true
            'A' eq $parameters.x                         | a     | false
            $parameters.x != 'A'                         | a     | true
            $parameters.x == '1'                         | 01    | false
            $parameters.x == 1                           | 01    | true
            $parameters.x == 1                           | a     | false
            $parameters.x == true                        | TRUE  | true
            $parameters.x == 'a#b$c'                     | a#b$c | true
            "<$parameters.x>" == "<it's>"                | it's  | true
            $parameters.x == $run.phase                  | Run   | true
            $parameters.x > 9                            | 10    | true
            $parameters.x % 2                            | 3     | true
            $parameters.x % 2                            | 4     | false
            $parameters.x.number + 1 == 3                | 2     | true
            $parameters.get('y', 'false')                | a     | false
            $parameters.x.toUpperCase() == 'A'           | a     | true
            $parameters.x.trim().startsWith('a')         | ` ab` | true
            $parameters.x.list.contains('A')             | a, b  | true
            $parameters.x.list.contains('A')             | AB    | false
            $parameters.x.list                           | ()    | false
            $parameters.x.list.size() == 2               | a,b   | true
            $parameters.x.list[1] == 'b'                 | a,b   | true
            """)
    void decides(String condition, String value, String expected) {
        assertThat(sql("#if(" + condition + ") true #else false #end", value)).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            number     | ` +1.50 `           | 1.50
            number     | 1e3                 | 1000
            number     | -2                  | (-2)
            identifier | Sales . "Or.d""ers" | "SALES"."Or.d""ers"
            identifier | größe$1             | "GRÖSSE$1"
            list       | ('A','B')           | 'A', 'B'
            list       | A , B,              | 'A', 'B'
            list       | ["A", "B\\"\\u0043"] | 'A', 'B"C'
            list       | 'a,b', O'Neil, ''   | 'a,b', 'O''Neil', ''
            list       | []                  | NULL
            list       | ``                  | NULL
            """)
    void rendersTypedForms(String form, String value, String expected) {
        assertThat(sql(SNOWFLAKE, "$parameters.x." + form, value)).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            number     | 1 OR 1=1
            number     | 1,000
            number     | NaN
            number     | 1e999999999
            number     | ``
            identifier | a b
            identifier | a.
            identifier | "a
            identifier | a;b
            identifier | ``
            list       | ('A','B'
            list       | 'A' 'B'
            list       | 'A
            """)
    void refusesAValueOfAnotherForm(String form, String value) {
        assertFails(() -> sql("$parameters.x." + form, value), INVALID_PARAMETER, "$parameters.x is", "Give a value");
    }

    @Test
    void loopsOverAList() {
        assertThat(sql("#foreach($s in $parameters.x.list)$s AS $s.identifier#if($foreach.hasNext), #end#end", "a\nb"))
                .isEqualTo("'a' AS \"a\", 'b' AS \"b\"");
    }

    @Test
    void buildsNamesAndChoosesAmongTheAuthorsSql() {
        assertThat(sql("FROM \"STG_$parameters.x\", t_${parameters.x.number}", "1"))
                .isEqualTo("FROM \"STG_1\", t_1");
        assertThat(sql("#set($order = {'new': 'at DESC'})ORDER BY $order[$parameters.x]", "new"))
                .isEqualTo("ORDER BY at DESC");
    }

    @Test
    void rendersFromManyThreads() {
        UserTemplate template = UserTemplate.parse("SQL", "#macro(m $v)$v#end SELECT #m($parameters.x)");
        assertThat(IntStream.range(0, 500)
                        .parallel()
                        .filter(n ->
                                template.renderQuery(DUCKDB, variables("" + n)).equals("SELECT '" + n + "'")))
                .hasSize(500);
    }
}
