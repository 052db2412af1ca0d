package io.incremental.nifi.load;

import io.incremental.nifi.dialect.Clock;
import io.incremental.nifi.plan.Row;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.run.Load;
import io.incremental.nifi.run.RowCounts;
import io.incremental.nifi.run.Window;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Kind;
import io.incremental.nifi.sql.SystemColumn;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Counts what a load does with its rows, and reports that for each branch. */
record LoadCounts(Warehouse warehouse, LoadRequest request, Batch batch, Slice slice) {
    /** Counts the classified rows. Before they are in the scratch table, it can count them straight from the query. */
    Tally tally(final ChangeSet changes, final boolean inScratch) {
        return tally(changes, inScratch ? changes.scratch().toString() : "(\n" + changes.query() + "\n)");
    }

    private Tally tally(final ChangeSet changes, final String rows) {
        final Optional<Column> measured = measuredWatermark();
        final Map<String, Object> model = model(measured);
        model.put("changes", rows);
        model.put(
                "suffix",
                SystemColumn.SOURCE_SUFFIX
                        .in(changes.columns())
                        .map(Column::toString)
                        .orElse(""));
        model.put("watermark", measured.map(Column::toString).orElse(""));
        final List<Row> counts = warehouse.readBack("Count Changes", "changes/count", model);
        return warehouse.onWritten(() -> Tally.of(counts), () -> Tally.UNCOUNTED);
    }

    /** For rows that went straight into the table. They have its highest watermarks, so its index finds them. */
    Tally tallyWritten(final ChangeSet changes, final long written, final String filter) {
        if (SystemColumn.SOURCE_SUFFIX.in(changes.columns()).isPresent()) {
            return tally(
                    changes,
                    "(SELECT %s, CAST('INSERT' AS VARCHAR) AS INCR_ACTION FROM %s WHERE %s)"
                            .formatted(changes.columns(), changes.table(), filter));
        }
        final Optional<Row> top = measuredWatermark().flatMap(watermark -> measureTable());
        final long future = Math.min(written, top.map(row -> row.number(1)).orElse(0L));
        final String newest = top.map(row -> row.optional(0)).orElse(null);
        return new Tally(List.of(new Tally.Line("", Action.INSERT, written, newest, future, false)), true);
    }

    Optional<String> highestHeld() {
        return measureTable().map(row -> row.optional(0));
    }

    /** With history, the rows that were read differ from those that were written. A reload removes some beforehand. */
    List<Load> loads(final Tally read, final Tally written, final Map<String, Long> removed) {
        final Set<String> suffixes = new TreeSet<>(removed.keySet());
        suffixes.addAll(batch.suffix().isPresent() ? request.feed().branches() : List.of());
        Stream.concat(read.lines().stream(), written.lines().stream()).forEach(line -> suffixes.add(line.suffix()));
        final List<Load> loads = new ArrayList<>();
        for (final String suffix : suffixes.isEmpty() ? Set.of("") : suffixes) {
            final RowCounts source = read.rows(suffix);
            final RowCounts table = written.rows(suffix);
            final long deleted = table.deleted() + removed.getOrDefault(suffix, 0L);
            final RowCounts rows =
                    new RowCounts(source.read(), table.inserted(), table.updated(), deleted, source.skipped());
            loads.add(new Load(request.table().toString(), suffix, windowStart(suffix), read.newest(suffix), rows));
        }
        return loads;
    }

    private @Nullable String windowStart(final String suffix) {
        final Window window = request.window();
        if (window == null || slice.after() != null) {
            return slice.after();
        }
        final Window.Range range = window.reload() == null ? window.strategy().range() : window.reload();
        return range == null ? window.starts().get(suffix) : range.from();
    }

    private Optional<Column> measuredWatermark() {
        return batch.watermark().filter(column -> column.kind() != Kind.ORDERED && column.kind() != Kind.OPAQUE);
    }

    private Optional<Row> measureTable() {
        return batch.watermark()
                .flatMap(watermark ->
                        warehouse
                                .readBack("Read Highest Watermark", "intake/highest", model(batch.watermark()))
                                .stream()
                                .findFirst());
    }

    private Map<String, Object> model(final Optional<Column> watermark) {
        final Window window = request.window();
        final Clock clock = warehouse.clock();
        final String newest = watermark
                .map(column -> warehouse.expressions().asText(column, "MAX(" + column + ")"))
                .orElse("NULL");
        final String future = watermark
                .filter(column -> column.kind().isTemporal())
                .map(column ->
                        column + " > " + clock.asValueOf(column, clock.now(), window == null ? "UTC" : window.zone()))
                .orElse("FALSE");
        return new HashMap<>(Map.of("table", request.table(), "newest", newest, "future", future));
    }
}
