package io.incremental.nifi.late;

import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.sql.Columns;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Lets the rows that the bundle deletes load again if the source has them. Rows that a user erases stay out. */
public record Departures(Warehouse warehouse, Description table, Description ledger, Description loaded) {

    /** Call it before the rows go. They are a query in parentheses, with the table's columns. */
    public void leaving(final String rows) {
        final List<RangeLedger.Entry> entries = entries();
        memories(entries).forEach(memory -> memory.forget(rows + " AS leaving"));
        entries.forEach(entry -> readAgain(entry, rows + " AS leaving", table.columns()));
    }

    /** Runs a change of the rows' branch labels, and lets the ranges and the remembered rows follow. */
    public void relabelling(final UnaryOperator<String> moved, final Runnable change) {
        final List<RangeLedger.Entry> entries = entries();
        final List<RangeLedger.Entry> moving = entries.stream()
                .filter(entry -> !moved.apply(entry.suffix()).equals(entry.suffix()))
                .toList();
        final List<LoadedRows> memories = memories(moving).stream()
                .filter(memory -> Branches.areIn(memory.identity()))
                .toList();
        memories.forEach(memory -> memory.forget(table.name().toString()));
        change.run();
        memories.forEach(memory -> memory.remember(table.name().toString()));

        final RangeLedger ranges = new RangeLedger(warehouse, table.name());
        final List<RangeLedger.Entry> carried = moving.stream()
                .map(entry -> ranges.readWhole(entry, !memories.isEmpty()))
                .toList();
        ranges.forget(moving);
        carried.forEach(entry -> ranges.write(entry.labelled(moved.apply(entry.suffix())), true));
    }

    private List<LoadedRows> memories(final List<RangeLedger.Entry> entries) {
        return entries.stream()
                .map(entry -> entry.state().identity())
                .distinct()
                .map(names -> table.columns()
                        .with(names.stream()
                                .flatMap(name -> table.columns().named(name).stream())
                                .toList()))
                .filter(identity -> loaded.exists() && !identity.isEmpty())
                .map(identity -> new LoadedRows(warehouse, table.name(), identity, true))
                .toList();
    }

    /** Spoils the checksums of these rows' ranges, or of all if they have no watermark, so they are read again. */
    public void returning(final String rows, final Columns columns) {
        entries().forEach(entry -> readAgain(entry, rows + " AS returned", columns));
    }

    private List<RangeLedger.Entry> entries() {
        return ledger.exists()
                ? warehouse.onWritten(() -> new RangeLedger(warehouse, table.name()).read(""), List::of)
                : List.of();
    }

    private void readAgain(final RangeLedger.Entry entry, final String rows, final Columns columns) {
        final RangeLedger ranges = new RangeLedger(warehouse, table.name());
        final Optional<RangeSource> source = columns.named(entry.state().heldWatermark())
                .map(watermark -> new WarehouseRanges(warehouse, rows, columns.list(), watermark, "UTC"));
        ranges.forEachPage(entry, page -> {
            final Optional<RangeSource.Finding> found = source.map(some -> some.check(List.of(RangeSource.Probe.light(
                            entry.suffix(),
                            page.stream().map(RecordedRange::range).toList())))
                    .getFirst());
            final List<RecordedRange> spoilt = IntStream.range(0, page.size())
                    .filter(index ->
                            found.map(finding -> finding.at(index).rows() > 0).orElse(true))
                    .mapToObj(index -> page.get(index).spoilt())
                    .toList();
            if (!spoilt.isEmpty()) {
                ranges.write(entry.with(entry.state(), spoilt), false);
            }
        });
    }
}
