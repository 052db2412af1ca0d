package io.incremental.nifi.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.incremental.nifi.patterns.inspect.RowQuery;
import io.incremental.nifi.processors.RunView;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;

/** On PostgreSQL a reader of a view holds up its replacement. */
class PageGivesWayTest extends Contract {
    private static final String SLEEPERS = "SELECT pid FROM pg_stat_activity WHERE datname = current_database()"
            + " AND wait_event = 'PgSleep' AND query_start < now() - INTERVAL '150 ms'";

    @Override
    protected TestWarehouse open() {
        return Warehouses.postgresql();
    }

    @Test
    void aLoadCancelsAPageThatReadsItsViewAndNoOtherReader() throws Exception {
        db.execute("CREATE TABLE src AS SELECT 1 AS id");
        Step view = step(RunView.class, "View Name", "v", "Query", "SELECT id FROM src WHERE pg_sleep(60) IS NOT NULL");
        start().through(view).succeeded();
        try (ExecutorService threads = Executors.newCachedThreadPool()) {
            Future<?> page =
                    threads.submit(() -> inspect("v", slow -> slow.rows(new RowQuery(List.of(), null, false, 0))));
            threads.submit(() -> db.rows("SELECT 1 FROM pg_sleep(60)"));
            while (db.rows(SLEEPERS).size() < 2 && !page.isDone()) {
                Thread.sleep(20);
            }

            start().through(view.with("Query", "SELECT id + 1 AS id FROM src")).succeeded();

            assertThatThrownBy(page::get).hasMessageContaining("canceling statement");
            assertThat(db.rows("SELECT pg_cancel_backend(pid) FROM (" + SLEEPERS + ") AS other"))
                    .containsExactly("true");
        }
        assertThat(db.rows("SELECT id FROM v")).containsExactly("2");
    }
}
