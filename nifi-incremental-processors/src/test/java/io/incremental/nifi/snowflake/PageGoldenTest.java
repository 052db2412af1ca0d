package io.incremental.nifi.snowflake;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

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

    @Test
    void aGeospatialValueIsLoadedShownAndFoundAsText() {
        db.execute(
                "CREATE TABLE src (id INTEGER, place GEOGRAPHY)",
                "INSERT INTO src SELECT 1, TO_GEOGRAPHY('POINT(1 2)') UNION ALL SELECT 2, TO_GEOGRAPHY('POINT(3 4)')");
        assertThatThrownBy(() -> db.rows("SELECT CAST(place AS VARCHAR) FROM src"))
                .hasMessageContaining("cannot be cast");
        start().through(stage("Source", "src", "Business Key", "id")).succeeded();

        RowQuery query =
                new RowQuery(List.of(new RowQuery.Filter("PLACE", RowQuery.Test.CONTAINS, "(3 4")), "PLACE", false, 0);

        assertThat(inspect("tgt", table -> table.rows(query)).rows())
                .map(row -> row.text(1))
                .containsExactly("SRID=4326;POINT(3 4)");
    }
}
