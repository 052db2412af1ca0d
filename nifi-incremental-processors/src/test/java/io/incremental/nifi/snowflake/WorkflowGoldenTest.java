package io.incremental.nifi.snowflake;

import io.incremental.nifi.contract.Passage;
import io.incremental.nifi.contract.Step;
import io.incremental.nifi.processors.ForEach;
import io.incremental.nifi.processors.RunSql;
import io.incremental.nifi.processors.RunView;
import io.incremental.nifi.processors.SqlTest;
import java.util.List;
import org.junit.jupiter.api.Test;

class WorkflowGoldenTest extends Golden {
    @Test
    void forEachQuery() {
        tables("DATE", "src");
        golden(
                "workflow/for-each-query",
                start(),
                step(ForEach.class, "Items From", "Query", "Query", "SELECT val FROM src"));
    }

    @Test
    void runSql() {
        Step sql = step(
                RunSql.class,
                "SQL",
                "#stage('Make') CREATE TABLE IF NOT EXISTS trail (n INTEGER) #stage('Fill') INSERT INTO trail VALUES (1)",
                "Parameter Query",
                "SELECT MAX(n) AS newest FROM trail");
        golden("run-sql/stages", start(), sql);
        golden(
                "run-sql/single-transaction",
                start(),
                sql.with("SQL", "DELETE FROM trail; INSERT INTO trail VALUES (2)", "Single Transaction", "true"));
        start().through(sql.with("Single Transaction", "true"))
                .failed("INVALID_TEMPLATE", "'Make' cannot be part of a transaction");
    }

    @Test
    void sqlTests() {
        tables("TIMESTAMP_NTZ", "src");
        insert("src", "(1, 'a', NULL)");
        Step test = step(SqlTest.class, "Source", "src", "Severity", "Warn", "Sample Size", "0", "Columns", "id, val");
        golden(
                "sql-test/ready-made",
                start(),
                test.with("Test", "Not Null"),
                test.with("Test", "Unique"),
                test.with("Test", "Accepted Values", "Accepted Values", "1, 2"),
                test.with("Test", "Relationship", "Parent Table", "src"),
                test.with("Test", "Freshness", "Columns", "ts"));
    }

    @Test
    void testsBeforeALoadCommits() {
        tables("DATE", "src");
        insert("src", "(1, 'a', NULL)");
        golden(
                "sql-test/before-commit",
                start(),
                stage("Source", "src", "not null", "id", "query negative", "SELECT * FROM $this WHERE id < 0"));
    }

    @Test
    void reopen() {
        Step view = step(RunView.class, "View Name", "rv", "Sources", "src");
        Passage failed = start().through(sequence(), view).failed("MISSING_OBJECT");
        db.takeSent();
        Passage closed = finish().send(failed);
        compare("workflow/fail", db.takeSent());
        tables("DATE", "src");
        golden("workflow/reopen", new Passage("success", closed.attributes(), closed.content(), List.of()), view);
    }
}
