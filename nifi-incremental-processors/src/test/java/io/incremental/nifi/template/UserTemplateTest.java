package io.incremental.nifi.template;

import static io.incremental.nifi.error.ErrorCode.INVALID_TEMPLATE;
import static io.incremental.nifi.error.ErrorCode.LIMIT_EXCEEDED;
import static io.incremental.nifi.template.Samples.assertFails;
import static io.incremental.nifi.template.Samples.sql;
import static io.incremental.nifi.testing.Syntaxes.SNOWFLAKE;
import static org.assertj.core.api.Assertions.assertThat;

import io.incremental.nifi.dialect.Dialects;
import io.incremental.nifi.sql.Syntax;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class UserTemplateTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT METADATA$ACTION, metadata$isupdate, SYSTEM$STREAM_HAS_DATA('s'), a$b$c",
                "SELECT $1, t.$2:a FROM @s t",
                "SELECT $$ a; 'b ## c $$",
                "SELECT $body$ a $body$",
                "SELECT $body$BEGIN $in$x$in$ END$body$",
                "SELECT $$source text$$",
                "SELECT $source$ a $source$",
                "SELECT '$.a', '$[0]', '^a$', '$', '$5', '^(a$|b$)'",
                "SELECT a #> '{a}', a #>> '{a,b}', a #- '{a}', 1 # 2, #1",
                "SELECT '#hash', '#end', '#if', '#stop', '#else'",
                "SELECT '## a', \"## b\", '#* c *#', '#[[', 1",
                "SELECT 'a\n## b\n  \nc'",
                "SELECT '\\\\', '\\d\\$', '\\#'",
                "SELECT 1 -- costs $five ## #if #end\n, 2",
                "SELECT 1 /* #stage('x') ${y} */, 2",
                "SELECT 'a#b(c)', '#stage(1)'",
                "SELECT {'a': [1]}, 'é😀'\r\nFROM t"
            })
    void leavesOrdinarySqlAlone(String text) {
        for (Syntax syntax : Dialects.syntaxes()) {
            assertThat(sql(syntax, text, "")).isEqualTo(text);
        }
    }

    @Test
    void tellsVelocityFromSql() {
        assertThat(sql("## $note\nSELECT 1 ## it's $note\nFROM#* a *#t", "")).isEqualTo("SELECT 1 \nFROM t");
        assertThat(sql("SELECT #[[$var]]#, '#[[$ref]]#'", "")).isEqualTo("SELECT $var, '$ref'");
        assertThat(sql("#set($action = 'a')SELECT metadata$action, x_$action", ""))
                .isEqualTo("SELECT metadata$action, x_a");
        assertThat(sql("SELECT '#if($parameters.x)a#{else}b#end', '$$parameters.x'", "5"))
                .isEqualTo("SELECT 'a', '$5'");
        assertThat(sql(SNOWFLAKE, "#if(true)SELECT 'it\\'s ## a' #end ## note", ""))
                .isEqualTo("SELECT 'it\\'s ## a'");
        assertThat(sql("#foreach($i in [1..3])$i#if($i == 2)#break#end,#end", ""))
                .isEqualTo("1,2");
        assertThat(sql("#if(false)a#else(b)#end", "")).isEqualTo("(b)");
    }

    @Test
    void dropsDirectiveLinesAndJoinsNoWords() {
        assertThat(sql("SELECT a\n  #if(true)\n  , b\n  #else\n  , c\n  #end\nFROM t", ""))
                .isEqualTo("SELECT a\n  , b\nFROM t");
        for (String template : List.of(
                "a#if(true)\nb#end\nc",
                "a#if(false)x#else\nb#end\nc",
                "a\n#if(true)b#end\nc",
                "a#set($v = 1)\nb\nc",
                "#macro(m)b#end\na\n#m()\nc",
                "a\n#foreach($v in ['b'])$v#end\nc",
                "a\n#if(true)\nb#end\nc")) {
            assertThat(sql(template, "").split("\\s+")).as(template).containsExactly("a", "b", "c");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            SELECT $typo                       | '$typo' is unknown
            SELECT '$paramters.x'              | '$paramters' is unknown
            SELECT STG_${typo}                 | '$typo' is unknown
            SELECT STG_$Parameters.x           | '$Parameters' is unknown
            a #if($typo) 1 #end                | '$typo' is unknown
            a #set($a = "$typo")               | '$typo' is unknown
            SELECT $run.name                   | $run.sequence
            SELECT $source.id                  | ${source}.column
            SELECT $parameters.x.numbr         | .number
            a #stage('A', 'Deplyo')            | unknown phase 'Deplyo'
            a #stage()                         | no name
            a #stage 'A'                       | no parentheses
            a #Stage('A')                      | lower case
            a #include('a.txt')                | not a directive
            a #parse('a.txt')                  | not a directive
            a #evaluate($parameters.x)         | not a directive
            a #if(true) 1                      | no #end
            a #end                             | belongs to no
            a #if(true 1                       | never closed
            a #* b                             | never closed
            a #if(1 ===) 1 #end                | Velocity stopped
            a #set($a = "b ## c")              | single quotes
            """)
    void namesAMistakeBeforeRunning(String text, String cause) {
        assertFails(() -> UserTemplate.parse("SQL", "SELECT 1;\n" + text), INVALID_TEMPLATE, "SQL, line 2: ", cause);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "$parameters.x.getClass()",
                "$parameters.x.raw()",
                "$parameters.x.toString()",
                "#set($s = 'a')$s.class",
                "#set($s = 'a')$s.repeat(9)",
                "#set($l = [1])$l.add(2)",
                "#set($s = \"$parameters.x\")$s.substring(1)",
                "#set($p = $parameters.x)$p.raw"
            })
    void allowsOnlyListedMembers(String template) {
        assertFails(() -> sql(template, "a"), INVALID_TEMPLATE, "is not available");
    }

    @Test
    void namesTheLineOfImpossibleArithmetic() {
        assertFails(() -> sql("\n#set($n = $parameters.x % 2)", "1.5"), INVALID_TEMPLATE, "line 2", "modulo");
    }

    @Test
    void refusesToPrintOrChangeACollection() {
        assertFails(() -> sql("$parameters", "a"), INVALID_TEMPLATE, "single value");
        assertFails(() -> sql("#set($l = [$parameters.x])$l", "a"), INVALID_TEMPLATE, "single value");
        assertFails(() -> sql("#set($l = [$parameters.x])#set($s = '' + $l)", "a"), INVALID_TEMPLATE, "single value");
        assertFails(() -> sql("#set($parameters.x = 'b')", "a"), INVALID_TEMPLATE, "cannot change");
        assertFails(() -> sql("#foreach($i in $parameters.x)#end", "a"), INVALID_TEMPLATE, ".list");
    }

    @ParameterizedTest
    @ValueSource(strings = {"evaluate", "include", "parse"})
    void hasNoDirectiveThatReadsMoreText(String name) {
        assertFails(() -> sql("#set($a = \"#" + name + "('pom.xml')\")", ""), INVALID_TEMPLATE, "is not defined");
    }

    @Test
    void countsMacroCalls() {
        List<String> macros = IntStream.range(0, 18)
                .mapToObj(n -> "#macro(m%d)#m%d()#m%<d()#end".formatted(n, n + 1))
                .toList();
        assertFails(() -> sql(String.join("", macros) + "#macro(m18)#end#m0()", ""), LIMIT_EXCEEDED, "100,000");
    }

    @Test
    void keepsMacrosLocal() {
        assertThat(sql("#macro(m)a#end#m()", "")).isEqualTo("a");
        assertThat(sql("#macro(m)b#end#m()", "")).isEqualTo("b");
        assertFails(() -> sql("#m()", ""), INVALID_TEMPLATE, "#m");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            a #foreach($i in [1..2000000000])#end                              | 100,000
            a #foreach($i in [1..1000])#foreach($j in [1..1000])#end#end       | 100,000
            a #foreach($i in [1..4294967297])#end                              | range
            a #macro(m)#m()#end#m()                                            | nested too deeply
            a #foreach($i in [1..9000])$parameters.x,#end                      | 4 MB
            a '#foreach($i in [1..9000])$parameters.x#end'                     | 4 MB
            a #set($s = 'a')#foreach($i in [1..40])#set($s = "$s$s")#end       | 4 MB
            a #set($s = 'a')#foreach($i in [1..40])#set($s = $s + $s)#end      | 4 MB
            a #set($n = 9)#foreach($i in [1..40])#set($n = $n * $n)#end        | digits
            """)
    void stopsAtALimit(String template, String limit) {
        assertFails(() -> sql(template, "x".repeat(1000)), LIMIT_EXCEEDED, limit);
    }

    @Test
    void takesTextUpToOneMegabyte() {
        String text = "SELECT '" + "a $ #\n".repeat(174_000) + "'";
        assertThat(sql(text, "")).isEqualTo(text);
        assertFails(() -> UserTemplate.parse("SQL", "é".repeat(600_000)), LIMIT_EXCEEDED, "1 MB");
        assertFails(
                () -> UserTemplate.parse("SQL", "#if(true)".repeat(50_000) + "#end".repeat(50_000)),
                LIMIT_EXCEEDED,
                "nested");
        assertFails(() -> UserTemplate.parse("SQL", "a\n\0"), INVALID_TEMPLATE, "line 2", "U+0000");
    }

    @Test
    void readsLongValues() {
        assertThat(sql("$parameters.x.list", "'" + "a''".repeat(50_000) + "'")).hasSize(150_002);
        assertThat(sql("$parameters.x.list", "a,".repeat(50_000))).hasSize(249_998);
    }
}
