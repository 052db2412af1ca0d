package io.incremental.nifi.snowflake;

import static org.assertj.core.api.Assertions.assertThat;

import io.incremental.nifi.contract.Database;
import io.incremental.nifi.contract.Origin;
import io.incremental.nifi.contract.Step;
import io.incremental.nifi.processors.ExtractTable;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;

class SnapshotGoldenTest extends Golden {
    @Test
    void historyWithoutVersions() {
        db.execute("CREATE TABLE src (id INTEGER, val VARCHAR(9))");
        insert("src", "(1, 'a')");
        Step history = stage("Source", "src", "Business Key", "id", "Keep History", "true");
        start().through(history).succeeded();
        refill("src", "(1, 'b')");
        golden("snapshot/history", start(), history);
        assertThat(target()).containsExactly("1|a", "1|b");
    }

    @Test
    void extractWithoutKeyOrWatermark() throws SQLException {
        try (Database source = Origin.DUCKDB.open()) {
            source.execute("CREATE TABLE src (id INTEGER, val VARCHAR(9))", "INSERT INTO src VALUES (1, 'a')");
            Step extract = step(ExtractTable.class, "Source", "src", "Table Name", "tgt")
                    .using(runner -> Step.addPool(runner, "Source Connection Pool", source));
            start().through(extract).succeeded();
            source.execute("UPDATE src SET val = 'b'");
            golden("snapshot/extract", start(), extract);
            assertThat(target()).containsExactly("1|b");
        }
    }
}
