package io.incremental.nifi.snowflake;

import static org.assertj.core.api.Assertions.assertThat;

import io.incremental.nifi.contract.Step;
import io.incremental.nifi.processors.RunView;
import org.junit.jupiter.api.Test;

class WindowQueryGoldenTest extends Golden {
    @Test
    void join() {
        tables("INTEGER", "src");
        db.execute("CREATE TABLE names (code VARCHAR, name VARCHAR)", "CREATE TABLE known AS SELECT 'X' AS name");
        insert("src", "(1, 'x', 10), (2, 'y', 20)");
        insert("names", "('y', 'Y')");
        Step query = query("SELECT s.id, n.name AS val, s.ts FROM $source s JOIN names n ON n.code = s.val"
                + " LEFT JOIN known k ON k.name = n.name");
        Step stage = stage("Business Key", "id");
        start().through(incremental("Source", "src"), query, stage).succeeded();
        insert("names", "('z', 'Z')");
        start().through(incremental("Source", "src"), query, stage).succeeded();
        insert("names", "('x', 'X')");
        golden("persistent-stage/late-partner", start().through(incremental("Source", "src"), query), stage);
        assertThat(target()).containsExactly("1|X", "2|Y");
    }

    @Test
    void idleJoin() {
        tables("INTEGER", "src", "names");
        insert("src", "(1, 'x', 10), (2, 'y', 20)");
        insert("names", "(1, 'X', 1)");
        Step query = query("SELECT s.id, n.val, s.ts FROM $source s JOIN names n ON n.id = s.id");
        Step stage = stage("Business Key", "id");
        start().through(incremental("Source", "src"), query, stage).succeeded();
        golden("persistent-stage/idle-join", start().through(incremental("Source", "src"), query), stage);
        assertThat(db.rows("SELECT id FROM tgt__waiting")).containsExactly("2");
    }

    @Test
    void aggregate() {
        tables("INTEGER", "src");
        insert("src", "(1, 'x', 10), (2, 'x', 20)");
        Step query = query("SELECT val, COUNT(*) AS id, MAX(ts) AS ts FROM $source GROUP BY val");
        Step stage = stage("Business Key", "val");
        start().through(incremental("Source", "src"), query, stage).succeeded();
        db.execute("UPDATE src SET val = 'y', ts = 30 WHERE id = 2");
        golden("persistent-stage/moved-row", start().through(incremental("Source", "src"), query), stage);
        assertThat(target()).containsExactly("1|x", "1|y");
    }

    @Test
    void aggregateWithoutAKey() {
        tables("INTEGER", "src");
        insert("src", "(1, 'x', 10), (2, 'x', 20)");
        Step query = query("SELECT ts, COUNT(*) AS id, MAX(val) AS val FROM $source GROUP BY ts");
        start().through(incremental("Source", "src"), query, stage()).succeeded();
        insert("src", "(3, 'y', 20)");
        golden("persistent-stage/keyless-groups", start().through(incremental("Source", "src"), query), stage());
        assertThat(target()).containsExactly("1|x", "2|y");
    }

    private Step query(String sql) {
        return step(RunView.class, "View Name", "queried", "Query", sql);
    }
}
