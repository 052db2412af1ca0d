package io.incremental.nifi.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.incremental.nifi.patterns.inspect.Inspection;
import io.incremental.nifi.plan.Journal;
import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.plan.WorkKeys;
import io.incremental.nifi.processors.FinishJob;
import io.incremental.nifi.processors.IncrementalLoad;
import io.incremental.nifi.processors.LoadSequence;
import io.incremental.nifi.processors.PersistentStage;
import io.incremental.nifi.processors.RunView;
import io.incremental.nifi.processors.StartJob;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.run.Parameters;
import io.incremental.nifi.run.Phase;
import io.incremental.nifi.run.Run;
import io.incremental.nifi.sql.ObjectName;
import io.incremental.nifi.template.TemplateFolder;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.apache.nifi.processor.Processor;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** What the suites share: an empty schema, and processors wired to it. */
public abstract class Contract {
    protected Database db;

    protected abstract TestWarehouse open();

    @BeforeEach
    void openDatabase() {
        db = new Database(open());
    }

    @AfterEach
    void closeDatabase() throws SQLException {
        if (db != null) {
            db.close();
        }
    }

    protected void needs(TestWarehouse.Feature feature) {
        assumeTrue(db.warehouse().has(feature), "needs " + feature);
    }

    protected Step step(Class<? extends Processor> type, String... properties) {
        return new Step(db, type, Map.of(), runner -> {}).with(properties);
    }

    protected Passage start(String... properties) {
        return step(StartJob.class, "Job Name", "JOB").with(properties).send(Passage.blank());
    }

    protected Step sequence(String... properties) {
        return step(LoadSequence.class, "Sequence Table", "load_sequence").with(properties);
    }

    /** The view rv over the branches stg_a and stg_b. */
    protected Step branches(String... properties) {
        return step(RunView.class, "View Name", "rv", "Sources", "stg_a, stg_b", "Filter By Source Suffix", "true")
                .with(properties);
    }

    /** The view inc, of the rows that tgt needs by ts. */
    protected Step incremental(String... properties) {
        return step(IncrementalLoad.class, "View Name", "inc", "Persistent Table", "tgt", "Watermark Column", "ts")
                .with(properties);
    }

    protected Step stage(String... properties) {
        return step(PersistentStage.class, "Table Name", "tgt").with(properties);
    }

    protected Step finish() {
        return step(FinishJob.class);
    }

    /** Runs the steps as one run of a numbered job, which must succeed. */
    protected Passage run(Step... steps) {
        return start().through(sequence()).through(steps).through(finish()).succeeded();
    }

    /** The guide's pipeline for a selection of branches. */
    protected Passage pipeline(String... startProperties) {
        return start(startProperties)
                .through(sequence(), branches(), incremental(), stage("Business Key", "id"), finish());
    }

    /** Creates tables with the columns id, val and ts. */
    protected void tables(String timeType, String... names) {
        for (String name : names) {
            db.execute("CREATE TABLE " + name + " (id INTEGER, val VARCHAR(40), ts " + timeType + ")");
        }
    }

    protected void insert(String table, String rows) {
        db.execute("INSERT INTO " + table + " VALUES " + rows);
    }

    protected void refill(String table, String rows) {
        db.execute("DELETE FROM " + table);
        insert(table, rows);
    }

    protected List<String> target() {
        return db.rows("SELECT id, val FROM tgt ORDER BY id NULLS LAST, val NULLS LAST");
    }

    /** Reads the warehouse as a page does. */
    protected <T> T onPage(Function<RunContext, T> work) {
        Run run = new Run(Run.PAGE, "Advanced", Phase.RUN, false, new Parameters(Map.of()), null);
        try (Connection connection = db.lend()) {
            WorkKeys keys = new WorkKeys(Lineage.NONE, "", Instant.now());
            return work.apply(new RunContext(
                    connection, run, new Journal(""), Duration.ofSeconds(30), TemplateFolder.NONE, keys));
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    protected <T> T inspect(String object, Function<Inspection, T> question) {
        return onPage(context -> question.apply(new Inspection(context, context.resolve(ObjectName.parse(object)))));
    }

    protected static <T> List<T> together(List<Callable<T>> tasks) throws Exception {
        CyclicBarrier barrier = new CyclicBarrier(tasks.size());
        try (ExecutorService threads = Executors.newFixedThreadPool(tasks.size())) {
            List<Future<T>> futures = tasks.stream()
                    .map(task -> threads.submit(() -> {
                        barrier.await();
                        return task.call();
                    }))
                    .toList();
            List<T> results = new ArrayList<>();
            for (Future<T> future : futures) {
                results.add(future.get());
            }
            return results;
        }
    }

    /** Like a queue in front of each step: a run that has to wait is offered again. */
    protected static Passage patiently(Passage start, Step... steps) throws InterruptedException {
        Passage passage = start;
        for (Step step : steps) {
            Passage next = step.send(passage);
            for (int look = 0; next.relationship().equals("waiting") && look < 3000; look++) {
                Thread.sleep(20);
                next = step.send(passage);
            }
            passage = next.succeeded();
        }
        return passage;
    }

    /** A statement takes effect, but its answer is lost. If there are fewer statements, the run succeeds. */
    protected void interrupt(Passage run, Step step, int afterStatements) {
        AtomicInteger left = new AtomicInteger(afterStatements);
        db.tap(new Database.Tap() {
            @Override
            public void before(String sql) {}

            @Override
            public void after(String sql) throws SQLException {
                if (left.getAndDecrement() == 0) {
                    throw new SQLException("Connection reset", "08006");
                }
            }
        });
        Passage first = run.through(step);
        assertThat(first.relationship()).as(first.error()).isIn("success", "retry");
        db.tap(sql -> {});
    }
}
