package io.incremental.nifi.snowflake;

import static org.assertj.core.api.Assertions.assertThat;

import io.incremental.nifi.contract.ChangeEventsContract;
import io.incremental.nifi.contract.Database;
import io.incremental.nifi.contract.Origin;
import io.incremental.nifi.contract.RecordsContract;
import io.incremental.nifi.contract.Step;
import io.incremental.nifi.processors.ExtractTable;
import io.incremental.nifi.processors.LoadRecords;
import java.sql.SQLException;
import java.util.Map;
import org.apache.nifi.csv.CSVReader;
import org.junit.jupiter.api.Test;

class ExtractGoldenTest extends Golden {

    @Test
    void extract() throws SQLException {
        try (Database source = Origin.POSTGRESQL.open()) {
            source.execute(
                    "CREATE TABLE src (id INTEGER, amount NUMERIC(12,2), doc JSONB, bytes BYTEA, ts TIMESTAMPTZ)",
                    "INSERT INTO src VALUES (1, 1.5, '{\"a\": 1}', '\\x00ff', '2024-01-10 10:00:00.000001+00')");
            Step extract = step(
                            ExtractTable.class,
                            "Source",
                            "src",
                            "Table Name",
                            "tgt",
                            "Watermark Column",
                            "ts",
                            "Business Key",
                            "id")
                    .using(runner -> Step.addPool(runner, "Source Connection Pool", source));
            golden("extract-table/deploy", start("Phase", "Deploy"), extract);
            golden("extract-table/merge", start(), extract);
            assertThat(db.rows("SELECT id, amount, doc, TO_VARCHAR(bytes, 'HEX') FROM tgt"))
                    .containsExactly("1|1.50|{\"a\":1}|00FF");
            golden("extract-table/append", start(), extract.with("Table Name", "appended", "Business Key", ""));
            golden("extract-table/keys", start(), extract.with("Keys Only", "true"));
            golden("extract-table/undeploy", start("Phase", "Undeploy"), extract.with("Drop Table With Rows", "true"));
        }
    }

    @Test
    void partialRecords() {
        Step load = step(LoadRecords.class, "Table Name", "tgt", "Business Key", "id", "Version Columns", "v");
        golden(
                "load-records/partial",
                ChangeEventsContract.json("{'id': 1, 'v': 1, 'a': 'x'}", "{'id': 1, 'v': 2}")
                        .with("filename", "a.json"),
                load);
        golden(
                "load-records/partial-held-rows",
                ChangeEventsContract.json("{'id': 1, 'v': 3}").with("filename", "b.json"),
                load);
        golden(
                "load-records/partial-history",
                ChangeEventsContract.json("{'id': 1, 'v': 1, 'a': 'x'}", "{'id': 1, 'v': 2}")
                        .with("filename", "a.json"),
                load.with("Table Name", "hist", "Keep History", "true"));
        golden(
                "load-records/partial-without-versions",
                ChangeEventsContract.json("{'id': 1, 'a': 'x'}", "{'id': 1}").with("filename", "a.json"),
                step(LoadRecords.class, "Table Name", "plain", "Business Key", "id"));
    }

    @Test
    void records() {
        Step load = RecordsContract.reading(step(LoadRecords.class, "Table Name", "tgt"), CSVReader::new, Map.of());
        golden("load-records/append", RecordsContract.file("a.csv", "id,val\n1,a\n"), load);
        golden("load-records/later-file", RecordsContract.file("b.csv", "id,val\n2,b\n"), load);
    }

    @Test
    void aKeyThatIgnoresCase() throws SQLException {
        try (Database other = Origin.POSTGRESQL.open()) {
            other.execute(
                    "CREATE EXTENSION citext",
                    "CREATE TABLE src (id citext PRIMARY KEY, val TEXT, ts INTEGER)",
                    "INSERT INTO src VALUES ('Ann', 'a', 1)");
            Step extract = step(ExtractTable.class, "Table Name", "tgt", "Source", "src", "Watermark Column", "ts")
                    .using(runner -> Step.addPool(runner, "Source Connection Pool", other));
            start().through(extract).succeeded();
            other.execute("UPDATE src SET id = 'ann', ts = 2");
            golden("extract-table/respell", start(), extract);
            assertThat(target()).containsExactly("ann|a");
        }
    }
}
