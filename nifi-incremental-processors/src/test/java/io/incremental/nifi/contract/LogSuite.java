package io.incremental.nifi.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.incremental.nifi.processors.ReplicateDatabase;
import io.incremental.nifi.testing.Syntaxes;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;

/** What the tests of Method = Log share. The copies are in the schema raw. */
public abstract class LogSuite extends Contract {
    protected Database source;
    protected String schema;
    protected String url;

    @Override
    protected TestWarehouse open() {
        return Warehouses.duckDb();
    }

    @AfterEach
    void closeSource() throws SQLException {
        if (source != null) {
            source.close();
        }
    }

    protected void connect(String address, String itsSchema) {
        url = address;
        schema = itsSchema;
        source = new Database(Warehouses.at(address, Syntaxes.POSTGRESQL));
    }

    protected Step log(String... properties) {
        return step(ReplicateDatabase.class, "Source Schema", schema, "Target Schema", "raw", "Method", "Log")
                .with("Source Password", url.replaceFirst(".*password=", ""))
                .using(runner -> Step.addPool(runner, "Source Connection Pool", source))
                .with(properties);
    }

    protected Passage follow(String... properties) {
        return start().through(log(properties)).succeeded();
    }

    /** The source's tables that the run has compared. */
    protected static List<String> compared(Passage run) {
        List<String> tables = new ArrayList<>();
        run.report().get("stages").forEach(stage -> {
            if (stage.get("name").asText().equals("Record Position")) {
                tables.add(stage.get("processor").asText().replaceFirst(".*\\[(.*)]", "$1"));
            }
        });
        return tables;
    }

    /** Copies the tables afresh by comparing, and asserts that the log has given the same rows. */
    protected void assertAsCompared(String... tables) {
        db.execute("DROP SCHEMA IF EXISTS fresh CASCADE");
        start().through(log("Method", "Compare", "Target Schema", "fresh", "Tables", String.join(",", tables)))
                .succeeded();
        for (String table : tables) {
            String columns = String.join(
                    ", ",
                    db.rows(("SELECT 'CAST(\"' || column_name || '\" AS text)' FROM information_schema.columns"
                                    + " WHERE table_schema = 'fresh' AND table_name = '%s'")
                            .formatted(table)));
            assertThat(db.rows("SELECT " + columns + " FROM raw." + table))
                    .as(table)
                    .containsExactlyInAnyOrderElementsOf(db.rows("SELECT " + columns + " FROM fresh." + table));
        }
    }
}
