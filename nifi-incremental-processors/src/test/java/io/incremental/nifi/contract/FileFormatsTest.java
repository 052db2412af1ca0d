package io.incremental.nifi.contract;

import static io.incremental.nifi.contract.RecordsContract.file;
import static io.incremental.nifi.contract.RecordsContract.reading;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.incremental.nifi.processors.LoadRecords;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.zip.GZIPOutputStream;
import org.apache.nifi.csv.CSVReader;
import org.apache.nifi.json.JsonTreeReader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** How files are read, which is the same for every warehouse. */
class FileFormatsTest extends Contract {
    @Override
    protected TestWarehouse open() {
        return Warehouses.duckDb();
    }

    private Step load(String... properties) {
        return step(LoadRecords.class, "Table Name", "tgt").with(properties);
    }

    private static Passage bytes(byte[] content) {
        return new Passage("success", file("").attributes(), content, List.of());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "\uFEFFid;val\r\n1;a, b\r\n;\r\n\r\n2;\r\n",
                "sep=;\nid;val;\n1;a, b;\n2;\"\"",
                "Payments, January\n\nid\tval\n1\ta, b\nid\tval\n2\t\n",
                "Payments,\n# exported today\nid, val\r1, \"a, b\"\r2, \r",
                "{\"id\":1,\"val\":\"a, b\"}\r\n\r\n{\"id\":2}",
                "[\n {\"id\": 2},\n {\"val\": \"a, b\", \"id\": 1}\n]"
            })
    void everyWayOfSavingGivesTheSameRows(String content) {
        load().send(file(content)).succeeded();
        assertThat(db.rows("SELECT id + 0, * EXCLUDE (id, load_sequence) FROM tgt ORDER BY id"))
                .containsExactly("1|a, b", "2|null");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '\'', textBlock = """
            id,val,amount~1,"a~b",2~2,b | BAD_DATA        | Line 4 has 2 fields
            id,amount~1,1,5             | BAD_DATA        | Line 2 has 3 fields
            id,val~1,a~2,"cut           | BAD_DATA        | line 3, a quoted value
            {"id":1}~{"id":2,"va        | BAD_DATA        | Line 2 is not valid JSON
            [{"id":1},                  | BAD_DATA        | not valid JSON
            {"id":1,"id":2}             | BAD_DATA        | Duplicate
            {"val":"\\ud83d"}           | BAD_DATA        | half of a Unicode character
            id~007                      | BAD_DATA        | leading zeros
            id;amount~1;1.200           | BAD_DATA        | thousands
            id,ratio~1,9007199254740993 | BAD_DATA        | more digits
            // today~{"id":1}           | BAD_DATA        | Line 1 is not valid JSON
            val,id,amount~a,1,2~Total,,2 | BAD_DATA        | line 3, looks like a total
            1,a~2,b                     | COLUMN_MISMATCH | no header
            id,load_sequence~1,77       | COLUMN_MISMATCH | load_sequence
            id,incr_rank~1,5            | COLUMN_MISMATCH | incr_rank
            <a><id>1</id></a>           | BAD_DATA        | Record Reader
            """)
    void c72WhatHasNoOneMeaningFailsByName(String lines, String code, String words) {
        db.execute("CREATE TABLE tgt (id INTEGER, val VARCHAR, amount DECIMAL(12,2), ratio DOUBLE)");
        load().send(file(lines.replace('~', '\n'))).failed(code, words);
        assertThat(target()).isEmpty();
    }

    @Test
    void aSeparatorInOneValueMakesNoTitleOfTheRowsAbove() {
        load().send(file("Full Name\nAnn\nBob|Rob\nCy\n")).succeeded();
        assertThat(db.rows("SELECT \"Full Name\" FROM tgt ORDER BY 1")).containsExactly("Ann", "Bob|Rob", "Cy");
    }

    @Test
    void aDecimalCommaFitsANumberColumnAndLeavesANewOneText() {
        db.execute("CREATE TABLE tgt (amount DECIMAL(12,2))");
        load().send(file("amount;sizes\n12,50;1,2\n")).succeeded();
        assertThat(db.rows("SELECT amount, sizes FROM tgt")).containsExactly("12.50|1,2");
    }

    @Test
    void c71TextIsDecodedExactlyOrNotAtAll() {
        String text = "id,val\n1,M\u00fcller \u20ac5\n";
        Passage windows = bytes(text.getBytes(Charset.forName("windows-1252")));
        load().send(windows).failed("BAD_DATA", "UTF-8", "Character Set");
        load().send(bytes(text.getBytes(Charset.forName("UTF-16LE")))).failed("BAD_DATA", "Character Set");
        for (Passage other : List.of(windows, bytes(text.getBytes(UTF_16)))) {
            reading(load(), CSVReader::new, Map.of()).send(other).failed("BAD_DATA", "Character Set");
        }
        load("Character Set", "Windows 1252").send(windows).succeeded();
        load().send(bytes(text.getBytes(UTF_16))).succeeded();
        assertThat(target()).containsExactly("1|M\u00fcller \u20ac5", "1|M\u00fcller \u20ac5");
    }

    @Test
    void gzipIsUnpackedAndMustBeWhole() throws IOException {
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(packed)) {
            out.write("id,val\n1,a\n".getBytes(UTF_8));
        }
        load().send(bytes(Arrays.copyOf(packed.toByteArray(), packed.size() - 4)))
                .failed("BAD_DATA", "cut short");
        load().send(bytes(packed.toByteArray())).succeeded();
        assertThat(target()).containsExactly("1|a");
    }

    @Test
    void jsonKeepsItsDigitsStringsAndEmptyRecords() {
        load().send(file("{\"n\": 12345678901234567.89, \"s\": \"12\", \"o\": {\"x\": [1.10, \"a\"]}}\n{\"n\": null}"))
                .succeeded();
        assertThat(db.rows("SELECT n, s || '', o FROM tgt ORDER BY n"))
                .containsExactly("12345678901234567.89|12|{\"x\":[1.10,\"a\"]}", "null|null|null");
    }

    @Test
    void parquetKeepsItsTypes(@TempDir Path folder) throws IOException {
        Path parquet = folder.resolve("rows.parquet");
        db.execute(
                """
                CREATE TABLE src AS SELECT '007' AS code, 12345678901234567.89 AS amount, 0.1::DOUBLE / 3 AS ratio,
                    0.1::FLOAT AS small, '\\x00\\xFF'::BLOB AS raw, TIMESTAMPTZ '2024-11-03 01:30:00.000001-05' AS seen,
                    DATE '2024-01-31' AS due, true AS paid, '' AS blank""",
                "INSERT INTO src (code) VALUES (NULL)",
                "COPY (SELECT *, {'a': [1]} AS nested FROM src) TO '" + parquet + "'");
        byte[] content = Files.readAllBytes(parquet);
        load().send(bytes(Arrays.copyOf(content, content.length / 2))).failed("BAD_DATA", "Parquet");
        load().send(bytes(content)).succeeded();
        assertThat(db.rows("SELECT * EXCLUDE (load_sequence) FROM tgt ORDER BY code"))
                .isEqualTo(db.rows("SELECT *, '{\"a\":[1]}' FROM src ORDER BY code"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '\'', textBlock = """
            id,val~1,007                          | leading zeros
            id,val~1,1234567.89                   | rounded 1234567.89
            id,val~1,C:\\new                      | backslashes
            {"id":1,"val":[12345678901234567.89]} | rounded 12345678901234567.89
            """)
    void whatAReaderHasDamagedIsNeverStored(String lines, String words) {
        reading(load(), lines.startsWith("{") ? JsonTreeReader::new : CSVReader::new, Map.of())
                .send(file(lines.replace('~', '\n')))
                .failed("BAD_DATA", words);
        assertThat(db.objects()).doesNotContain("tgt");
    }

    @Test
    void whatAReaderHasKeptLoads() {
        reading(load(), CSVReader::new, Map.of())
                .send(file("id,val,amount\n7,Agent 007,12.1\n8,\"a \\\"b\\\" 1234567.89 \uFFFD\",0.25\n"))
                .succeeded();
        assertThat(db.rows("SELECT id, val, amount FROM tgt ORDER BY id"))
                .containsExactly("7|Agent 007|12.10", "8|a \"b\" 1234567.89 \uFFFD|0.25");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "id"})
    void c68AFieldWithOneOfOurNamesIsKept(String key) {
        Step load = load("Business Key", key);
        String header = "id,source_suffix,is_deleted,is_current,start_time,end_time,rowid\n";
        load.send(file(header + "1,eu,true,no,77,x,5\n")).succeeded();
        load.send(file(header + "2,,,yes,78,y,5\n")).succeeded();
        assertThat(db.rows("SELECT * EXCLUDE (load_sequence) FROM tgt ORDER BY id"))
                .containsExactly("1|eu|true|no|77|x|5", "2|null|null|yes|78|y|5");
        load("Business Key", "id", "Soft Delete", "true")
                .send(file(header + "3,,,,,,\n"))
                .failed("COLUMN_MISMATCH", "is_deleted");
    }

    @Test
    void aMergedFileThatReturnsToItsOldContentIsAChange() {
        for (String value : List.of("a", "b", "a")) {
            load("Business Key", "id")
                    .send(file("state.csv", "id,val\n1.10," + value + "\n1.1,c\n"))
                    .succeeded();
        }
        assertThat(target()).containsExactly("1.1|c", "1.10|a");
    }

    @Test
    void equalPartsAndNamesakesInOtherFoldersAllLoad() {
        for (String attribute : List.of("fragment.index", "absolute.path")) {
            for (String value : List.of("1", "2", "2")) {
                load().send(file("a.csv", "id,val\n1,a\n").with(attribute, value))
                        .succeeded();
            }
        }
        assertThat(target()).hasSize(4);
    }

    @Test
    void aVersionThatWouldSortWronglyAsTextIsRefused() {
        db.execute("CREATE TABLE tgt (id INTEGER, val VARCHAR)");
        Step merge = load("Business Key", "id", "Version Columns", "val");
        merge.send(file("id,val\n1,9\n")).succeeded();
        merge.send(file("id,val\n1,10\n")).failed("COLUMN_MISMATCH", "wrong order");
        merge.send(file("id,val\n1,31/01/2024\n")).failed("COLUMN_MISMATCH", "wrong order");
    }
}
