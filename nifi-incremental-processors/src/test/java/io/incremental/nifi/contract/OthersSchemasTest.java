package io.incremental.nifi.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.incremental.nifi.processors.ExtractTable;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Keys, targets and references as other people's databases have them. */
class OthersSchemasTest extends Contract {
    @Override
    protected TestWarehouse open() {
        return Warehouses.postgresql();
    }

    private Step extract(Database source) {
        return step(ExtractTable.class, "Table Name", "tgt", "Source", "src", "Watermark Column", "ts")
                .using(runner -> Step.addPool(runner, "Source Connection Pool", source));
    }

    @ParameterizedTest
    @CsvSource({"POSTGRESQL, citext", "MARIADB, VARCHAR(40)", "DUCKDB, VARCHAR COLLATE NOCASE"})
    void c66AKeyThatIgnoresCaseIsOneRow(Origin origin, String type) throws SQLException {
        try (Database source = origin.open()) {
            if (origin == Origin.POSTGRESQL) {
                source.execute("CREATE EXTENSION citext");
            }
            source.execute(
                    "CREATE TABLE src (id " + type + " PRIMARY KEY, val VARCHAR(9), ts INTEGER)",
                    "INSERT INTO src VALUES ('Ann@x.org', 'a', 1)");
            Step[] within = {incremental("Source", "src"), stage()};
            Step[] there = Arrays.stream(within)
                    .map(step -> new Step(source, step.type(), step.properties(), step.services()))
                    .toArray(Step[]::new);
            for (String next : List.of("ann@x.org", "done")) {
                run(extract(source));
                if (origin != Origin.MARIADB) {
                    start().through(there).succeeded();
                }
                source.execute("UPDATE src SET id = '" + next + "', val = 'b', ts = 2");
            }
            assertThat(target()).containsExactly("ann@x.org|b");
            if (origin != Origin.MARIADB) {
                assertThat(source.rows("SELECT id, val FROM tgt")).containsExactly("ann@x.org|b");
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "true"})
    void c46AndC67AMergedTableNeverStartsToAppend(String use) throws SQLException {
        try (Database source = Origin.POSTGRESQL.open()) {
            Step extract = use.isEmpty() ? extract(source) : extract(source).with("Use Primary Key", use);
            source.execute(
                    "CREATE TABLE src (id INTEGER PRIMARY KEY, val TEXT, ts INTEGER)",
                    "INSERT INTO src VALUES (1, 'a', 1)");
            run(extract);
            source.execute("CREATE TABLE child () INHERITS (src)", "UPDATE src SET val = 'b', ts = 2");
            run(extract);
            assertThat(target()).containsExactly("1|b");

            if (!use.isEmpty()) {
                db.execute("UPDATE tgt__loads SET run_id = 'hidden' WHERE run_id = ''");
                extract.send(start()).failed("INVALID_SETTING", "no longer has a primary key");
                db.execute("UPDATE tgt__loads SET run_id = '' WHERE run_id = 'hidden'");
            }
            source.execute(
                    "DROP TABLE child",
                    "ANALYZE src",
                    "ALTER TABLE src DROP CONSTRAINT src_pkey, ADD PRIMARY KEY (id, ts)");
            extract.send(start()).failed("DEFINITION_CHANGED", "primary key is now");
            source.execute("ALTER TABLE src ADD load_sequence INTEGER DEFAULT 77");
            extract.with("Business Key", "id").send(start()).failed("COLUMN_MISMATCH", "LOAD_SEQUENCE");
        }
    }

    @ParameterizedTest
    @CsvSource({"false, id", "true, id", "true, ''"})
    void c69TheUserMadeTheTarget(boolean extracted, String key) {
        String role = "loader_" + UUID.randomUUID().toString().substring(0, 8);
        tables("INTEGER", "src");
        db.execute(
                "CREATE ROLE " + role,
                "GRANT ALL ON SCHEMA public TO " + role,
                "GRANT SELECT ON src TO " + role,
                "CREATE TABLE tgt (id INTEGER GENERATED ALWAYS AS IDENTITY PRIMARY KEY, val VARCHAR(40), ts INTEGER)",
                "ALTER TABLE tgt OWNER TO " + role + ", ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY",
                "CREATE POLICY everything ON tgt USING (TRUE)",
                "GRANT ALL ON src TO " + role);
        db.setUpSessions("SET ROLE " + role);
        Step[] steps = extracted
                ? new Step[] {extract(db).with("Business Key", key)}
                : new Step[] {incremental("Source", "src"), stage("Business Key", key)};
        insert("src", "(7, 'a', 1)");
        run(steps);
        insert("src", "(9, 'b', 2)");
        run(steps);
        assertThat(target()).containsExactly("7|a", "9|b");
    }

    @Test
    void c70AReloadLeavesTheRowsThatReferToTheTable() {
        tables("INTEGER", "src");
        insert("src", "(1, 'wrong', 20), (2, 'gone', 10)");
        run(incremental("Source", "src"), stage("Business Key", "id"));
        db.execute(
                "ALTER TABLE tgt ADD PRIMARY KEY (id)",
                "CREATE TABLE lines (id INTEGER REFERENCES tgt ON DELETE CASCADE)",
                "INSERT INTO lines VALUES (1)");
        refill("src", "(1, 'a', 10)");

        start("fullreload", "true")
                .through(incremental("Source", "src"), stage())
                .failed("INVALID_SETTING", "refer");
        start("fullreload", "true")
                .through(incremental("Source", "src"), stage("Business Key", "id"))
                .succeeded();
        assertThat(target()).containsExactly("1|a");
        assertThat(db.rows("SELECT id FROM lines")).containsExactly("1");
    }
}
