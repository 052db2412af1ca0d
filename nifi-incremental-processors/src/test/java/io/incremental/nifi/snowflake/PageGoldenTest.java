package io.incremental.nifi.snowflake;

import io.incremental.nifi.bookkeeping.RunHistory;
import io.incremental.nifi.bookkeeping.SequenceTable;
import io.incremental.nifi.patterns.inspect.RowQuery;
import io.incremental.nifi.sql.ObjectName;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class PageGoldenTest extends Golden {
    @Test
    void pages() {
        tables("DATE", "stg_a", "stg_b");
        insert("stg_a", "(1, 'a', '2024-01-10')");
        pipeline().succeeded();
        db.takeSent();

        onPage(context -> new RunHistory(context, context.resolve(ObjectName.parse("load_sequence__history")))
                .summaries("JOB", Optional.of(Instant.parse("2024-01-01T00:00:00Z")), 50));
        onPage(context ->
                new SequenceTable(context, context.resolve(ObjectName.parse("load_sequence"))).unfinished("JOB"));
        compare("pages/runs", db.takeSent());

        RowQuery query = new RowQuery(List.of(new RowQuery.Filter("VAL", RowQuery.Test.CONTAINS, "a")), "TS", true, 1);
        inspect("tgt", table -> List.of(table.loads(), table.rows(query), table.captured()));
        inspect("inc", view -> view.watermarks(List.of(), "UTC").orElseThrow().pending());
        compare("pages/table", db.takeSent());
    }
}
