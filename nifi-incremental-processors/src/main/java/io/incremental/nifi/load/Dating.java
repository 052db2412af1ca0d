package io.incremental.nifi.load;

import io.incremental.nifi.bookkeeping.LoadLog;
import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Kind;
import io.incremental.nifi.sql.Syntax;
import io.incremental.nifi.sql.SystemColumn;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * For the history of a source that does not say when its rows changed. A row that differs from its key's last version
 * gets the time of the load, in a column that then serves as the version.
 */
record Dating(RunContext context, LoadTables tables, Columns key, Optional<Operations> operations) {
    static Column column(final Syntax syntax) {
        return new Column(syntax.fold("VERSION_TIME"), "TIMESTAMP WITH TIME ZONE", Kind.TIMESTAMP_TZ);
    }

    Batch date(final Batch batch) {
        final Column time = column(context.syntax());
        final Versions none = new Versions(context.expressions(), key.with(List.of()));
        final Columns values = batch.columns().without(key);
        final Columns compared = values.without(SystemColumn.SOURCE_SUFFIX.column(context.syntax()))
                .without(key.with(operations.map(Operations::column).stream().toList()));
        // A row that ReconcileDeletes has closed starts a new version when it is back, even with the same values.
        final String unchanged = ("t.INCR_STEP NOT IN (%s) AND (t.INCR_IS_DELETED AND b.INCR_DELETED = 1"
                        + " OR (t.INCR_STEP <> 0 OR NOT t.INCR_IS_DELETED) AND b.INCR_DELETED = 0 AND NOT (%s))")
                .formatted(Absence.endedByReading(operations.isPresent()), none.differ(compared, "b", "t"));
        final Map<String, Object> model = new HashMap<>();
        model.put("batch", batch.select());
        model.put("columns", batch.columns());
        model.put("key", key);
        model.put("matches", context.expressions().keyMatches(key));
        model.put("versionTable", tables.versions().name());
        model.put("time", time);
        model.put("unchanged", unchanged);
        model.put("ranking", Ranking.newest(key, none, values));
        model.put("now", new LoadLog(context, tables.table().name()).lockedAt());
        // The clock may have been set back, and a new version must still be the last.
        model.put("later", context.clock().plusSeconds(time.of("t"), "1"));
        return new Batch(batch.columns().plus(time), context.render("history/date", model), batch.watermark());
    }
}
