package io.incremental.nifi.snowflake;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.incremental.nifi.contract.Contract;
import io.incremental.nifi.contract.TestWarehouse;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The stand-in notices what DuckDB would let pass. */
class TranslatedSnowflakeTest extends Contract {
    private static final String TAG = "\n/* job=J, run=R, stage=S */";

    private TranslatedSnowflake snowflake;

    @Override
    protected TestWarehouse open() {
        snowflake = new TranslatedSnowflake();
        return snowflake;
    }

    @BeforeEach
    void createTable() {
        db.execute("CREATE TABLE t (id INTEGER PRIMARY KEY)", "INSERT INTO t VALUES (1)");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '~',
            value = {
                "BEGIN | CREATE TEMPORARY TABLE u (id INTEGER) | ROLLBACK ~ DDL would commit",
                "BEGIN | SELECT nope FROM t | COMMIT | ROLLBACK ~ ROLLBACK must follow",
                "SELECT 1; SELECT 2 ~ one statement per call",
                "BEGIN ~ open transaction: true",
                "CREATE TEMPORARY TABLE u (id INTEGER) ~ [[DB, WORK, U]]",
                "ALTER SESSION SET TIMEZONE = 'UTC' ~ changes the pooled session",
                "SHOW STREAMS ~ must give an answer",
                "SELECT ROW_NUMBER() OVER (PARTITION BY id) FROM t ~ needs ORDER BY",
                "MERGE INTO t USING (SELECT 1 AS id UNION ALL SELECT 1) AS s ON t.id = s.id"
                        + " WHEN MATCHED THEN UPDATE SET id = 2 ~ match one target row"
            })
    void aBrokenRuleIsRecorded(String statements, String rule) throws SQLException {
        try (Connection connection = db.lend();
                Statement statement = connection.createStatement()) {
            for (String sql : statements.split(" \\| ")) {
                try {
                    statement.execute(sql + TAG);
                } catch (SQLException e) {
                    // A processor would report it and go on.
                }
            }
        }
        assertThat(snowflake.takeBreaches()).singleElement().asString().contains(rule);
    }

    @Test
    void anUntaggedStatementFailsTheTestAtItsEnd() throws SQLException {
        TranslatedSnowflake own = new TranslatedSnowflake();
        try (Connection connection = own.watch(own.connect())) {
            assertThatThrownBy(() -> connection.createStatement().execute("SELECT 1"))
                    .isInstanceOf(SQLException.class);
        }
        assertThatThrownBy(own::close).hasMessageContaining("job, run and stage");
    }

    @Test
    void quotedNamesAreExactAndKeysAreNotEnforced() {
        insert("t", "(1)");
        assertThat(db.rows("SELECT \"ID\" FROM \"T\"")).containsExactly("1", "1");
        assertThatThrownBy(() -> db.rows("SELECT \"id\" FROM t")).hasMessageContaining("\"id\" not found");
        assertThatThrownBy(() -> db.rows("SELECT id FROM \"t\"")).hasMessageContaining("t does not exist");
    }

    @Test
    void oneNullArgumentMakesTheseFunctionsNull() {
        assertThat(db.rows("SELECT GREATEST(id, NULL), LEAST(id, NULL), CONCAT_WS(',', 'a', NULL),"
                        + " CONCAT_WS(',', 'a', 'b') FROM t"))
                .containsExactly("null|null|null|a,b");
    }

    @Test
    void aTestCanAnswerWhatCannotBeTranslated() {
        snowflake
                .accept("CREATE TASK")
                .answer("SHOW STREAMS", "name|stale_after", "S|null")
                .instead("COPY INTO t", sql -> List.of("INSERT INTO t VALUES (2)"));
        db.execute("CREATE TASK k SCHEDULE = '5 MINUTES' AS SELECT 1", "COPY INTO t FROM @files");
        assertThat(db.rows("SHOW STREAMS LIKE 'S'")).containsExactly("S|null");
        assertThat(db.rows("SELECT id FROM t ORDER BY 1")).containsExactly("1", "2");
    }

    @Test
    void batchesAreBoundAndOtherSchemasCanBeMade() throws SQLException {
        db.execute("CREATE SCHEMA other", "CREATE TABLE other.t (id INTEGER)");
        try (Connection connection = db.lend();
                PreparedStatement insert = connection.prepareStatement("INSERT INTO other.t VALUES (?)" + TAG)) {
            for (int id = 2; id < 4; id++) {
                insert.setInt(1, id);
                insert.addBatch();
            }
            assertThat(insert.executeBatch()).containsExactly(1, 1);
        }
        assertThat(db.rows("SELECT id FROM db.other.t ORDER BY 1")).containsExactly("2", "3");
    }
}
