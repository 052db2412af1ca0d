package io.incremental.nifi.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.incremental.nifi.processors.DynamicTable;
import io.incremental.nifi.testing.Syntaxes;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a dynamic table holds, on every warehouse. */
public abstract class DynamicTableContract extends Contract {
    @BeforeEach
    void createLog() {
        db.execute("CREATE TABLE src (id INTEGER, val VARCHAR(40), ts INTEGER, op VARCHAR(9))");
        insert("src", "(1, 'a', 1, 'I'), (1, 'b', 2, 'U'), (2, 'x', 1, 'I')");
    }

    private Step dynamic(String... properties) {
        return step(DynamicTable.class, "Table Name", "tgt", "Source", "src").with(properties);
    }

    private Step keyed(String mode, String... properties) {
        return dynamic("Mode", mode, "Business Key", "id", "Version Columns", "ts")
                .with(properties);
    }

    @Test
    void aJoinFollowsBothItsTables() {
        db.execute("CREATE TABLE names (id INTEGER, label VARCHAR(9))");
        insert("names", "(1, 'one')");
        Step joined = dynamic(
                "Query", "SELECT s.id, n.label AS val FROM $source s JOIN names n ON n.id = s.id -- one per change");
        run(joined);
        assertThat(target()).containsExactly("1|one", "1|one");
        insert("names", "(2, 'two')");
        db.execute("DELETE FROM src WHERE ts = 2");
        run(joined);
        assertThat(target()).containsExactly("1|one", "2|two");
    }

    @Test
    void historyHasNoGaps() {
        run(keyed("History", "Columns", "id, val, ts"));
        assertThat(db.rows("SELECT * FROM tgt ORDER BY id, ts"))
                .containsExactly("1|a|1|1|2|false", "1|b|2|2|null|true", "2|x|1|1|null|true");
    }

    @Test
    void transformsComeBeforeVersionsAreCompared() {
        insert("src", "(2, 'X', 2, 'U')");
        run(keyed("History", "Operation Column", "op", " Val ", "UPPER(val) -- shouted"));
        assertThat(target()).containsExactly("1|A", "1|B", "2|X");
    }

    @Test
    void aTransformedKeyMergesItsRows() {
        Step current = keyed("Current", "id", "id * 0");
        run(current);
        insert("src", "(2, 'y', 3, 'U')");
        run(current);
        assertThat(target()).containsExactly("0|y");
    }

    @Test
    void theLastValuesSurviveTwoDeletesAndTheKeyIsNeverBlank() {
        insert("src", "(1, NULL, 3, 'D'), (1, NULL, 4, ' d '), (3, NULL, 1, 'D')");
        run(keyed("Current", "Operation Column", "op", "Propagate Last Non-Delete", "true"));
        assertThat(db.rows("SELECT id, val, ts, is_deleted FROM tgt ORDER BY id"))
                .containsExactly("1|b|4|true", "2|x|1|false", "3|null|1|true");
    }

    @Test
    void atEqualVersionsADeleteWinsAndANullVersionLoses() {
        insert("src", "(1, NULL, 2, 'D'), (2, 'z', NULL, 'U')");
        run(keyed("Current", "Operation Column", "op"));
        assertThat(target()).containsExactly("2|x");
    }

    @ParameterizedTest
    @CsvSource({
        "Current, false, false", "Current, true, false", "Current, true, true",
        "History, false, false", "History, true, false", "History, true, true"
    })
    void anyEditsOfTheSourceGiveWhatACleanRecomputationGives(String mode, boolean soft, boolean retain) {
        Random random = new Random((mode + soft + retain).hashCode());
        db.execute(Change.createTable("log"));
        Step table = dynamic("Source", "log", "Mode", mode, "Business Key", "shop, item")
                .with("Version Columns", "version", "Operation Column", "op")
                .with("Soft Delete", String.valueOf(soft), "Propagate Last Non-Delete", String.valueOf(retain));
        List<Change> pending = Change.generate(random, 60);
        Collections.shuffle(pending, random);
        List<Change> held = new ArrayList<>();
        for (int round = 0; round < 10; round++) {
            List<Change> arrived = pending.subList(round * 6, round * 6 + 1 + random.nextInt(5));
            insert("log", Change.values(arrived) + ", " + Change.values(arrived.subList(0, 1)));
            held.addAll(arrived);
            if (round % 2 == 1) {
                db.execute("DELETE FROM log WHERE version = "
                        + held.remove(random.nextInt(held.size())).version());
            }
            Change old = held.remove(random.nextInt(held.size()));
            Integer shop = random.nextBoolean() ? null : Integer.valueOf(1 + random.nextInt(3));
            db.execute("UPDATE log SET shop = %s WHERE version = %d".formatted(shop, old.version()));
            held.add(new Change(shop, old.item(), old.color(), old.size(), old.version(), old.delete()));
            Passage refreshed = start().through(table).succeeded();
            boolean history = mode.equals("History");
            assertThat(db.rows("SELECT shop, item, color, size, %s%s FROM tgt"
                            .formatted(
                                    history ? "start_time, end_time, is_current" : "version",
                                    soft ? ", is_deleted" : "")))
                    .as("round %d", round)
                    .containsExactlyInAnyOrderElementsOf(
                            history ? Change.history(held, soft, retain, true) : Change.current(held, soft, retain));
            if (round > 1 && db.syntax() != Syntaxes.SNOWFLAKE) {
                assertThat(refreshed.notes()).anyMatch(note -> note.contains("incrementally"));
            }
        }
    }

    @Test
    void anEditedQueryIsInForceAfterADeployAndTheDryRunWarns() {
        start("Phase", "Deploy")
                .through(dynamic("Query", "SELECT id, ts AS val FROM $source"))
                .succeeded();
        Step doubled = dynamic("Query", "SELECT id, ts * 2 AS val FROM $source");
        Passage plan =
                start("Phase", "Deploy", "Dry Run", "true").through(doubled).succeeded();
        assertThat(plan.bulletins()).anyMatch(warning -> warning.contains("will be rebuilt"));
        assertThat(target()).containsExactly("1|1", "1|2", "2|1");
        start("Phase", "Deploy").through(doubled).succeeded();
        assertThat(target()).containsExactly("1|2", "1|4", "2|2");
    }

    @Test
    void anUnchangedDeployWritesNothing() {
        start("Phase", "Deploy").through(keyed("Current")).succeeded();
        db.takeSent();
        start("Phase", "Deploy").through(keyed("Current")).succeeded();
        assertThat(db.takeSent()).allMatch(sql -> sql.matches("(?s)(SELECT|SHOW|DESCRIBE).*"));
    }

    @Test
    void aChainIsPlannedBuiltAndRemovedInOrder() {
        Step[] chain = {
            dynamic("Table Name", "bronze", "Columns", "id, val, ts"),
            step(DynamicTable.class, "Table Name", "silver", "Mode", "Current", "Business Key", "id")
                    .with("Version Columns", "ts", "val", "UPPER(val)"),
            step(DynamicTable.class, "Table Name", "gold", "Query", "SELECT id, val FROM $source"),
            dynamic("Source", "gold")
        };
        start("Dry Run", "true").through(chain).succeeded();
        assertThat(db.objects()).containsExactly("src");
        start().through(chain).succeeded();
        insert("src", "(2, 'y', 2, 'U')");
        start("Dry Run", "true").through(chain).succeeded();
        assertThat(target()).containsExactly("1|B", "2|X");
        start().through(chain).succeeded();
        assertThat(target()).containsExactly("1|B", "2|Y");
        assertThat(start("Phase", "Undeploy").through(chain).succeeded().notes())
                .filteredOn(note -> note.contains("holds rows"))
                .hasSize(4);
        for (Step step : chain) {
            start("Phase", "Undeploy")
                    .through(step.with("Drop Table With Rows", "true"))
                    .succeeded();
        }
        assertThat(db.objects()).containsExactly("src");
    }

    @Test
    void someoneElsesTableIsNeverReplacedOrDropped() {
        tables("INTEGER", "tgt");
        insert("tgt", "(7, 'mine', 1)");
        start().through(dynamic()).failed("INVALID_SETTING", "did not make");
        start("Phase", "Undeploy")
                .through(dynamic("Drop Table With Rows", "true"))
                .failed("INVALID_SETTING");
        assertThat(target()).containsExactly("7|mine");
    }

    @Test
    void anUnknownOperationChangesNothing() {
        Step current = keyed("Current", "Operation Column", "op");
        run(current);
        insert("src", "(1, 'c', 3, 'U'), (2, NULL, 2, 'GONE')");
        start().through(current).failed("BAD_DATA", "GONE");
        assertThat(target()).containsExactly("1|b", "2|x");
        run(current.with("Delete Value", "gone"));
        assertThat(target()).containsExactly("1|c");
    }

    @Test
    void mistakesAreNamed() {
        start().through(keyed("Current", "vall", "UPPER(val)")).failed("UNKNOWN_COLUMN", "vall");
        start().through(keyed("Current", "Business Key", "nope")).failed("UNKNOWN_COLUMN", "Business Key");
        start().through(keyed("Current", "Version Columns", "id")).failed("INVALID_SETTING", "different columns");
        start().through(keyed("History", "Query", "SELECT id, ts, ts AS end_time FROM $source"))
                .failed("COLUMN_MISMATCH", "end_time");
        start().through(dynamic("Source", "missing")).failed("MISSING_OBJECT");
        assertThat(db.objects()).containsExactly("src");
        assertThat(dynamic("Mode", "History").problems()).contains("Business Key", "Version Columns");
        assertThat(dynamic("Business Key", "id").problems()).contains("Set Mode");
        assertThat(dynamic("Target Lag", "soon").problems()).contains("DOWNSTREAM");
        assertThat(keyed("Current", "Propagate Last Non-Delete", "true").problems())
                .contains("Set Operation Column");
    }

    @Test
    void aClosedRunCannotRefresh() {
        run(dynamic());
        Passage closed = start().through(sequence());
        closed.through(finish()).succeeded();
        insert("src", "(3, 'late', 1, 'I')");
        closed.through(dynamic()).failed("RUN_CLOSED");
        assertThat(target()).hasSize(3);
    }
}
