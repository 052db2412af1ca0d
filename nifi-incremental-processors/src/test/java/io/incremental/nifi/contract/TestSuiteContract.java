package io.incremental.nifi.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.incremental.nifi.processors.ExtractTable;
import io.incremental.nifi.processors.LoadRecords;
import io.incremental.nifi.processors.SqlTest;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Several tests in one processor, and tests that run before a load commits. */
abstract class TestSuiteContract extends Contract {
    @BeforeEach
    void createRows() {
        tables("DATE", "src");
        insert("src", "(1, 'a', '2024-01-10'), (2, 'b', '2024-01-11')");
    }

    private Step tests(String... properties) {
        return step(SqlTest.class, "Source", "src").with(properties);
    }

    @Test
    void everyTestRunsAndTheRunFailsOnce() {
        insert("src", "(2, NULL, '2024-01-12')");
        Passage failed = start().through(tests(
                        "Query",
                                "#stage('No a') SELECT id FROM $source WHERE val = 'a' #stage('No z') SELECT id FROM $this WHERE val = 'z'",
                        "not null", "id, val",
                        "unique id", "",
                        "Unique day", "ts",
                        "warn accepted_values val", "a",
                        "relationship id", "src (id)",
                        "warn freshness ts", "1 day, Europe/Paris"))
                .failed("TEST_FAILED", "3 of 8 tests failed: 'not null', 'unique id', 'No a'.");
        assertThat(failed.notes().stream().map(String::toLowerCase))
                .contains(
                        "test 'no a': offending row 1: id='1'",
                        "test 'no z': passed.",
                        "test 'unique day': passed.",
                        "test 'relationship id': passed.",
                        "test 'unique id': offending row 1: id='2', occurrences='2'",
                        "test 'not null': offending row 1: id='2', val=null, ts='2024-01-12'",
                        "test 'warn accepted_values val': offending row 1: id='2', val='b', ts='2024-01-11'",
                        "test 'warn freshness ts': offending row 1: newest='2024-01-12'");
    }

    @Test
    void badTestsAreRefused() {
        assertThat(tests().problems()).contains("nothing to test");
        assertThat(tests("uniqe", "id").problems()).contains("not the name of a test");
        assertThat(tests("unique", "").problems()).contains("unique = ID");
        assertThat(tests("accepted values", "a, b").problems()).contains("accepted values STATUS");
        assertThat(tests("freshness ts", "soon").problems()).contains("soon");
        assertThat(stage("relationship id", "p (a, b)").problems()).contains("as many");
        assertThat(stage("query x", "SELECT #if(").problems()).contains("query x");
        assertThat(stage("query x", " ").problems()).contains("SELECT * FROM $this");
        start().through(stage("Source", "src", "query x", "DELETE FROM $this"))
                .failed("INVALID_TEMPLATE", "not a query");
        start().through(stage("Source", "src", "warn unique", "idd")).failed("UNKNOWN_COLUMN", "'warn unique'");
        assertThat(db.objects()).noneMatch(name -> name.toLowerCase().contains("tgt"));
    }

    @Test
    void aLoadThatFailsItsTestsPublishesNothing() {
        Step window = incremental("Source", "src");
        Step load = stage(
                "Business Key",
                "id",
                "not null",
                "val",
                "query repeats",
                "SELECT val FROM $this GROUP BY val HAVING COUNT(*) > 1");
        assertThat(start("Dry Run", "true").through(window, load).succeeded().stages("name"))
                .contains("Test not null", "Test query repeats");
        run(window, load);
        assertThat(run(window, load).stages("name")).noneMatch(name -> name.startsWith("Test"));

        insert("src", "(3, 'a', '2024-01-12'), (4, NULL, '2024-01-13')");
        Passage failed = start().through(sequence(), window, load).failed("TEST_FAILED", "2 of 2", "rolled back");
        finish().send(failed);
        assertThat(failed.notes())
                .filteredOn(note -> note.contains("Offending row 1"))
                .hasSize(2);
        assertThat(target()).containsExactly("1|a", "2|b");
        assertThat(db.rows("SELECT table_name FROM load_sequence WHERE load_sequence = 3"))
                .containsExactly("null");

        db.execute("UPDATE src SET val = CASE id WHEN 3 THEN 'c' ELSE 'd' END WHERE id > 2");
        assertThat(run(window, load).counts()).contains("inserted=2");
        assertThat(target()).containsExactly("1|a", "2|b", "3|c", "4|d");
    }

    @Test
    void rowsThatPostSqlWritesAreTested() {
        Step load = stage("Source", "src", "Business Key", "id", "not null", "val");
        start().through(load).succeeded();
        start().through(load.with("Post-SQL", "UPDATE $this SET val = NULL")).failed("TEST_FAILED");
        assertThat(target()).containsExactly("1|a", "2|b");
    }

    @Test
    void aFileThatFailsCanBeLoadedLater() {
        Step load = step(LoadRecords.class, "Table Name", "tgt");
        load.send(Passage.of(Map.of("filename", "one.csv"), "id,val\n1,a\n")).succeeded();
        Passage file = Passage.of(Map.of("filename", "two.csv"), "id,val\n1,b\n");
        Passage failed = load.with("unique", "id").send(file).failed("TEST_FAILED", "'unique'");
        assertThat(failed.attributes().get("incremental.error.notes")).containsIgnoringCase("occurrences='2'");
        assertThat(finish().send(failed).notes()).anyMatch(note -> note.contains("Offending row 1"));
        assertThat(failed.content()).isEqualTo(file.content());
        assertThat(target()).containsExactly("1|a");
        assertThat(load.with("warn unique", "id").send(file).succeeded().bulletins())
                .hasSize(1);
        assertThat(target()).containsExactly("1|a", "1|b");
    }

    @Test
    void anExtractThatFailsKeepsItsWatermark() {
        Step extract = step(ExtractTable.class, "Source", "src", "Table Name", "tgt", "Watermark Column", "ts")
                .using(runner -> Step.addPool(runner, "Source Connection Pool", db));
        start().through(extract).succeeded();
        insert("src", "(3, 'c', '2024-01-12')");
        start().through(extract.with("accepted values val", "a, b")).failed("TEST_FAILED");
        assertThat(target()).containsExactly("1|a", "2|b");
        start().through(extract.with("accepted values val", "a, b, c")).succeeded();
        assertThat(target()).containsExactly("1|a", "2|b", "3|c");
        assertThat(db.rows("SELECT status FROM extract_audit ORDER BY batch_id"))
                .containsExactly("SUCCESS", "FAILED", "SUCCESS");
    }
}
