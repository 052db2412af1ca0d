package io.incremental.nifi.load;

import static org.assertj.core.api.Assertions.assertThat;

import io.incremental.nifi.contract.Contract;
import io.incremental.nifi.contract.Step;
import io.incremental.nifi.contract.TestWarehouse;
import io.incremental.nifi.contract.Warehouses;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;

/** A merge that retains values hands the table's row on as further columns, whatever their names and their number. */
class RetainedValuesTest {
    private abstract static class Retaining extends Contract {
        void requireRetained(String moreColumns) {
            db.execute(
                    "CREATE TABLE src (id INTEGER, val VARCHAR(40), ts INTEGER, op VARCHAR(1), " + moreColumns + ")");
            Step load = stage("Source", "src", "Business Key", "id", "Version Columns", "ts", "Operation Column", "op")
                    .with("Soft Delete", "true", "Retain Last Non-Deleted Values", "true");
            db.execute("INSERT INTO src (id, val, ts, op) VALUES (1, 'a', 10, 'I')");
            start().through(load).succeeded();
            db.execute("UPDATE src SET val = NULL, ts = 20, op = 'D'");
            start().through(load).succeeded();
            assertThat(db.rows("SELECT val, ts, is_deleted FROM tgt")).containsExactly("a|20|true");
        }
    }

    @Nested
    class OnDuckDb extends Retaining {
        @Override
        protected TestWarehouse open() {
            return Warehouses.duckDb();
        }

        @Test
        void oneNameMayBeginAnother() {
            requireRetained("\"size\" INTEGER, \"size\"\"\" INTEGER");
        }

        @Test
        void theTableMaySpellItsColumnsInAnotherCase() {
            db.execute("CREATE TABLE tgt (ID INTEGER, VAL VARCHAR, TS INTEGER, IS_DELETED BOOLEAN,"
                    + " LAST_LIVE_TS INTEGER)");
            requireRetained("more INTEGER");
        }
    }

    @Nested
    class OnPostgresql extends Retaining {
        @Override
        protected TestWarehouse open() {
            return Warehouses.postgresql();
        }

        @Test
        void aTableMayHaveOverHalfOfTheColumnsThatAQueryCan() {
            requireRetained(IntStream.range(0, 830)
                    .mapToObj(number -> "c" + number + " INTEGER")
                    .collect(Collectors.joining(", ")));
        }
    }
}
