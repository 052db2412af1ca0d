package io.incremental.nifi.web;

import static org.assertj.core.api.Assertions.assertThat;

import io.incremental.nifi.contract.Contract;
import io.incremental.nifi.contract.Database;
import io.incremental.nifi.contract.Origin;
import io.incremental.nifi.contract.Passage;
import io.incremental.nifi.contract.Step;
import io.incremental.nifi.contract.TestWarehouse;
import io.incremental.nifi.contract.Warehouses;
import io.incremental.nifi.patterns.inspect.RowQuery;
import io.incremental.nifi.processors.CompareTables;
import io.incremental.nifi.processors.ReplicateDatabase;
import io.incremental.nifi.run.Json;
import io.incremental.nifi.run.Report;
import io.incremental.nifi.run.Run;
import io.incremental.nifi.run.RunAttributes;
import java.lang.ref.Reference;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.nifi.authorization.AccessDeniedException;
import org.apache.nifi.util.TestRunner;
import org.apache.nifi.web.NiFiWebConfigurationContext;
import org.apache.nifi.web.NiFiWebRequestContext;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What the pages make of the reports of processors that read a second database. */
class AnswersTest extends Contract {
    private static final String SOURCE_POOL = "Source Connection Pool";

    private Database source;

    @Override
    protected TestWarehouse open() {
        return Warehouses.duckDb();
    }

    @BeforeEach
    void fillSource() {
        source = Origin.DUCKDB.open();
        source.execute(
                "CREATE TABLE a (id INTEGER PRIMARY KEY, val VARCHAR)",
                "INSERT INTO a VALUES (2, 'private'), (1, 'x')",
                "CREATE TABLE b AS FROM a");
    }

    @AfterEach
    void closeSource() throws SQLException {
        source.close();
    }

    @Test
    void oneTableThatFailsLeavesTheOthersFresh() {
        TestRunner replicate = replicate().runner();
        Report whole = visit(replicate);
        source.execute("ALTER TABLE b ALTER id TYPE DOUBLE", "CREATE TABLE c AS FROM a");
        Report partial = visit(replicate);

        assertThat(made(partial, whole)).containsExactlyInAnyOrder("a fresh", "b failed", "c fresh");
        assertThat(made(partial)).containsExactlyInAnyOrder("a fresh", "c fresh");
    }

    @Test
    void aCopyIsPagedByItsKey() {
        start().through(replicate()).succeeded();

        RowQuery first = new RowQuery(List.of(), null, false, 0);
        assertThat(inspect("raw.a", table -> table.rows(first)).rows())
                .extracting(row -> row.text(0))
                .containsExactly("1", "2");
    }

    @Test
    void theNextRunOfAReplicationTakesOneConnection() {
        Set<Thread> threads = ConcurrentHashMap.newKeySet();
        db.tap(sql -> threads.add(Thread.currentThread()));
        source.execute("CREATE TABLE c AS FROM a", "CREATE TABLE d AS FROM a");

        Passage planned =
                start("Dry Run", "true").with(RunAttributes.RUN_ID, Run.PAGE).through(replicate());

        assertThat(planned.succeeded().stages("name")).contains("Create Table");
        assertThat(threads).hasSize(1);
    }

    @Test
    void aComparisonRefreshesATableOnlyIfItRepairs() {
        db.execute("CREATE TABLE tgt (id INTEGER, val VARCHAR)");

        assertThat(made(visit(compare().runner()))).isEmpty();
        assertThat(made(visit(compare().with("Repair", "true").runner()))).containsExactly("tgt fresh");
    }

    @Test
    void sampledRowsNeedTheRightToThePoolThatTheyCameThrough() {
        db.execute("CREATE TABLE tgt (id INTEGER, val VARCHAR)", "INSERT INTO tgt VALUES (2, 'other')");
        TestRunner compare = compare().runner();
        Report report = visit(compare);

        assertThat(new Redaction(allBut("")).of(report, true).notes())
                .anyMatch(note -> note.text().contains("private"));
        assertThat(new Redaction(allBut(SOURCE_POOL)).of(report, true).notes())
                .isNotEmpty()
                .noneMatch(note -> note.text().contains("private"));
        // The pages hold a processor only weakly.
        Reference.reachabilityFence(compare);
    }

    private Report visit(TestRunner runner) {
        Passage run = start();
        runner.clearTransferState();
        runner.enqueue(run.content(), run.attributes());
        runner.run();
        return Json.read(Step.outcome(runner, run).report().toString(), Report.class)
                .orElseThrow();
    }

    private static List<String> made(Report... newestFirst) {
        return LineageGraph.of(List.of(newestFirst), allBut("")).nodes().stream()
                .filter(node -> node.maker() != null)
                .map(node -> node.name().getLast() + (node.maker().failed() ? " failed" : " fresh"))
                .toList();
    }

    /** A user who may read and modify every component but one. */
    private static Rights allBut(String id) {
        InvocationHandler policies = (proxy, method, arguments) -> {
            if (((NiFiWebRequestContext) arguments[0]).getId().equals(id)) {
                throw new AccessDeniedException("No policy allows it.");
            }
            return null;
        };
        Class<?>[] types = {NiFiWebConfigurationContext.class};
        return new Rights(
                (NiFiWebConfigurationContext) Proxy.newProxyInstance(types[0].getClassLoader(), types, policies),
                "https");
    }

    private Step replicate() {
        return step(ReplicateDatabase.class, "Source Schema", "main", "Target Schema", "raw")
                .using(runner -> Step.addPool(runner, SOURCE_POOL, source));
    }

    private Step compare() {
        return step(CompareTables.class, "Source", "a", "Table Name", "tgt")
                .using(runner -> Step.addPool(runner, SOURCE_POOL, source));
    }
}
