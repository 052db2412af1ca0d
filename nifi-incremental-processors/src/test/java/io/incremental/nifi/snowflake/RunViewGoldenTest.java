package io.incremental.nifi.snowflake;

import io.incremental.nifi.contract.Step;
import io.incremental.nifi.processors.RunView;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class RunViewGoldenTest extends Golden {
    @BeforeEach
    void createBranches() {
        tables("DATE", "stg_a", "stg_b");
    }

    @Test
    void sources() {
        golden("run-view/one-source", start(), step(RunView.class, "View Name", "rv", "Sources", "stg_a"));
        golden("run-view/union", start(), branches("Multi Source Strategy", "UNION"));
        golden("run-view/one-branch", start("sourcesuffix", "G_B"), branches("Suffix Length", "3"));
        golden("run-view/nested", start(), branches("View Name", "outer", "Sources", "rv, stg_a"));
    }

    @Test
    void usersSql() {
        Step view = step(RunView.class, "View Name", "\"My View\"");
        Step query = view.with("Query", "SELECT * FROM stg_a WHERE val = $parameters.text");
        golden("run-view/query", start("text", "it's a \\ b"), query);
        golden("run-view/query-deploy", start("Phase", "Deploy", "text", "x"), query);
        golden(
                "run-view/query-by-suffix-deploy",
                start("sourcesuffix", "DEPLOY"),
                view.with(
                        "View Name",
                        "by_suffix",
                        "Query",
                        "SELECT * FROM stg_a WHERE val IN ($parameters.sourcesuffix.list)"));
        golden("run-view/query-dry-run", start("Dry Run", "true", "text", "x"), query);
        golden(
                "run-view/override",
                start(),
                view.with("Override Create SQL", "CREATE OR REPLACE VIEW $this COPY GRANTS AS SELECT id FROM stg_a"));
    }

    @Test
    void aChangeOfSources() {
        tables("DATE", "new_b");
        insert("stg_a", "(1, 'a', '2024-01-10')");
        insert("stg_b", "(2, 'b', '2024-01-05')");
        insert("new_b", "(3, 'c', '2024-01-01')");
        start().through(branches(), incremental(), stage()).succeeded();

        golden("incremental-load/other-source", start().through(branches("Sources", "stg_a, new_b")), incremental());
    }
}
