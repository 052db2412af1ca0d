package io.incremental.nifi.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.incremental.nifi.dialect.Dialects;
import io.incremental.nifi.processors.StartJob;
import java.lang.reflect.Proxy;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.util.List;
import org.apache.nifi.provenance.ProvenanceEventType;
import org.apache.nifi.util.MockFlowFile;
import org.apache.nifi.util.TestRunner;
import org.junit.jupiter.api.Test;

/** What the processors do around their SQL: validation, parameters, provenance and counters. */
class ProcessorShellTest extends Contract {
    @Override
    protected TestWarehouse open() {
        return Warehouses.duckDb();
    }

    @Test
    void validationNamesTheFix() {
        assertThat(stage("Table Name", "my table").problems()).contains("double quotes");
        assertThat(stage("Version Columns", "ts").problems()).contains("Set Business Key");
        assertThat(stage("Pre-SQL", "#if(").problems()).contains("Pre-SQL");
        assertThat(incremental("Lookback", "soon").problems()).contains("5 min");
        assertThat(incremental("Lookback", "1,000").problems()).contains("no comma");
        assertThat(incremental("Watermark Time Zone", "+09:00").problems()).contains("America/New_York");
        assertThat(branches("Suffix Length", "0").problems()).contains("whole number");
        assertThat(branches("Query", "SELECT 1").problems()).contains("Set it to false");
        assertThat(sequence("Run Timeout", "5").problems()).contains("unit");
        assertThat(step(StartJob.class, "Job Name", "J", "sourcesuffix", "()").problems())
                .contains("A,B");
        assertThat(incremental("Lookback", " 1h 30 Mins ", "Watermark Time Zone", "europe/paris")
                        .problems())
                .isEmpty();
    }

    @Test
    void startJobNeedsNoInput() {
        TestRunner runner = step(StartJob.class, "Job Name", " Nightly ", "day", "${literal('x'):toUpper()}")
                .runner();
        runner.setNonLoopConnection(false);
        runner.run(2);
        List<MockFlowFile> runs = runner.getFlowFilesForRelationship("success");
        assertThat(runs)
                .extracting(run -> run.getAttribute("incremental.run.id"))
                .hasSize(2)
                .doesNotHaveDuplicates();
        assertThat(runs.getFirst().getAttributes())
                .containsEntry("incremental.job", "Nightly")
                .containsEntry("incremental.phase", "Run")
                .containsEntry("incremental.param.day", "X");
    }

    @Test
    void oneJobStartsAnother() {
        Passage first = start("region", "EU", "SourceSuffix", "A", "Dry Run", "true")
                .through(sequence(), finish())
                .succeeded();
        Passage second = first.through(step(StartJob.class, "Job Name", "NEXT", "sourcesuffix", "B"))
                .succeeded();
        assertThat(second.attributes())
                .containsEntry("incremental.parent.run.id", first.attributes().get("incremental.run.id"))
                .containsEntry("incremental.param.region", "EU")
                .containsEntry("incremental.param.sourcesuffix", "B")
                .containsEntry("incremental.dry.run", "true")
                .doesNotContainKeys("incremental.sequence", "incremental.param.SourceSuffix");
        assertThat(second.stages("name")).isEmpty();
    }

    @Test
    void aLoadWritesProvenanceAndCounters() {
        tables("DATE", "src");
        insert("src", "(1, 'a', NULL), (1, 'b', NULL)");
        TestRunner runner = stage("Source", "src", "Business Key", "id").runner();
        runner.enqueue("");
        runner.run();
        assertThat(runner.getCounterValue("Rows inserted")).isEqualTo(1);
        assertThat(runner.getCounterValue("Rows skipped")).isEqualTo(1);
        assertThat(runner.getProvenanceEvents())
                .filteredOn(event -> event.getEventType() == ProvenanceEventType.SEND)
                .singleElement()
                .satisfies(event -> assertThat(event.getTransitUri()).startsWith("jdbc:duckdb:"));
    }

    @Test
    void aDriversMessageLosesItsSecretsAndLineBreaks() {
        db.tap(sql -> {
            throw new SQLException("jdbc:x://me:hunter2@host/db?user=me&password=hunter2\nforged line", "08001");
        });
        Passage failed = start().through(sequence());
        assertThat(failed.relationship()).isEqualTo("retry");
        assertThat(failed.error() + failed.bulletins() + failed.report())
                .doesNotContain("hunter2", "\n")
                .contains("password=***");
    }

    @Test
    void anotherWarehouseIsRefusedByName() {
        DatabaseMetaData oracle = (DatabaseMetaData) Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {DatabaseMetaData.class},
                (proxy, method, arguments) -> "Oracle");
        assertThatThrownBy(() -> Dialects.of(oracle)).hasMessageContainingAll("Oracle", "PostgreSQL 15");
    }
}
