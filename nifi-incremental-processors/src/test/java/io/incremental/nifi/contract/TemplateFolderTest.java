package io.incremental.nifi.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.incremental.nifi.processors.RunView;
import io.incremental.nifi.processors.SqlProcessor;
import io.incremental.nifi.template.BuiltInSql;
import io.incremental.nifi.template.TemplateFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.processor.Processor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TemplateFolderTest extends Contract {
    @TempDir
    Path folder;

    @Override
    protected TestWarehouse open() {
        return Warehouses.duckDb();
    }

    private void put(String path, String text) throws IOException {
        Files.createDirectories(folder.resolve(path).getParent());
        Files.writeString(folder.resolve(path), text);
    }

    private Step view() {
        return step(RunView.class, "View Name", "rv", "Query", "SELECT 1 AS n", "Template Folder", " " + folder);
    }

    private List<String> rows() {
        start().through(view()).succeeded();
        return db.rows("SELECT n FROM rv");
    }

    @Test
    void theDialectsFileWinsThenTheCommonOneThenTheBuiltInOne() throws IOException {
        put("README.md", "Notes");
        put(".git/config", "");
        put("snowflake/view/create.sql.vm", "CREATE SECURE VIEW $view AS $query");
        assertThat(rows()).containsExactly("1");
        put("common/view/create.sql.vm", "\uFEFFCREATE OR REPLACE VIEW $view AS SELECT n + 10 AS n FROM ($query);\r\n");
        assertThat(rows()).containsExactly("11");
        put("duckdb/view/create.sql.vm", "CREATE OR REPLACE VIEW $view AS SELECT n + 20 AS n FROM ($query)");
        assertThat(rows()).containsExactly("21");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "common/view/craete.sql.vm",
                "oracle/view/create.sql.vm",
                "view/create.sql.vm",
                "duckdb/view/create.sql",
                "duckdb/dynamic/create.sql.vm",
                "common/merge/classify.sql.vm"
            })
    void anUnknownNameIsInvalid(String path) throws IOException {
        put(path, "SELECT 1");
        assertThat(view().problems())
                .contains(path, "is not a template that can be replaced", "table/drop, view/create");
    }

    @Test
    void aBrokenFileIsNamed() throws IOException {
        put("duckdb/view/create.sql.vm", "#if(");
        assertThat(view().problems()).contains("duckdb/view/create.sql.vm");
        put("duckdb/view/create.sql.vm", "CREATE VIEW $veiw AS $query");
        start().through(view()).failed("INVALID_TEMPLATE", "duckdb/view/create.sql.vm", "$veiw");
        assertThat(view().with("Template Folder", folder + "/absent").problems())
                .contains("not a folder");
    }

    @Test
    void everySqlProcessorTakesAFolder() {
        assertThat(ServiceLoader.load(Processor.class).stream()
                        .map(ServiceLoader.Provider::get)
                        .filter(SqlProcessor.class::isInstance))
                .isNotEmpty()
                .allSatisfy(processor -> assertThat(processor.getPropertyDescriptors())
                        .extracting(PropertyDescriptor::getName)
                        .contains("Template Folder"));
    }

    /** A built-in template fails on a variable that it is not given, so the ones that it reads are there for users too. */
    @Test
    void theManualListsEachReplaceableTemplateWithItsVariables() throws IOException {
        Map<String, Set<String>> documented = new HashMap<>();
        Pattern.compile("(?m)^\\| `([a-z]+/[a-z-]+)` \\|.*")
                .matcher(Files.readString(Path.of("../docs/sql-templates.md")))
                .results()
                .forEach(row -> documented.put(
                        row.group(1),
                        Pattern.compile("\\$[\\w.]+")
                                .matcher(row.group())
                                .results()
                                .map(MatchResult::group)
                                .collect(Collectors.toSet())));
        assertThat(documented).containsOnlyKeys(TemplateFolder.REPLACEABLE);
        documented.forEach((name, variables) ->
                assertThat(BuiltInSql.variables(name)).as(name).containsExactlyInAnyOrderElementsOf(variables));
    }
}
