package io.incremental.nifi.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.incremental.nifi.processors.LoadRecords;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.nifi.controller.ControllerService;
import org.apache.nifi.csv.CSVReader;
import org.apache.nifi.json.JsonTreeReader;
import org.apache.nifi.reporting.InitializationException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** LoadRecords, by itself and with NiFi's readers. */
public abstract class RecordsContract extends Contract {
    private static final Map<String, String> AS_TEXT = Map.of("schema-access-strategy", "csv-header-derived");

    public static Step reading(Step step, Supplier<ControllerService> readers, Map<String, String> properties) {
        return step.using(runner -> {
            ControllerService reader = readers.get();
            try {
                runner.addControllerService("reader", reader);
            } catch (InitializationException e) {
                throw new IllegalStateException(e);
            }
            properties.forEach((name, value) -> runner.setProperty(reader, name, value));
            runner.enableControllerService(reader);
            runner.setProperty("Record Reader", "reader");
        });
    }

    public static Passage file(String content) {
        return Passage.of(Map.of("uuid", UUID.randomUUID().toString()), content);
    }

    public static Passage file(String name, String content) {
        return file(content).with("filename", name);
    }

    private Step load(String... properties) {
        return step(LoadRecords.class, "Table Name", "tgt").with(properties);
    }

    private Step csv(String... properties) {
        return reading(load(properties), CSVReader::new, AS_TEXT);
    }

    private void typedTable() {
        db.execute("CREATE TABLE tgt (id INTEGER, val VARCHAR(40), amount DECIMAL(12,2), due DATE, paid BOOLEAN)");
    }

    @Test
    void eachFlowFileLoadsExactlyOnce() {
        Passage first = file("id,val\n1,a\n1,a\n");
        assertThat(csv().send(first).succeeded().counts()).isEqualTo("read=2 inserted=2");
        assertThat(csv().send(first).succeeded().notes()).anyMatch(note -> note.contains("already loaded"));
        csv().send(file("id,val\n1,a\n")).succeeded();
        assertThat(target()).containsExactly("1|a", "1|a", "1|a");
    }

    @Test
    void c48AFileLoadsOnceWhileTheTableHoldsIt() {
        String rows = "id,val\n1,a\n";
        Passage first = file("a.csv", rows);
        load().send(first).succeeded();
        db.execute("DELETE FROM tgt__loads");
        assertThat(load().send(file("a.csv", rows)).succeeded().counts()).isEqualTo("read=1 skipped=1");
        assertThat(load().send(first).succeeded().counts()).isEqualTo("read=1 skipped=1");
        load().send(file("b.csv", rows)).succeeded();
        load().send(file("a.csv", "id,val\n2,b\n")).succeeded();
        assertThat(target()).containsExactly("1|a", "1|a", "2|b");

        for (String reset : List.of("DELETE FROM tgt", "DROP TABLE tgt")) {
            db.execute(reset);
            load().send(file("b.csv", rows)).succeeded();
            load().send(file("a.csv", rows)).succeeded();
            assertThat(target()).containsExactly("1|a", "1|a");
        }
    }

    @Test
    void aFileThatGrowsLoadsOnlyItsNewRows() {
        load().send(file("log.csv", "id,val\n1,a")).succeeded();
        Passage grown = file("log.csv", "id,val\n1,a\n1,a\n2,b");
        for (int delivery = 0; delivery < 2; delivery++) {
            assertThat(load().send(grown).succeeded().counts()).isEqualTo("read=2 inserted=2");
        }
        load().send(file("log.csv", "id,val\r\n1,a\r\n1,a\r\n2,b\r\n")).succeeded();
        load().send(file("log.csv", "id,val\n1,a\n1,a\n2,b\n3,c")).succeeded();
        load().send(file("log.csv", "id,val\n1,a\n1,a\n2,b\n3,cut\n")).failed("BAD_DATA", "middle of a line");
        load().send(file("log.csv", "id,val\n1,a\n1,a\n")).failed("BAD_DATA", "older copy");
        assertThat(target()).containsExactly("1|a", "1|a", "2|b", "3|c");

        db.execute("DELETE FROM tgt");
        String row = "{\"id\": 4, \"val\": \"d\"}";
        load().send(file("a.json", "[" + row + "]")).succeeded();
        load().send(file("a.json", "[" + row + ", {\"id\": 5, \"val\": \"e\"}]"))
                .succeeded();
        load().send(file("a.json", "[{\"id\": 6, \"val\": \"f\"}, " + row + "]"))
                .succeeded();
        assertThat(target()).containsExactly("4|d", "4|d", "5|e", "6|f");
    }

    @Test
    void filesThatArriveTogetherLoadOnceAndUnchanged() throws Exception {
        needs(TestWarehouse.Feature.CONCURRENCY);
        needs(TestWarehouse.Feature.TRANSACTIONAL_DDL);
        together(Stream.of("7", "7", "007")
                .map(value -> file("a.csv", "id,val\n1," + value + "\n"))
                .<Callable<Passage>>map(file -> () -> {
                    Passage end = load().send(file);
                    for (int again = 0; again < 100 && end.relationship().matches("retry|waiting"); again++) {
                        end = load().send(file);
                    }
                    return end.succeeded();
                })
                .toList());
        assertThat(target()).containsExactly("1|007", "1|7");
    }

    @Test
    void c49TextArrivesExactlyAndOnlySafeColumnsAreTyped() {
        load().send(file("""
                        code,amount,big,path,due,seen,paid,mixed
                        007,1234567.89,9007199254740993,C:\\new,2024-01-31,2024-03-10T02:30:00.5,TRUE,2024-01-31
                        12,5,1," a,""b""\\",2024-02-01,2024-03-10 03:00,false,2024-02-30
                        """)).succeeded();
        assertThat(db.rows("SELECT code, big + 1, path, mixed FROM tgt ORDER BY amount DESC"))
                .containsExactly("007|9007199254740994|C:\\new|2024-01-31", "12|2| a,\"b\"\\|2024-02-30");
        assertThat(db.rows("SELECT code FROM tgt WHERE amount + 1 = 1234568.89 AND paid AND due = DATE '2024-01-31'"
                        + " AND seen = TIMESTAMP '2024-03-10 02:30:00.5'"))
                .containsExactly("007");
    }

    @Test
    void c73ATypeThatAFileChoseGrowsWithLaterFiles() {
        Step merge = load("Business Key", "id", "Version Columns", "v", "Keep History", "true");
        merge.send(file("{\"id\": 7, \"v\": 1, \"n\": 10, \"m\": 0.5}")).succeeded();
        merge.send(file("{\"id\": 8, \"v\": 1, \"m\": 0.125}")).succeeded();
        Passage fraction =
                reading(merge, JsonTreeReader::new, Map.of()).send(file("{\"id\": 9, \"v\": 1, \"n\": 10.5}"));
        Passage code = merge.send(file("id,v,n\n007,1,1\n"));
        assertThat(db.rows("SELECT id FROM tgt WHERE m IN (0.5, 0.125) ORDER BY m"))
                .containsExactly("8", "7");
        if (!db.warehouse().has(TestWarehouse.Feature.FREE_WIDENING)) {
            fraction.failed("BAD_DATA", "10.5");
            code.failed("BAD_DATA", "leading zeros");
            return;
        }
        fraction.succeeded();
        code.succeeded();
        assertThat(db.rows("SELECT id FROM tgt WHERE n IN (1, 10, 10.5) ORDER BY n"))
                .containsExactly("007", "7", "9");
    }

    @Test
    void theFilesOfOneRunAreSeparateBatches() {
        Map<String, String> run = start().through(sequence()).attributes();
        for (String content : List.of("id,val\n1,a\n", "id,val\n2,b\n")) {
            csv().send(Passage.of(run, content).with("uuid", UUID.randomUUID().toString()))
                    .succeeded();
        }
        assertThat(db.rows("SELECT id, load_sequence FROM tgt ORDER BY id")).containsExactly("1|1", "2|1");
    }

    @Test
    void aReplayDoesNotUndoALaterFile() {
        Step merge = csv("Business Key", "id");
        merge.send(file("id,val\n1,a\n")).succeeded();
        Passage same = file("id,val\n1,a\n");
        assertThat(merge.send(same).succeeded().counts()).isEqualTo("read=1 skipped=1");
        merge.send(file("id,val\n1,b\n")).succeeded();
        merge.send(same).succeeded();
        assertThat(target()).containsExactly("1|b");
    }

    @Test
    void aLostCommitIsRetriedWithItsRecords() {
        typedTable();
        csv().send(file("id\n")).succeeded();
        AtomicBoolean lost = new AtomicBoolean();
        db.tap(new Database.Tap() {
            @Override
            public void before(String sql) {}

            @Override
            public void after(String sql) throws SQLException {
                if (sql.startsWith("COMMIT") && !lost.getAndSet(true)) {
                    throw new SQLException("connection reset", "08006");
                }
            }
        });
        Passage retried = csv().send(file("id,val\n1,a\n"));
        assertThat(retried.relationship()).isEqualTo("retry");
        assertThat(csv().send(retried).succeeded().counts()).isEqualTo("read=1 inserted=1");
        assertThat(target()).containsExactly("1|a");
    }

    @Test
    void fieldsFindTheirColumnsHoweverTheyAreWritten() {
        typedTable();
        csv().send(
                        file(
                                "\uFEFFPAID, Due ,\" Amount \",val,Id,\r\nYes,2024/1/5,\u22121234567890.1,\"a, \"\"b\"\"\n\uD83D\uDE00\", 7 ,\r\n,,,,,\r\n,,,,8,\r\n"))
                .succeeded();
        assertThat(db.rows("SELECT id, val, amount, due, paid FROM tgt ORDER BY id"))
                .containsExactly("7|a, \"b\"\n\uD83D\uDE00|-1234567890.10|2024-01-05|true", "8|null|null|null|null");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '\'', textBlock = """
            id,due/1,01.02.2024     | BAD_DATA        | 2024-12-31
            id,due/1,2024-02-30     | BAD_DATA        | calendar
            id,amount/1,1.234       | BAD_DATA        | 2 decimals
            id,amount/1,"1,5"       | BAD_DATA        | plain number
            id,amount/1,1e11        | BAD_DATA        | too large
            id/1/1.5                | BAD_DATA        | record 2
            id,paid/1,maybe         | BAD_DATA        | neither true nor false
            id,val,amount/1,a,2/2,b | BAD_DATA        | record 2 has 2 fields
            id,amount/1,1,5         | BAD_DATA        | more values
            id,val/1,"open          | BAD_DATA        | could not read record 1
            id,ID/1,2               | COLUMN_MISMATCH | one column
            id;val/1;a              | COLUMN_MISMATCH | separator
            My report/id/1          | COLUMN_MISMATCH | first line
            """)
    void badInputFailsWholeAndKeepsItsRecords(String lines, String code, String words) {
        typedTable();
        String content = lines.replace('/', '\n');
        Passage end = csv().send(file(content)).failed(code, words);
        assertThat(new String(end.content(), StandardCharsets.UTF_8)).isEqualTo(content);
        assertThat(target()).isEmpty();
    }

    @Test
    void aFloatThatLostItsCentsIsRefused() {
        typedTable();
        Step inferring = reading(load(), CSVReader::new, Map.of());
        inferring.send(file("id,amount\n1,12.10\n")).succeeded();
        inferring.send(file("id,amount\n2,1234567.89\n")).failed("BAD_DATA", "floating-point");
        assertThat(db.rows("SELECT id, amount FROM tgt")).containsExactly("1|12.10");
    }

    @Test
    void jsonGivesANewTableItsTypes() {
        Step json = reading(load(), JsonTreeReader::new, Map.of());
        json.send(file("[{\"id\": 1, \"val\": \"\", \"tags\": {\"a\": [1, 2]}}, {\"id\": 2, \"val\": null}]"))
                .succeeded();
        json.send(file("{\"ID\": 5000000000, \"fresh\": true}")).succeeded();
        assertThat(db.rows("SELECT id + 1, val, tags, fresh FROM tgt ORDER BY id"))
                .containsExactly("2||{\"a\":[1,2]}|null", "3|null|null|null", "5000000001|null|null|true");
    }

    @Test
    void phasesNeedNoRecords() {
        start("Phase", "Deploy").through(csv()).succeeded();
        assertThat(csv().verify(Map.of()))
                .allMatch(result -> result.getOutcome().name().equals("SUCCESSFUL"));
        assertThat(csv().send(file("id\n1\n").with("incremental.dry.run", "true"))
                        .succeeded()
                        .stages("name"))
                .contains("Write Rows");
        assertThat(db.objects()).isEmpty();
        start().through(csv()).failed("BAD_DATA", "report instead of records");

        csv().send(file("id\n1\n")).succeeded();
        start("Phase", "Undeploy").through(csv("Drop Table With Rows", "true")).succeeded();
        assertThat(db.objects()).isEmpty();
    }
}
