package io.incremental.nifi.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.incremental.nifi.processors.DeferredMergeTask;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A PostgreSQL writer may have taken its snapshot before the triggers on its table were made. */
class OldSnapshotTest extends Contract {
    @Override
    protected TestWarehouse open() {
        return Warehouses.postgresql();
    }

    @ParameterizedTest
    @ValueSource(strings = {"Append Only", "Standard"})
    void itsRowsReachTheStream(String type) throws SQLException {
        tables("INTEGER", "src");
        insert("src", "(1, 'a', 10)");
        Step step = step(DeferredMergeTask.class, "Table Name", "tgt", "Source", "src", "Stream Type", type)
                .with("Business Key", "id", "Version Columns", "ts", "Development Mode", "true");
        try (Connection writer = db.warehouse().connect();
                Statement statement = writer.createStatement()) {
            statement.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1");
            run(step);
            statement.execute("INSERT INTO src VALUES (2, 'late', 10); COMMIT");
        }
        run(step);
        assertThat(target()).containsExactly("1|a", "2|late");
    }
}
