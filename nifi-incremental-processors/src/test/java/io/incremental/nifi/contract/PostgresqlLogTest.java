package io.incremental.nifi.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.incremental.nifi.testing.PostgresServer;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.nifi.components.ConfigVerificationResult;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** ReplicateDatabase from PostgreSQL's logical replication. */
class PostgresqlLogTest extends LogSuite {
    private static PostgresServer server;

    @BeforeAll
    static void startServer() {
        server = PostgresServer.start(
                PostgresServer.installation(),
                PostgresServer.Fsync.OFF,
                "wal_level = logical",
                "wal_writer_delay = 10s",
                "max_replication_slots = 30");
    }

    @AfterAll
    static void stopServer() {
        if (server != null) {
            server.close();
        }
    }

    @BeforeEach
    void openSource() {
        connect(server.newDatabase(), "public");
        source.execute(
                "CREATE TABLE a (id integer PRIMARY KEY, val text)",
                "INSERT INTO a VALUES (1, 'a'), (2, 'b'), (3, 'c')");
    }

    private List<String> slot(String value) {
        return source.rows("SELECT " + value + " FROM pg_replication_slots WHERE database = current_database()");
    }

    private List<String> copy() {
        return db.rows("SELECT id, val FROM raw.a ORDER BY id");
    }

    @Test
    void followsEveryKindOfChange() {
        source.execute(
                "CREATE TABLE loose (id integer, val text)",
                "INSERT INTO loose VALUES (1, 'a'), (1, 'a')",
                "CREATE TABLE emptied (id integer PRIMARY KEY)",
                "INSERT INTO emptied VALUES (1)",
                "CREATE TABLE wider (id integer PRIMARY KEY)",
                "INSERT INTO wider VALUES (1)",
                "CREATE TABLE big (id integer PRIMARY KEY, n integer, body text)",
                "INSERT INTO big SELECT 1, 1, string_agg(md5(i::text), '') FROM generate_series(1, 999) AS i",
                "CREATE TABLE parts (id integer PRIMARY KEY, val text) PARTITION BY RANGE (id)",
                "CREATE TABLE low PARTITION OF parts FOR VALUES FROM (0) TO (10)",
                "CREATE TABLE high (val text, id integer NOT NULL)",
                "ALTER TABLE parts ATTACH PARTITION high FOR VALUES FROM (10) TO (20)",
                "INSERT INTO parts VALUES (1, 'a'), (2, 'b')");
        follow();
        source.execute(
                "UPDATE a SET val = 'A' WHERE id = 1",
                "UPDATE a SET id = 20 WHERE id = 2",
                "DELETE FROM a WHERE id = 3",
                "INSERT INTO a VALUES (4, 'x'), (5, 'x')",
                "UPDATE a SET val = NULL WHERE id = 4",
                "DELETE FROM a WHERE id = 5",
                "UPDATE loose SET val = 'b'",
                "TRUNCATE emptied",
                "ALTER TABLE wider ADD COLUMN more integer DEFAULT 7",
                "UPDATE big SET n = 2, id = 2",
                "UPDATE parts SET id = 11 WHERE id = 1",
                "CREATE TABLE added AS SELECT 1 AS id");

        Passage second = follow();

        assertThat(copy()).containsExactly("1|A", "4|null", "20|b");
        assertThat(compared(second)).containsExactlyInAnyOrder("loose", "emptied", "wider", "added");
        assertThat(second.notes()).anyMatch(note -> note.matches("Read \\d+ changes? from the log.*behind.*"));
        assertAsCompared("loose", "emptied", "wider", "big", "parts", "added");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void valuesArriveAsAComparisonGivesThem(boolean intoPostgresql) throws SQLException {
        if (intoPostgresql) {
            db.close();
            db = new Database(Warehouses.postgresql());
        }
        source.execute("CREATE TYPE mood AS ENUM ('glad')", "CREATE DOMAIN code AS char(4)", """
                CREATE TABLE plain (id uuid, at timestamptz, yes boolean DEFAULT TRUE, n bigint, r real, d float8,
                    amount numeric, padded code, t text, day date, wall timestamp, clock time, j json, jb jsonb,
                    bytes bytea, m mood, PRIMARY KEY (at, id))""", """
                CREATE TABLE odd (id text PRIMARY KEY, grid integer[], span tstzrange, gap interval, cash money, net inet,
                    twice integer GENERATED ALWAYS AS (length(id) * 2) STORED)""");
        follow();
        source.execute(
                """
                INSERT INTO plain VALUES (gen_random_uuid(), '1800-01-01 00:00:00.5+05:30', NULL, -9223372036854775808,
                    16777.215, 1.7976931348623157e308, 1.10, 'a', E'"\\\\N,\\n\\U0001F600', '1582-10-10',
                    '2024-03-10 02:30:00.000001', '23:59:59.999999', '{"a":  1.10}', '{"b":1}', '\\x00ff', 'glad')""",
                """
                INSERT INTO plain (id, at, d, day, wall, t, bytes) VALUES
                    (gen_random_uuid(), now(), 'NaN', '0044-03-15 BC', '0044-03-15 10:00 BC', '', ''),
                    (gen_random_uuid(), now(), '-Infinity', 'infinity', '-infinity', NULL, NULL),
                    (gen_random_uuid(), now(), 0, '12024-01-01', '12024-01-01', NULL, NULL)""",
                "INSERT INTO odd VALUES ('it''s', '{{1},{2}}', '[2024-01-01,)', '1 mon 2 days', 12.34, '10.0.0.1')");

        Passage run = follow();

        assertThat(compared(run)).as("%s", run.notes()).isEmpty();
        assertThat(run.counts()).isEqualTo("read=5 inserted=5");
        assertAsCompared("plain", "odd");
    }

    @Test
    void thePositionCommitsWithTheRowsAndIsConfirmedAfterwards() {
        follow();
        List<String> confirmed = slot("confirmed_flush_lsn");
        List<String> stored = db.rows("SELECT log_position FROM raw.replicated_tables__positions");
        source.execute("UPDATE a SET val = 'A' WHERE id = 1");
        db.tap(sql -> {
            if (sql.contains("stage=Record Load")) {
                throw new SQLException("Connection reset", "08006");
            }
        });

        assertThat(start().through(log()).relationship()).isEqualTo("retry");

        assertThat(copy()).contains("1|a");
        assertThat(db.rows("SELECT log_position FROM raw.replicated_tables__positions"))
                .isEqualTo(stored);
        assertThat(slot("confirmed_flush_lsn")).isEqualTo(confirmed);
        db.tap(sql -> {});
        assertThat(compared(follow())).isEmpty();
        assertThat(copy()).contains("1|A");
        assertThat(slot("confirmed_flush_lsn")).isNotEqualTo(confirmed);
    }

    @Test
    void changesAroundTheFirstLoadAreNotLost() throws SQLException {
        follow("Tables", "none");
        try (Connection writer = source.warehouse().connect();
                Statement statement = writer.createStatement()) {
            writer.setAutoCommit(false);
            statement.execute("INSERT INTO a VALUES (4, 'written before the table was published')");
            AtomicInteger looks = new AtomicInteger();
            source.tap(sql -> {
                if (sql.contains("stage=Look For Writers") && looks.incrementAndGet() == 2) {
                    writer.commit();
                }
            });
            db.tap(sql -> {
                if (sql.contains("stage=Store Position")) {
                    source.execute("DELETE FROM a WHERE id = 1");
                }
            });
            follow();
        }
        db.tap(sql -> {});
        assertThat(compared(follow())).isEmpty();
        assertThat(db.rows("SELECT id FROM raw.a ORDER BY id")).containsExactly("2", "3", "4");
    }

    @Test
    void aLostSlotOrCopyIsHealedByComparing() {
        follow();
        slot("pg_drop_replication_slot(slot_name)");
        source.execute("DELETE FROM a WHERE id = 1");
        assertThat(follow().bulletins()).anyMatch(text -> text.contains("has lost the slot"));
        assertThat(copy()).containsExactly("2|b", "3|c");

        source.execute("DELETE FROM a WHERE id = 2");
        slot("pg_replication_slot_advance(slot_name, pg_current_wal_lsn())");
        assertThat(follow().bulletins()).anyMatch(text -> text.contains("no longer reaches back"));
        assertThat(copy()).containsExactly("3|c");

        for (String damage : List.of("DELETE FROM raw.a", "DROP TABLE raw.a")) {
            db.execute(damage);
            follow();
            assertThat(copy()).containsExactly("3|c");
        }
    }

    @Test
    void theSlotAdvancesWhileIdleAndGoesWithTheFlow() {
        follow("Tables", "a");
        source.execute("CREATE TABLE other AS SELECT generate_series(1, 1000) AS id");
        String written = source.rows("SELECT pg_current_wal_lsn()").getFirst();

        assertThat(follow("Tables", "a").stages("name")).doesNotContain("Read Log", "Record Load");

        assertThat(slot("confirmed_flush_lsn >= '" + written + "'")).containsExactly("true");
        start("Phase", "Undeploy").through(log("Tables", "a")).succeeded();
        assertThat(slot("1")).isEmpty();
        assertThat(source.rows("SELECT 1 FROM pg_publication")).isEmpty();

        follow("Tables", "a");
        follow("Tables", "a", "Method", "Compare");
        assertThat(slot("1")).isEmpty();
    }

    @Test
    void aTableWithoutAReplicaIdentityIsNeverPublished() {
        source.execute(
                "CREATE TABLE nothing (id integer PRIMARY KEY)",
                "ALTER TABLE nothing REPLICA IDENTITY NOTHING",
                "CREATE TABLE deferred (id integer PRIMARY KEY DEFERRABLE)",
                "CREATE UNLOGGED TABLE fleeting (id integer PRIMARY KEY)",
                "CREATE TABLE whole (id integer)",
                "ALTER TABLE whole REPLICA IDENTITY FULL");
        follow();
        assertThat(source.rows("SELECT tablename FROM pg_publication_tables")).containsExactlyInAnyOrder("a", "whole");

        source.execute("ALTER TABLE a DROP CONSTRAINT a_pkey");
        assertThat(compared(follow())).containsExactlyInAnyOrder("a", "nothing", "deferred", "fleeting");
        source.execute("UPDATE a SET val = 'z'", "DELETE FROM nothing", "DELETE FROM deferred");
    }

    @Test
    void keepsDeletedRowsAndHistory() {
        Step soft = log("Soft Delete", "true");
        Step history = log("Keep History", "true", "Target Schema", "past");
        start().through(soft, history).succeeded();
        source.execute("UPDATE a SET val = 'A' WHERE id = 1", "DELETE FROM a WHERE id > 1");
        start().through(soft, history).succeeded();
        source.execute("INSERT INTO a VALUES (2, 'b')");

        assertThat(compared(start().through(soft, history).succeeded())).isEmpty();

        assertThat(db.rows("SELECT id, val, is_deleted FROM raw.a ORDER BY id"))
                .containsExactly("1|A|false", "2|b|false", "3|c|true");
        assertThat(db.rows("SELECT id, val, is_current FROM past.a ORDER BY id, start_time"))
                .containsExactly("1|a|false", "1|A|true", "2|b|false", "2|b|true", "3|c|false");
    }

    @Test
    void verifyNamesEachMissingSettingAndGrant() throws SQLException {
        assertThat(log().verify(Map.of()).getFirst().getOutcome())
                .isEqualTo(ConfigVerificationResult.Outcome.SUCCESSFUL);
        assertThat(slot("1")).isEmpty();
        assertThat(log("Source Password", "wrong").verify(Map.of()).getFirst().getExplanation())
                .contains("Source Password");

        source.close();
        connect(PostgresServer.shared().newDatabase(), "public");
        source.execute(
                "CREATE TABLE a (id integer PRIMARY KEY)", "CREATE ROLE log_reader", "GRANT SELECT ON a TO log_reader");
        source.setUpSessions("SET ROLE log_reader");
        assertThat(log().verify(Map.of()).getFirst().getExplanation())
                .contains(
                        "wal_level = logical",
                        "ALTER ROLE log_reader REPLICATION",
                        "GRANT CREATE ON DATABASE",
                        "does not own");
    }

    @Test
    void aPublicationOfAnAdministratorIsLeftAsItIs() {
        source.execute(
                "CREATE ROLE follower REPLICATION",
                "CREATE TABLE b (id integer PRIMARY KEY)",
                "ALTER TABLE b OWNER TO follower",
                "GRANT SELECT ON a TO follower",
                "CREATE PUBLICATION incremental_theirs FOR TABLE a",
                "ALTER TABLE a DROP CONSTRAINT a_pkey");
        source.execute("ALTER ROLE follower LOGIN PASSWORD '%s'".formatted(url.replaceFirst(".*password=", "")));
        source.setUpSessions("SET ROLE follower");

        Passage run = follow("Log Name", "theirs");

        assertThat(copy()).hasSize(3);
        assertThat(run.bulletins()).anyMatch(text -> text.contains("ALTER PUBLICATION incremental_theirs DROP TABLE"));
        Passage undeployed =
                start("Phase", "Undeploy").through(log("Log Name", "theirs")).succeeded();
        assertThat(undeployed.bulletins()).anyMatch(text -> text.contains("DROP PUBLICATION incremental_theirs"));
        assertThat(slot("1")).isEmpty();
    }

    @Test
    void comparingDropsTheSlotOfAFirstRunThatStoredNoPosition() {
        follow();
        db.execute("DELETE FROM raw.replicated_tables__positions");
        follow("Method", "Compare");
        assertThat(slot("1")).isEmpty();
    }

    @Test
    void commitsThatAreNotFlushedYetAreNotPassedOver() {
        source.setUpSessions("SET synchronous_commit = off");
        follow();
        for (int id = 1; id <= 2; id++) {
            source.execute("SET synchronous_commit = off", "DELETE FROM a WHERE id = " + id);
            follow();
        }
        assertThat(copy()).containsExactly("3|c");
    }

    @Test
    void aTableThatLagsBringsNoOldChangesToAnother() {
        source.execute("CREATE TABLE b (id integer PRIMARY KEY, n integer)");
        follow();
        source.execute(
                "DELETE FROM a WHERE id = 1",
                "INSERT INTO b VALUES (1, 5)",
                "ALTER TABLE b ALTER n TYPE integer USING n * 100");
        db.tap(sql -> {
            if (sql.contains("stage=Store Position") && sql.contains("IN ('a')")) {
                throw new SQLException("Connection reset", "08006");
            }
        });
        assertThat(start().through(log()).relationship()).isEqualTo("retry");
        db.tap(sql -> {});
        source.execute("INSERT INTO b VALUES (2, 7)");

        assertThat(compared(follow())).isEmpty();

        assertThat(copy()).containsExactly("2|b", "3|c");
        assertThat(db.rows("SELECT id, n FROM raw.b ORDER BY id")).containsExactly("1|500", "2|7");
    }

    @Test
    void changesThatTheLogNamesMisleadinglyArrive() {
        source.execute(
                "CREATE TABLE shifted (id integer PRIMARY KEY DEFERRABLE)",
                "ALTER TABLE shifted REPLICA IDENTITY FULL",
                "INSERT INTO shifted VALUES (1), (2)",
                "CREATE TABLE spatial_ref_sys (id integer PRIMARY KEY, amount numeric(5, 2))",
                "CREATE TABLE \"o.d\"\"d 'one\" (id integer PRIMARY KEY)");
        follow();
        source.execute(
                "UPDATE shifted SET id = id + 1",
                "INSERT INTO spatial_ref_sys VALUES (1, 'NaN')",
                "INSERT INTO \"o.d\"\"d 'one\" VALUES (1)",
                "ALTER TABLE a RENAME TO aside",
                "DELETE FROM aside WHERE id > 1",
                "ALTER TABLE aside RENAME TO a");

        follow();

        String odd = db.rows("SELECT table_name FROM information_schema.tables"
                        + " WHERE table_schema = 'raw' AND table_name LIKE 'o%one'")
                .getFirst();
        assertThat(List.of(
                        copy(),
                        db.rows("SELECT id FROM raw.shifted ORDER BY id"),
                        db.rows("SELECT id, amount FROM raw.spatial_ref_sys"),
                        db.rows("SELECT id FROM raw.\"%s\"".formatted(odd.replace("\"", "\"\"")))))
                .containsExactly(List.of("1|a"), List.of("2", "3"), List.of("1|NaN"), List.of("1"));
    }

    @Test
    void rowsThatAPolicyComesToShowArrive() {
        source.execute(
                "CREATE ROLE tenant REPLICATION",
                "GRANT CREATE ON DATABASE %s TO tenant"
                        .formatted(source.rows("SELECT current_database()").getFirst()),
                "CREATE TABLE shown AS SELECT 1 AS id",
                "GRANT ALL ON shown TO tenant",
                "ALTER TABLE a OWNER TO tenant, ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY",
                "CREATE POLICY listed ON a USING (id IN (SELECT id FROM shown))");
        source.setUpSessions("SET ROLE tenant");
        follow("Tables", "a");
        source.execute("UPDATE shown SET id = 2");
        follow("Tables", "a");
        assertThat(copy()).containsExactly("2|b");
    }
}
