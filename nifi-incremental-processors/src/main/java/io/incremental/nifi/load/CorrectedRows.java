package io.incremental.nifi.load;

import io.incremental.nifi.bookkeeping.UpstreamLog;
import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.dialect.Ranges;
import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.run.Inputs;
import io.incremental.nifi.run.Past;
import io.incremental.nifi.run.Phase;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.sql.SystemColumn;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The source's rows whose copies a table upstream has made outdated, for a strategy that records no ranges. Its view
 * holds them besides its own rows, in the run after that table has had more than inserts.
 */
public final class CorrectedRows {
    private final RunContext context;
    private final Description source;
    private final Description table;
    private final List<UpstreamTable> changed = new ArrayList<>();
    private final boolean read;

    /** Reads the logs upstream. A table without a log is filled by the user's SQL, and follows nothing. */
    public CorrectedRows(
            final RunContext context,
            final Inputs inputs,
            final Description source,
            final Description table,
            final Description log) {
        this.context = context;
        this.source = source;
        this.table = table;
        this.read = context.run().phase() == Phase.RUN
                && source.exists()
                && table.exists()
                && log.exists()
                && !inputs.tables().isEmpty();
        final Relation whole = Objects.requireNonNullElse(inputs.whole(), source.name());
        inputs.tables().stream()
                .filter(input -> read && !input.name().equals(table.name()))
                .map(input -> new UpstreamLog(context, input))
                .forEach(upstream -> UpstreamLog.ifReadable(
                                context, () -> ifChanged(upstream, upstream.followedUpTo(log, whole)))
                        .flatMap(found -> found)
                        .ifPresent(changed::add));
    }

    /** For the window; null if no log was read. */
    public Past.@Nullable Chain chain() {
        final Map<String, String> pending = new TreeMap<>();
        changed.forEach(
                upstream -> pending.put(upstream.input().id(), upstream.upTo().orElseThrow()));
        return read ? new Past.Chain(!pending.isEmpty(), pending) : null;
    }

    /**
     * The condition for the rows that have an outdated copy with their key.
     *
     * @param live the condition for the table's rows that count
     */
    public Optional<String> byKey(final Columns key, final String live) {
        return changed.isEmpty() ? Optional.empty() : Optional.of(outdated(key, UnaryOperator.identity(), live));
    }

    /**
     * The same by the watermark, whose column in the table is the held one, and by the key upstream if that is known. A
     * reload may have changed the watermark, so then that key alone counts.
     */
    public Optional<String> byWatermark(final Column watermark, final Column held) {
        if (changed.isEmpty()) {
            return Optional.empty();
        }
        final Columns both = source.columns().filter(table.columns()::has);
        final Set<Columns> keys = changed.stream()
                .map(upstream -> new Link(upstream, both, both.with(List.of())).rowKey())
                .collect(Collectors.toSet());
        final Columns key = keys.size() == 1 ? keys.iterator().next() : both.with(List.of());
        final Columns stamp = BatchLedger.keyOf(both, watermark);
        final boolean moved = !key.isEmpty()
                && changed.stream().anyMatch(upstream -> upstream.changes().reloaded());
        return Optional.of(outdated(
                (moved ? stamp.without(watermark) : stamp).plus(key),
                column -> column.equals(watermark) ? held : column,
                "TRUE"));
    }

    private Optional<UpstreamTable> ifChanged(final UpstreamLog log, final String since) {
        final UpstreamLog.Changes changes = log.since(since, "TRUE", List.of());
        return changes.onlyInserts()
                ? Optional.empty()
                : Optional.of(UpstreamTable.read(log, changes, since, Optional.of(changes.lastEntry())));
    }

    private String outdated(final Columns place, final UnaryOperator<Column> inTable, final String live) {
        final Columns values = source.columns().without(SystemColumn.LOAD_SEQUENCE.column(context.syntax()));
        final Function<Columns, Columns> held = columns -> columns.with(columns.list().stream()
                .flatMap(column -> table.columns().named(inTable.apply(column).name()).stream())
                .toList());
        final Ranges ranges = context.ranges();
        // If the table lacks a column, as when the first flag is set upstream, no fingerprint matches and all rows are
        // read.
        final String places = context.render(
                "upstream/outdated-places",
                Map.of(
                        "table", table.name(),
                        "live", live,
                        "heldPlace", ranges.fingerprint(held.apply(place)),
                        "heldValues", ranges.fingerprint(held.apply(values)),
                        "source", source.name(),
                        "place", ranges.fingerprint(place),
                        "values", ranges.fingerprint(values)));
        return "%s IN (\n%s\n)".formatted(ranges.fingerprint(place), places);
    }
}
