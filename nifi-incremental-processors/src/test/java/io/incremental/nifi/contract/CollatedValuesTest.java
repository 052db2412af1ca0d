package io.incremental.nifi.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.incremental.nifi.processors.ExtractTable;
import java.sql.SQLException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;

/** A table whose text compares without regard to case still follows a change of case. */
class CollatedValuesTest {
    abstract static class Cases extends Contract {
        abstract String caseless();

        @BeforeEach
        void createTables() {
            String type = caseless();
            db.execute(
                    "CREATE TABLE src (id INTEGER, val %s, ts INTEGER)".formatted(type),
                    "CREATE TABLE tgt (id INTEGER, val %s, ts INTEGER)".formatted(type));
            insert("src", "(1, 'smith', 1), (2, 'jones', 2)");
        }

        @Test
        void aMergeTakesItAlsoFromBehindTheWatermark() {
            Step[] job = {incremental("Source", "src"), stage("Business Key", "id")};
            start().through(job).succeeded();

            db.execute("UPDATE src SET val = CASE WHEN id = 1 THEN 'Smith' ELSE 'Jones' END");
            start().through(job).succeeded();

            assertThat(target()).containsExactly("1|Smith", "2|Jones");
        }

        @Test
        void aHistoryGetsANewVersion() {
            db.execute("DROP TABLE tgt");
            Step history =
                    stage("Source", "src", "Business Key", "id", "Version Columns", "ts", "Keep History", "true");
            db.execute("ALTER TABLE src ALTER COLUMN ts TYPE DATE USING DATE '2024-01-01'");
            start().through(history).succeeded();

            db.execute("UPDATE src SET val = 'Smith', ts = '2024-01-02' WHERE id = 1");
            start().through(history).succeeded();

            assertThat(db.rows("SELECT val FROM tgt WHERE id = 1 ORDER BY ts")).containsExactly("smith", "Smith");
        }

        @Test
        void anExtractWithoutAKeyTakesIt() throws SQLException {
            try (Database source = Origin.DUCKDB.open()) {
                source.execute("CREATE TABLE src AS SELECT 1 AS id, 'smith' AS val, 1 AS ts");
                Step extract = step(ExtractTable.class, "Source", "src", "Table Name", "tgt", "Schema Drift", "Ignore")
                        .using(runner -> Step.addPool(runner, "Source Connection Pool", source));
                start().through(extract).succeeded();

                source.execute("UPDATE src SET val = 'Smith'");
                start().through(extract).succeeded();

                assertThat(target()).containsExactly("1|Smith");
            }
        }
    }

    @Nested
    class WithCitext extends Cases {
        @Override
        protected TestWarehouse open() {
            return Warehouses.postgresql();
        }

        @Override
        String caseless() {
            db.execute("CREATE EXTENSION citext");
            return "citext";
        }
    }

    @Nested
    class WithIcu extends Cases {
        @Override
        protected TestWarehouse open() {
            return Warehouses.postgresql();
        }

        @Override
        String caseless() {
            db.execute("CREATE COLLATION caseless (provider = icu, locale = 'und-u-ks-level2', deterministic = false)");
            return "text COLLATE caseless";
        }
    }

    @Nested
    class OnDuckDb extends Cases {
        @Override
        protected TestWarehouse open() {
            return Warehouses.duckDb();
        }

        @Override
        String caseless() {
            return "VARCHAR COLLATE NOCASE";
        }
    }
}
