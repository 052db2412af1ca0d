package io.incremental.nifi.late;

import io.incremental.nifi.plan.Row;
import io.incremental.nifi.run.Window;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A source that sums its ranges up itself, so that no row travels. */
public abstract class SummedRanges implements RangeSource {
    public static final String CHECK_STAGE = "Check Ranges";
    static final String CHECK_TEMPLATE = "range/check";
    private static final int NEWEST = -1;
    private static final int PAST_ROWS = -2;

    /** One SELECT of a check, as SQL. */
    public record Sum(int probe, String position, String contents, String filter) {}

    /** The look for a branch's newest row and the count of its older ones, as SQL. Empty text means no count. */
    public record Measure(int probe, String branch, String newer, String unrecorded) {}

    protected abstract String table();

    protected abstract RangeSql watermark();

    protected abstract String isBranch(String suffix);

    /** MIN or MAX of a watermark, in the form that {@link #read} reads. */
    protected abstract String extreme(String function, String watermark);

    /** The condition that a watermark is neither in the future nor infinite. */
    protected abstract String isSettled();

    /** A number for a row's watermark. */
    protected abstract String watermarkHash();

    protected abstract String rowHash();

    protected abstract boolean cutsBySample();

    /** Runs a query whose first column holds an {@link #extreme} or NULL, and gives that as a watermark's text. */
    protected abstract List<Row> read(String stage, String template, Map<String, ?> model);

    @Override
    public List<Finding> check(final List<Probe> probes) {
        final List<Row> rows = read(CHECK_STAGE, CHECK_TEMPLATE, checkModel(probes));
        return IntStream.range(0, probes.size())
                .mapToObj(index -> finding(
                        rows.stream().filter(row -> row.number(1) == index).toList()))
                .toList();
    }

    Map<String, ?> checkModel(final List<Probe> probes) {
        final RangeSql watermark = watermark();
        final List<Sum> sums = new ArrayList<>();
        final List<Measure> measures = new ArrayList<>();
        for (int index = 0; index < probes.size(); index++) {
            final Probe probe = probes.get(index);
            sum(index, probe.suffix(), probe.whole(), 0, rowHash()).ifPresent(sums::add);
            sum(index, probe.suffix(), probe.light(), probe.whole().size(), "0").ifPresent(sums::add);
            if (probe.measure()) {
                measures.add(new Measure(
                        index,
                        isBranch(probe.suffix()),
                        watermark.after(probe.frontier()) + " AND " + isSettled(),
                        probe.frontier() == null || !countsCheaply()
                                ? ""
                                : "(%s OR %s IS NULL)"
                                        .formatted(
                                                watermark.within(new Window.Range(probe.frontier(), null)),
                                                watermark.column())));
            }
        }
        return Map.of(
                "table", table(),
                "sums", sums,
                "measures", measures,
                "watermarks", watermarkHash(),
                "newest", extreme("MAX", watermark.column()));
    }

    @Override
    public List<Piece> cut(final String suffix, final Window.Range range) {
        final List<Row> rows = read(
                "Sum Up Ranges",
                cutsBySample() ? "range/cut-by-sample" : "range/cut",
                Map.of(
                        "table", table(),
                        "watermark", watermark().column(),
                        "low", extreme("MIN", "INCR_WATERMARK"),
                        "watermarks", watermarkHash(),
                        "contents", rowHash(),
                        "rows", rangeRows(),
                        "filter", isBranch(suffix) + " AND " + watermark().within(range)));
        return rows.stream()
                .map(row -> new Piece(row.text(0), Checksum.of(row, 1)))
                .toList();
    }

    private Optional<Sum> sum(
            final int probe,
            final String suffix,
            final List<Window.Range> ranges,
            final int first,
            final String contents) {
        return ranges.isEmpty()
                ? Optional.empty()
                : Optional.of(new Sum(
                        probe,
                        watermark().position(ranges, first),
                        contents,
                        isBranch(suffix) + " AND " + watermark().withinAny(ranges)));
    }

    private static Finding finding(final List<Row> rows) {
        final Map<Integer, Row> byPosition =
                rows.stream().collect(Collectors.toMap(row -> (int) row.number(2), Function.identity()));
        final Row newest = byPosition.remove(NEWEST);
        final Row past = byPosition.remove(PAST_ROWS);
        return new Finding(
                byPosition.entrySet().stream()
                        .collect(Collectors.toMap(Map.Entry::getKey, found -> Checksum.of(found.getValue(), 3))),
                newest == null ? null : newest.optional(0),
                past == null ? 0 : past.number(3));
    }
}
