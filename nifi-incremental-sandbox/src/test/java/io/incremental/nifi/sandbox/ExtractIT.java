package io.incremental.nifi.sandbox;

import static org.assertj.core.api.Assertions.assertThat;

import io.incremental.nifi.sandbox.canvas.FlowFile;
import io.incremental.nifi.sandbox.canvas.ProcessGroup;
import io.incremental.nifi.sandbox.demo.CsvScenario;
import io.incremental.nifi.sandbox.templates.ExtractTables;
import io.incremental.nifi.sandbox.templates.LoadCsvFiles;
import io.incremental.nifi.sandbox.warehouse.PostgresWarehouse;
import io.incremental.nifi.sandbox.warehouse.TpchSource;
import io.incremental.nifi.sandbox.warehouse.Warehouse;
import io.incremental.nifi.testing.PostgresServer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The two templates that bring rows in. PostgreSQL's driver sits in the stock pool's class loader, on both sides. */
class ExtractIT {
    @TempDir
    Path folder;

    @ParameterizedTest
    @EnumSource
    void extractsEachTableAlthoughOneFails(Engine engine) {
        try (ProcessGroup flow = SharedNiFi.canvas().importFlow(new ExtractTables().file())) {
            flow.setParameters(
                    Map.of("Source File", folder.resolve("unused.duckdb").toString()));
            Warehouse warehouse = engine.attach(flow, folder);
            PostgresWarehouse source =
                    new PostgresWarehouse(flow, PostgresServer.shared().newDatabase());
            flow.processor("Extract")
                    .setProperties(Map.of(
                            "Source Connection Pool", source.addPool("Origin").id()));
            TpchSource tables = new TpchSource(source, "TPCH");
            tables.createWithEarlyRows();
            warehouse.execute("CREATE SCHEMA RAW");
            flow.startExceptSources();

            source.execute("ALTER TABLE TPCH.ORDERS RENAME TO HIDDEN");
            FlowFile failed = flow.run(ExtractTables.SCHEDULE);
            assertThat(failed.queue()).isEqualTo("failure");
            assertThat(failed.content()).contains("MISSING_OBJECT");
            assertThat(warehouse.count("RAW.LINEITEM")).isEqualTo(source.count("TPCH.LINEITEM"));

            source.execute("ALTER TABLE TPCH.HIDDEN RENAME TO ORDERS");
            tables.addLateRows();
            FlowFile report = flow.run(ExtractTables.SCHEDULE);
            assertThat(report.queue())
                    .as(report.attributes().get("incremental.error"))
                    .isEqualTo("success");
            TpchSource.TABLES.forEach((table, columns) -> {
                String query = "SELECT " + columns + " FROM %s." + table + " ORDER BY 1, 4";
                assertThat(warehouse.query(query.formatted("RAW")).values())
                        .isEqualTo(source.query(query.formatted("TPCH")).values());
            });
            assertThat(warehouse
                            .query("SELECT SOURCE_TABLE || ' ' || STATUS FROM RAW.EXTRACT_AUDIT")
                            .values())
                    .extracting(row -> row.getFirst().toUpperCase(Locale.ROOT))
                    .containsExactlyInAnyOrder(
                            "TPCH.NATION SUCCESS",
                            "TPCH.ORDERS FAILED",
                            "TPCH.LINEITEM SUCCESS",
                            "TPCH.NATION UNCHANGED",
                            "TPCH.ORDERS SUCCESS",
                            "TPCH.LINEITEM SUCCESS");
        }
    }

    @ParameterizedTest
    @EnumSource
    void loadsAFileWholeOrPutsItAside(Engine engine) throws IOException {
        try (ProcessGroup flow = SharedNiFi.canvas().importFlow(new LoadCsvFiles().file())) {
            Path inbox = folder.resolve("inbox");
            flow.setParameters(Map.of("Folder", inbox.toString()));
            Warehouse warehouse = engine.attach(flow, folder);
            warehouse.execute("CREATE TABLE PAYMENTS (PAYEE VARCHAR(20), AMOUNT DECIMAL(12, 2))");
            CsvScenario.deliver(inbox, "good.CSV", "Amount,Payee\n1234567.89,C:\\new\n");
            flow.startExceptSources();
            assertThat(flow.run(LoadCsvFiles.FILES).queue()).isEqualTo("success");

            String bad = "amount,payee\n1,a\n1.234,b\n";
            CsvScenario.deliver(inbox, "bad.csv", bad);
            FlowFile rejected = flow.run(LoadCsvFiles.FILES);
            assertThat(rejected.attributes().get("incremental.error")).contains("line 3", "1.234");
            assertThat(inbox.resolve("rejected")
                            .resolve(rejected.attributes().get("uuid"))
                            .resolve("bad.csv"))
                    .hasContent(bad);

            CsvScenario.deliver(inbox, "good.CSV", "Amount,Payee\n1234567.89,C:\\new\n");
            assertThat(flow.run(LoadCsvFiles.FILES).attributes()).containsEntry("incremental.rows.skipped", "1");
            assertThat(warehouse.query("SELECT PAYEE, AMOUNT FROM PAYMENTS").values())
                    .containsExactly(List.of("C:\\new", "1234567.89"));
        }
    }
}
