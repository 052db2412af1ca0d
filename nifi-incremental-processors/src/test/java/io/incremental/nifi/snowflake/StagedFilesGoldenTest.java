package io.incremental.nifi.snowflake;

import static org.assertj.core.api.Assertions.assertThat;

import io.incremental.nifi.contract.Passage;
import io.incremental.nifi.contract.Step;
import io.incremental.nifi.processors.LoadRecords;
import java.sql.SQLException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StagedFilesGoldenTest extends Golden {
    private Bucket bucket;

    @BeforeEach
    void fillBucket() {
        bucket = new Bucket(snowflake);
        bucket.put("orders/b.csv", "id,val", "1,007", "1,007");
        bucket.put("other/x.csv", "id,val", "9,x");
    }

    private Step load(String... properties) {
        return step(LoadRecords.class, "Table Name", "tgt", "Stage Location", "@landing/orders/")
                .with("File Format", "with_header")
                .with(properties);
    }

    @Test
    void eachFileIsAppendedOnce() {
        start("Dry Run", "true").through(load()).succeeded();
        assertThat(db.objects()).isEmpty();
        assertThat(run(load()).counts()).isEqualTo("read=2 inserted=2");
        bucket.put("orders/a.csv", "val,id", "007,1");
        bucket.put("orders/c.csv", "id,val,note", "2,c,new");
        Passage run = start();
        assertThat(golden("staged-files/append", run, load()).counts()).isEqualTo("read=2 inserted=2");
        run.through(load()).succeeded();
        run(load());
        assertThat(target()).containsExactly("1|007", "1|007", "1|007", "2|c");
        assertThat(db.rows("SELECT SUM(rows_read) FROM tgt__files")).containsExactly("4");

        bucket.put("orders/c.csv", "id,val,note", "2,c,new", "3,grown,new");
        start().through(load()).failed("BAD_DATA", "orders/c.csv", "has changed");
        db.execute("DELETE FROM tgt");
        assertThat(run(load()).counts()).isEqualTo("read=5 inserted=5");
    }

    @Test
    void withAKeyTheNewerFileWins() {
        bucket.put("orders/a.csv", "id,val", "1,newer");
        run(load("Business Key", "id"));
        assertThat(target()).containsExactly("1|newer");
        bucket.put("orders/b.csv", "id,val", "1,corrected");
        golden("staged-files/merge", start(), load("Business Key", "id"));
        assertThat(target()).containsExactly("1|corrected");
    }

    @Test
    void aFileIsNotLoadedTwiceByRunsThatOverlapOrFail() {
        run(load());
        bucket.put("orders/c.csv", "id,val", "2,c");
        db.tap(sql -> {
            if (sql.contains("stage=Record File")) {
                throw new SQLException("Connection reset", "08006");
            }
        });
        assertThat(start().through(load()).relationship()).isEqualTo("retry");
        AtomicBoolean first = new AtomicBoolean(true);
        db.tap(sql -> {
            if (sql.startsWith("COPY INTO") && first.getAndSet(false)) {
                start().through(load()).succeeded();
            }
        });
        assertThat(start().through(load()).relationship()).isEqualTo("waiting");
        assertThat(target()).containsExactly("1|007", "1|007", "2|c");
    }

    @Test
    void aVersionNeedsAType() {
        bucket.put("orders/b.csv", "id,val,v", "1,old,9");
        bucket.put("orders/a.csv", "id,val,v", "1,new,10");
        Step versioned = load("Business Key", "id", "Version Columns", "v");
        start().through(versioned).failed("INVALID_SETTING", "may sort wrongly");

        db.execute("CREATE TABLE tgt (id INTEGER, v INTEGER)");
        start().through(versioned).succeeded();

        assertThat(target()).containsExactly("1|new");
    }

    @Test
    void aFileThatCopyPassesOverFailsTheLoad() {
        snowflake.answer("COPY INTO", "status", "Copy executed with 0 files processed.");
        start().through(load()).failed("BAD_DATA", "0 of 1 file ");

        snowflake.answer(
                "SHOW FILE FORMATS", "name|type|format_options", "WITH_HEADER|JSON|{\"STRIP_OUTER_ARRAY\":true}");
        start().through(load("Business Key", "id")).failed("INVALID_SETTING", "Missing Fields");
    }

    @Test
    void aNumberIsNeverRoundedAndAWrongNameFails() {
        db.execute("CREATE TABLE tgt (id INTEGER, val NUMBER(9,1))");
        bucket.put("orders/b.csv", "id,val", "1,1.25");
        start().through(load()).failed("COLUMN_MISMATCH", "VAL");
        start().through(load("Stage Location", "@nope")).failed("MISSING_OBJECT", "Stage Location");
        assertThat(target()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "CSV, INVALID_SETTING, PARSE_HEADER",
        "Parquet, INVALID_SETTING, USE_LOGICAL_TYPE",
        "JSON, INVALID_SETTING, STRIP_OUTER_ARRAY",
        "XML, UNSUPPORTED, XML"
    })
    void aFormatThatWouldMisreadTheFilesIsRefused(String type, String code, String text) {
        String defaults = "{\"PARSE_HEADER\":false,\"USE_LOGICAL_TYPE\":false,\"MULTI_LINE\":true}";
        snowflake.answer(
                "SHOW FILE FORMATS", "name|type|format_options", "WITH_HEADER|%s|%s".formatted(type, defaults));
        start().through(load()).failed(code, text);
    }

    @Test
    void aFileWithoutColumnsIsNamed() {
        snowflake.answer("SELECT COLUMN_NAME", "COLUMN_NAME|TYPE|FILENAMES");
        assertThat(start().through(load()).succeeded().bulletins())
                .anyMatch(text -> text.contains("no columns") && text.contains("orders/b.csv"));
    }

    @Test
    void aTimeIsNeverCutDownToItsDate() {
        db.execute("CREATE TABLE tgt (id INTEGER, val DATE)");
        bucket.put("orders/b.csv", "id,val", "1,2024-01-01 10:30:00");
        start().through(load()).failed("COLUMN_MISMATCH", "VAL");
    }

    @Test
    void aBackslashEscapesOnlyIfTheFormatSaysSo() {
        String format =
                "WITH_HEADER|CSV|{\"PARSE_HEADER\":true,\"ESCAPE\":\"%s\",\"ESCAPE_UNENCLOSED_FIELD\":\"\\\\\"}";
        snowflake.answer("SHOW FILE FORMATS", "name|type|format_options", format.formatted("NONE"));
        start().through(load()).failed("INVALID_SETTING", "ESCAPE_UNENCLOSED_FIELD = NONE");

        snowflake.answer("SHOW FILE FORMATS", "name|type|format_options", format.formatted("\\\\"));
        bucket.listByStageName();
        start().through(load()).succeeded();
        assertThat(target()).containsExactly("1|007", "1|007");
    }

    @Test
    void aNameInAnotherCaseIsTheSameColumnUnlessOneFileHasBoth() {
        bucket.put("orders/c.csv", "ID,Val", "2,c");
        start().through(load()).succeeded();
        bucket.put("orders/d.csv", "id,val,VAL", "3,one,other");

        start().through(load()).failed("COLUMN_MISMATCH", "orders/d.csv", "differ only in case");

        assertThat(target()).containsExactly("1|007", "1|007", "2|c");
    }
}
