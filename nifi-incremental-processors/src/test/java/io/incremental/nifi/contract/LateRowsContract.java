package io.incremental.nifi.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.incremental.nifi.processors.ReconcileDeletes;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Rows that arrive behind the watermark, with nothing set. */
abstract class LateRowsContract extends Contract {
    /** A table that has no definition takes up any key. */
    private void forgetDefinitions() {
        db.execute("DELETE FROM tgt__loads WHERE run_id = ''");
    }

    private Passage load(String key) {
        return start().through(incremental("Source", "src"), stage("Business Key", key))
                .succeeded();
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "id"})
    void c39BackDatedRowsArriveAndErasedOnesStayOut(String key) {
        tables("TIMESTAMP", "src");
        insert(
                "src",
                "(1, 'erased', '2024-01-01 09:58:00'), (2, 'purged', '2024-01-01 09:00:00'), (3, 'c', '2024-01-01 10:00:00')");
        load(key);
        db.execute("DELETE FROM tgt WHERE id = 1", "DELETE FROM src WHERE id = 2");
        insert("src", "(4, 'tie', '2024-01-01 09:58:00'), (5, 'old', '2023-01-01 00:00:00')");

        assertThat(load(key).notes())
                .anyMatch(note -> note.contains("has changed behind the watermark"))
                .anyMatch(note -> note.startsWith("2 rows from behind the watermark were new"))
                .anyMatch(note -> note.startsWith("1 old row stays out"));
        assertThat(load(key).counts()).isEqualTo("read=1 skipped=1");
        assertThat(target()).containsExactly("2|purged", "3|c", "4|tie", "5|old");

        start("reloadfrom", "2024-01-01 09:30")
                .through(incremental("Source", "src"), stage("Business Key", key))
                .succeeded();
        assertThat(target()).containsExactly("1|erased", "2|purged", "3|c", "4|tie", "5|old");
    }

    @ParameterizedTest
    @CsvSource({"'', 1|a 2|b 2|b 3|c", "id, 1|changed 2|b 3|c"})
    void anOldRowThatChangesInPlaceIsNeverDoubled(String key, String expected) {
        tables("INTEGER", "src");
        insert("src", "(1, 'a', 1), (2, 'b', 2), (3, 'c', 3)");
        load(key);
        db.execute("UPDATE src SET val = 'changed' WHERE id = 1", "INSERT INTO src VALUES (2, 'b', 2)");
        load(key);
        assertThat(target()).containsExactly(expected.split(" "));
    }

    @Test
    void anErasedRowStaysOutBesideItsEqualsAndALateOneArrives() {
        tables("INTEGER", "src");
        insert("src", "(1, 'a', 1), (1, 'a', 1), (2, 'b', 2), (2, 'b', 2), (3, 'c', 3)");
        load("");
        db.execute("DELETE FROM tgt WHERE id < 3", "INSERT INTO tgt (id, val, ts) VALUES (1, 'a', 1)");
        insert("src", "(2, 'b', 2)");
        load("");
        assertThat(target()).containsExactly("1|a", "2|b", "3|c");
        insert("src", "(1, 'a', 1)");
        load("");

        assertThat(target()).containsExactly("1|a", "1|a", "2|b", "3|c");
    }

    @Test
    void aLateRowThatCannotBeToldFromAnErasedOneStopsTheLoad() {
        tables("INTEGER", "src");
        insert("src", "(1, 'erased', 10), (2, 'b', 20), (3, 'c', 30)");
        load("");
        db.execute("DELETE FROM tgt WHERE id = 1");
        forgetDefinitions();
        load("id");
        insert("src", "(4, 'late', 15)");

        start().through(incremental("Source", "src"), stage("Business Key", "id"))
                .failed("BAD_DATA", "reloadto=30");
        assertThat(target()).containsExactly("2|b", "3|c");
        start("reloadto", "30")
                .through(incremental("Source", "src"), stage("Business Key", "id"))
                .succeeded();
        load("id");
        assertThat(target()).containsExactly("1|erased", "2|b", "3|c", "4|late");
    }

    @Test
    void aLateKeylessRowIsToldFromAPurgedOrChangedOneOfItsDay() {
        tables("DATE", "src");
        insert("src", "(1, 'purged', '2024-01-01'), (2, 'b', '2024-01-02'), (3, 'c', '2024-01-03')");
        load("");
        db.execute("DELETE FROM src WHERE id = 1", "UPDATE src SET val = 'changed' WHERE id = 2");
        insert("src", "(4, 'late', '2024-01-01'), (5, 'late', '2024-01-02')");
        load("");
        assertThat(target()).containsExactly("1|purged", "2|b", "3|c", "4|late", "5|late");
    }

    @Test
    void aLateVersionJoinsAHistoryAndAnErasedKeyStaysOut() {
        tables("INTEGER", "src");
        Step[] steps = {incremental("Source", "src"), stage("Business Key", "id", "Keep History", "true")};
        insert("src", "(1, 'a', 10), (1, 'c', 30), (2, 'erased', 10), (2, 'erased too', 15)");
        run(steps);
        db.execute("DELETE FROM tgt WHERE id = 2", "DELETE FROM tgt__versions WHERE id = 2");
        insert("src", "(1, 'b', 20)");
        run(steps);
        assertThat(db.rows("SELECT val, end_time FROM tgt ORDER BY start_time"))
                .containsExactly("a|20", "b|30", "c|null");
    }

    @ParameterizedTest
    @CsvSource({"'', false", "id, false", "id, true"})
    void c45ARestoredRowReturnsFromBehindTheWatermark(String key, String soft) {
        tables("INTEGER", "src");
        insert("src", "(1, 'a', 10), (2, 'b', 20), (3, 'c', 30)");
        Step reconcile = step(ReconcileDeletes.class, "Table Name", "tgt", "Source", "src", "Business Key", "id")
                .with("Soft Delete", soft, "Max Delete Percent", "50");
        load(key);
        db.execute("DELETE FROM src WHERE id = 1");
        assertThat(start().through(reconcile).succeeded().counts()).contains("deleted=1");
        insert("src", "(1, 'a', 10)");
        load(key).through(reconcile).succeeded();
        assertThat(db.rows("SELECT id FROM tgt" + (soft.equals("true") ? " WHERE NOT is_deleted" : "")))
                .containsExactlyInAnyOrder("1", "2", "3");
    }

    @Test
    void aKeylessRowThatAnotherListRemovedWaitsForALaterList() {
        tables("INTEGER", "src");
        insert("src", "(1, 'a', 10), (2, 'b', 20), (3, 'c', 30)");
        db.execute("CREATE TABLE live AS SELECT id FROM src WHERE id > 1");
        Step reconcile = step(ReconcileDeletes.class, "Table Name", "tgt", "Source", "live", "Business Key", "id")
                .with("Max Delete Percent", "50");
        load("");
        start().through(reconcile).succeeded();
        load("");
        assertThat(target()).containsExactly("2|b", "3|c");
        insert("live", "(1)");
        start().through(reconcile).succeeded();
        load("");
        assertThat(target()).containsExactly("1|a", "2|b", "3|c");
    }

    @ParameterizedTest
    @ValueSource(strings = {"column", "key", "label"})
    void anErasedRowStaysOutWhenRowsAreKnownByAnother(String change) {
        tables("INTEGER", "stg_a", "stg_b");
        insert("stg_a", "(1, 'erased', 10), (2, 'b', 20), (3, 'c', 30)");
        insert("stg_b", "(5, 'e', 10)");
        db.execute("ALTER TABLE stg_a ADD COLUMN lost INTEGER", "ALTER TABLE stg_b ADD COLUMN lost INTEGER");
        run(branches(), incremental(), stage());
        db.execute("DELETE FROM tgt WHERE id = 1");
        if (change.equals("key")) {
            forgetDefinitions();
        }
        if (change.equals("column")) {
            db.execute("DROP VIEW inc", "DROP VIEW rv", "ALTER TABLE stg_a DROP COLUMN lost");
            db.execute("ALTER TABLE stg_b DROP COLUMN lost");
        }
        Step[] steps = {
            branches("Suffix Length", change.equals("label") ? "3" : "1"),
            incremental(),
            stage("Business Key", change.equals("key") ? "id" : "")
        };
        run(steps);
        run(steps);
        db.execute("INSERT INTO stg_a (id, val, ts) VALUES (4, 'late', 15)");
        run(steps);
        assertThat(target()).containsExactly("2|b", "3|c", "4|late", "5|e");
    }

    @Test
    void aTableThatOwnSqlFillsGetsOnlyTheRowsFromItsWatermark() {
        tables("INTEGER", "src", "tgt");
        for (int id = 1; id <= 3; id++) {
            insert("src", "(%1$d, 'a', %1$d)".formatted(id));
            run(incremental("Source", "src"));
            db.execute("INSERT INTO tgt SELECT * FROM inc WHERE id NOT IN (SELECT id FROM tgt)");
        }
        assertThat(db.rows("SELECT id FROM inc ORDER BY id")).containsExactly("2", "3");
    }

    @Test
    void c65ASpecialValueIsNoWatermark() {
        tables("DOUBLE PRECISION", "src");
        insert("src", "(1, 'a', 1), (2, 'nan', 'NaN'), (3, 'inf', 'inf')");
        load("");
        insert("src", "(4, 'b', 2)");
        assertThat(load("").notes()).noneMatch(note -> note.contains("behind the watermark"));
        assertThat(target()).containsExactly("1|a", "2|nan", "3|inf", "4|b");
    }

    @Test
    void aZonelessRowSomeHoursAheadWestOfUtcHidesNothing() {
        tables("TIMESTAMP", "src");
        LocalDateTime now =
                LocalDateTime.now(ZoneOffset.ofHours(-8)).withNano(0).withSecond(1);
        insert("src", "(1, 'a', '%s'), (2, 'ahead', '%s')".formatted(now, now.plusHours(5)));
        load("");
        insert("src", "(3, 'c', '%s')".formatted(now.plusMinutes(1)));
        load("");
        assertThat(target()).containsExactly("1|a", "2|ahead", "3|c");
    }

    @Test
    void aTableFromBeforeItsRangesWereRecordedKeepsItsGaps() {
        tables("DATE", "src");
        insert("src", "(1, 'erased', '2024-01-01'), (2, 'b', '2024-01-05'), (3, 'c', '2024-02-01')");
        load("id");
        db.execute("DROP TABLE tgt__ranges", "DROP TABLE tgt__loaded", "DELETE FROM tgt WHERE id = 1");
        insert("src", "(4, 'recent', '2024-01-31')");
        assertThat(load("id").bulletins()).anyMatch(bulletin -> bulletin.contains("already lacked 1 old row of"));
        insert("src", "(5, 'late', '2024-01-02')");
        load("id");
        assertThat(target()).containsExactly("2|b", "3|c", "4|recent", "5|late");
    }
}
