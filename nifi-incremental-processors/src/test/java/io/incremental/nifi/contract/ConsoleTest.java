package io.incremental.nifi.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.incremental.nifi.catalog.QueryConsole;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.plan.Stage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The console of the embedded DuckDB. */
class ConsoleTest extends Contract {
    @TempDir
    Path folder;

    private Path file;

    @Override
    protected TestWarehouse open() {
        return Warehouses.duckDb();
    }

    @BeforeEach
    void fill() throws IOException {
        file = Files.writeString(folder.resolve("private.csv"), "word\nhidden");
        db.execute(
                "CREATE TABLE t AS SELECT range AS id, repeat('x', 50) AS val FROM range(20)",
                "CREATE SCHEMA other; CREATE TABLE other.csv AS SELECT 7 AS id; CREATE SEQUENCE s",
                "CREATE VIEW \"a AS b\" (n) AS SELECT MAX(id) FROM t",
                "CREATE VIEW \"Über\" AS FROM '%s'; CREATE VIEW outer_view AS FROM \"Über\"".formatted(file),
                "CREATE MACRO peek(path) AS (SELECT content FROM read_text(path))",
                "CREATE MACRO json_tree(path) AS TABLE FROM read_text(path)");
    }

    @Test
    void readsTablesWithinItsLimits() {
        assertThat(ask("SELECT id, val FROM t ORDER BY id DESC; -- newest first"))
                .containsExactly("19|xxxxxxxxxx", "18|xxxxxxxxxx", "17|xxxxxxxxxx");
        assertThat(
                        ask(
                                "WITH RECURSIVE c AS (SELECT 1 AS n UNION ALL SELECT n + 1 FROM c WHERE n < 2) SELECT SUM(n) FROM c"))
                .containsExactly("3");
        assertThat(ask("FROM \"a AS b\", Other.CSV, range(1)")).containsExactly("19|7|0");
        assertThat(
                        ask(
                                "SELECT row_number() OVER (), COUNT(*), 'a' LIKE 'a%', DATE '2024-01-01' + INTERVAL 1 DAY > now()"))
                .containsExactly("1|1|true|false");
        assertThat(
                        ask(
                                "SELECT '{\"a\":2}'::JSON ->> 'a', nullif(trim(' b '), ''), extract(year FROM current_date) > 0, unnest([1])"))
                .containsExactly("2|b|true|1");
        assertThat(ask("DESCRIBE t")).hasSize(2);
        assertThat(ask("SUMMARIZE t")).hasSize(2);
        assertThat(ask("SHOW ALL TABLES")).hasSize(3);
        assertThat(ask("SELECT table_name FROM information_schema.tables WHERE table_schema = 'other'"))
                .containsExactly("csv");
    }

    @Test
    void refusesWhatWritesOrReachesAFile() {
        Path written = folder.resolve("written.csv");
        List<String> queries = List.of(
                "DELETE FROM t",
                "SELECT 1; SELECT 2",
                "",
                "SELEC 1",
                "SET threads = 1",
                "ATTACH '%2$s'",
                "COPY t TO '%2$s'",
                "WITH x AS (COPY t TO '%2$s') FROM x",
                "WITH x AS (DELETE FROM t RETURNING *) FROM x",
                "SELECT nextval('s')",
                "FROM '%1$s'",
                "FROM \"%1$s\"",
                "FROM private.csv",
                "FROM read_csv('%1$s')",
                "FROM system.main.READ_TEXT('%1$s')",
                "FROM glob('%1$s')",
                "SUMMARIZE '%1$s'",
                "DESCRIBE '%1$s'",
                "SHOW '%1$s'",
                "SELECT (FROM '%1$s')",
                "FROM range((SELECT COUNT(*) FROM '%1$s'))",
                "FROM (WITH \"%1$s\" AS (SELECT 1) SELECT 1), \"%1$s\"",
                "FROM query('FROM ''%1$s''')",
                "FROM query_table('%1$s')",
                "SELECT json_serialize_plan('FROM ''%1$s''')",
                "SELECT peek('%1$s')",
                "SELECT ('%1$s').peek()",
                "FROM json_tree('%1$s')",
                "FROM outer_view",
                "FROM main.\"ÜBER\"",
                "SELECT current_setting('temp_directory')",
                "SHOW temp_directory",
                "FROM duckdb_secrets()",
                "FROM pg_catalog.pg_settings");

        assertThat(queries)
                .allSatisfy(query -> assertThatThrownBy(() -> ask(query.formatted(file, written)))
                        .isInstanceOf(Failure.class));
        assertThat(written).doesNotExist();
        assertThat(db.rows("SELECT COUNT(*), nextval('s') FROM t")).containsExactly("20|1");
    }

    private List<String> ask(String query) {
        return onPage(context -> {
            try {
                return context
                        .dialect()
                        .extension(QueryConsole.class)
                        .orElseThrow()
                        .run(context, query, 3, 10)
                        .rows()
                        .stream()
                        .map(row -> String.join("|", row.values()))
                        .toList();
            } finally {
                context.executor().write(new Stage("End", "ROLLBACK"));
            }
        });
    }
}
