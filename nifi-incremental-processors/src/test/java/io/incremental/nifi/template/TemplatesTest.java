package io.incremental.nifi.template;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.incremental.nifi.error.ErrorCode;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.sql.Syntax;
import io.incremental.nifi.testing.Syntaxes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TemplatesTest {
    public record Column(String name, boolean key) {
        public String of(String alias) {
            return alias + "." + name;
        }

        public String refused() {
            throw new Failure(ErrorCode.UNSUPPORTED, "No.", "Stop.");
        }
    }

    @TempDir
    Path folder;

    private String render(String text, Map<String, ?> model) throws IOException {
        Files.writeString(Files.createDirectories(folder.resolve("common/view")).resolve("create.sql.vm"), text);
        return new Templates(Syntaxes.DUCKDB, TemplateFolder.read(folder.toString())).render("view/create", model);
    }

    private static Templates builtIn(Syntax syntax) {
        return new Templates(syntax, TemplateFolder.NONE);
    }

    @Test
    void prefersTheWarehousesOwnResource() {
        assertThat(builtIn(Syntaxes.DUCKDB).render("sample/select", Map.of("value", 1)))
                .isEqualTo("SELECT 1 -- duckdb");
        assertThat(builtIn(Syntaxes.SNOWFLAKE).render("sample/select", Map.of("value", 1)))
                .isEqualTo("SELECT 1 -- common");
    }

    @Test
    void readsRecordsAndDropsDirectiveLines() throws IOException {
        String text = """
                SELECT
                #foreach($column in $columns)
                  #if($column.key)
                    $column.of('s') AS $column.name#if($foreach.hasNext),#end
                  #end
                #end
                FROM t LIMIT $columns.size()
                """;
        List<Column> columns = List.of(new Column("a", true), new Column("b", false), new Column("c", true));
        assertThat(render(text, Map.of("columns", columns)))
                .isEqualTo("SELECT\n    s.a AS a,\n    s.c AS c\nFROM t LIMIT 3");
    }

    @Test
    void insertsValuesVerbatim() throws IOException {
        String value = "'a\n\n  $x #if ## \\$y  '";
        assertThat(render("\n #set($copy = \"$value\")\n $copy \n", Map.of("value", value)))
                .isEqualTo(value);
    }

    @Test
    void keepsATemplatesMacrosToItself() throws IOException {
        assertThat(render("#macro(own)a#end#own()", Map.of())).isEqualTo("a");
        assertThatThrownBy(() -> render("#own() b", Map.of())).hasMessageContaining("#own");
    }

    @Test
    void rendersFromManyThreads() {
        assertThat(IntStream.range(0, 500).parallel())
                .allMatch(n -> builtIn(Syntaxes.DUCKDB)
                        .render("sample/select", Map.of("value", n))
                        .equals("SELECT " + n + " -- duckdb"));
    }

    @Test
    void failsOnWhatIsMissing() {
        assertThatThrownBy(() -> render("$typo", Map.of()))
                .isInstanceOf(Failure.class)
                .hasMessageContaining("$typo");
        assertThatThrownBy(() -> render("$c.typo", Map.of("c", new Column("a", true))))
                .hasMessageContaining("typo");
        assertThatThrownBy(() -> render("#if(", Map.of())).isInstanceOf(Failure.class);
        assertThatThrownBy(() -> builtIn(Syntaxes.DUCKDB).render("x/y", Map.of()))
                .hasMessageContaining("x/y");
    }

    @Test
    void passesOnAFailureFromTheModel() {
        for (String text : List.of("$c.refused", "$c.refused()")) {
            assertThatThrownBy(() -> render(text, Map.of("c", new Column("a", true))))
                    .hasMessage("No. Stop.");
        }
    }
}
