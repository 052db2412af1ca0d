package io.incremental.nifi.contract;

import static io.incremental.nifi.contract.RecordsContract.file;
import static org.assertj.core.api.Assertions.assertThat;

import io.incremental.nifi.processors.LoadRecords;
import java.util.List;
import java.util.Map;
import org.apache.nifi.util.MockPropertyConfiguration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** LoadRecords with changes that carry only some columns, and with Debezium's events. */
public abstract class ChangeEventsContract extends Contract {
    private static final String SCHEMA = """
            {'fields': [{'field': 'after', 'fields': [
              {'field': 'id', 'type': 'int32'},
              {'field': 'price', 'type': 'bytes', 'name': 'org.apache.kafka.connect.data.Decimal',
               'parameters': {'scale': '2', 'connect.decimal.precision': '9'}},
              {'field': 'due', 'type': 'int32', 'name': 'io.debezium.time.Date'},
              {'field': 'seen', 'type': 'int64', 'name': 'io.debezium.time.MicroTimestamp'}]}]}""";

    public static Passage json(String... records) {
        return file(String.join("\n", records).replace('\'', '"'));
    }

    private Step load(String... properties) {
        return step(LoadRecords.class, "Table Name", "tgt", "Business Key", "id")
                .with(properties);
    }

    private static String event(String op, int lsn, String row) {
        return "{'before': %s, 'after': %s, 'source': {'table': 't', 'ts_ms': 1000, 'lsn': %d}, 'op': '%s'}"
                .formatted(op.equals("d") ? row : null, op.equals("d") ? null : row, lsn, op);
    }

    private List<String> rows() {
        return db.rows("SELECT id, a, b FROM tgt ORDER BY id");
    }

    @Test
    void c52APartialUpdateKeepsTheOtherColumns() {
        load().send(json("{'id': 1, 'a': 'a', 'b': 'x'}")).succeeded();
        load().send(json("{'id': 1, 'a': 'b'}", "{'id': 2, 'b': 'y'}", "{'id': 2, 'a': 'c'}"))
                .succeeded();
        assertThat(rows()).containsExactly("1|b|x", "2|c|y");
        load().send(json("{'id': 1, 'b': null}")).succeeded();
        assertThat(rows()).containsExactly("1|b|null", "2|c|y");

        load("Missing Fields", "Set To NULL")
                .send(json("{'id': 1, 'b': 'z'}", "{'id': 2, 'a': 'd'}"))
                .succeeded();
        assertThat(rows()).containsExactly("1|null|z", "2|d|null");
    }

    @ParameterizedTest
    @CsvSource({"false, 0 1 2 3", "false, 03 2 1", "false, 3 1 20 3", "true, 0 3 12", "true, 3 1 20"})
    void partialUpdatesMayComeInAnyOrder(boolean history, String files) {
        List<String> changes = List.of(
                "{'id': 1, 'v': 1, 'a': 'a1', 'b': 'b1', 'c': 'c1'}",
                "{'id': 1, 'v': 2, 'a': 'a2', 'b': 'b2'}",
                "{'id': 1, 'v': 3, 'b': null}",
                "{'id': 1, 'v': 4, 'a': 'a4'}");
        for (String file : files.split(" ")) {
            load("Version Columns", "v", "Keep History", "" + history)
                    .send(json(file.chars()
                            .mapToObj(digit -> changes.get(digit - '0'))
                            .toArray(String[]::new)))
                    .succeeded();
        }
        List<String> versions = List.of("1|a1|b1|c1", "2|a2|b2|c1", "3|a2|null|c1", "4|a4|null|c1");
        assertThat(db.rows("SELECT v, a, b, c FROM tgt ORDER BY v")).isEqualTo(versions.subList(history ? 0 : 3, 4));
    }

    @Test
    void aFlowOfTheLastReleaseGoesOnSettingMissingFieldsToNull() {
        MockPropertyConfiguration stored = new MockPropertyConfiguration(Map.of("Table Name", "tgt"));
        new LoadRecords().migrateProperties(stored);
        assertThat(stored.getRawPropertyValue("Missing Fields")).contains("Set To NULL");
    }

    @Test
    void aRowThatReturnsDoesNotInheritFromBeforeItsDelete() {
        Step load = load("Version Columns", "v", "Operation Column", "op", "Soft Delete", "true");
        load.send(json("{'id': 1, 'v': 1, 'op': 'I', 'a': 'a', 'b': 'x'}", "{'id': 1, 'v': 2, 'op': 'D'}"))
                .succeeded();
        assertThat(db.rows("SELECT a, b, is_deleted FROM tgt")).containsExactly("a|x|true");
        load.send(json("{'id': 1, 'v': 3, 'op': 'I', 'a': 'c'}", "{'id': 2, 'v': 1, 'op': 'I', 'b': 'y'}"))
                .succeeded();
        assertThat(rows()).containsExactly("1|c|null", "2|null|y");
    }

    @Test
    void debeziumsEventsNeedOnlyTheKey() {
        Passage first = json(
                event("r", 5, "{'id': 1, 'a': 'a', 'b': 'long'}"),
                event("c", 9, "{'id': 2, 'a': 'b', 'b': null}"),
                event("c", 10, "{'id': 3, 'a': 'c', 'b': null}"));
        load().send(first).succeeded();
        load().send(json(
                        event("d", 100, "{'id': 2, 'a': '', 'b': null}"),
                        "null",
                        event("u", 101, "{'id': 1, 'a': 'new', 'b': '__debezium_unavailable_value'}")))
                .succeeded();
        load().send(json(event("u", 20, "{'id': 2, 'a': 'late', 'b': null}"))).succeeded();
        assertThat(rows()).containsExactly("1|new|long", "3|c|null");

        load().send(json(event("t", 200, null))).failed("BAD_DATA", "truncated");
    }

    @Test
    void anEventsSchemaGivesDecimalsAndTimes() {
        load().send(json("{'schema': %s, 'payload': %s}"
                        .formatted(SCHEMA, event("c", 1, "{'id': 1, 'price': 'BNI=', 'due': 19723, 'seen': 1000001}"))))
                .succeeded();
        assertThat(db.rows("SELECT price FROM tgt WHERE due = DATE '2024-01-01'"
                        + " AND seen = TIMESTAMP '1970-01-01 00:00:01.000001'"))
                .containsExactly("12.34");
    }
}
