package io.incremental.nifi.patterns.extract;

import io.incremental.nifi.dialect.Dialect;
import io.incremental.nifi.dialect.Ranges;
import io.incremental.nifi.late.OpenTransactions;
import io.incremental.nifi.late.RangeSql;
import io.incremental.nifi.late.SummedRanges;
import io.incremental.nifi.plan.Row;
import io.incremental.nifi.source.SourceColumn;
import io.incremental.nifi.source.SourceSession;
import io.incremental.nifi.source.Vendor;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The ranges of a source that can hash its rows. */
final class HashedRanges extends SummedRanges {
    private final SourceWatermark watermark;
    private final List<SourceColumn> columns;
    private final SourceSession session;
    private final Vendor vendor;
    private final Optional<Ranges> ranges;

    HashedRanges(final SourceWatermark watermark, final List<SourceColumn> columns) {

        this.watermark = watermark;
        this.columns = columns;
        this.session = watermark.source().session();
        this.vendor = session.vendor();
        this.ranges = vendor.dialect().map(Dialect::ranges);
    }

    @Override
    public long rangeRows() {
        return ranges.map(Ranges::rows).orElse(FetchedRanges.RANGE_ROWS);
    }

    @Override
    public boolean countsCheaply() {
        return ranges.filter(own -> !own.showsTransactions()).isPresent();
    }

    @Override
    public Optional<OpenTransactions> openTransactions() {
        return ranges.filter(Ranges::showsTransactions)
                .map(shown ->
                        OpenTransactions.of(session.rows(OpenTransactions.STAGE, OpenTransactions.TEMPLATE, Map.of())));
    }

    @Override
    public Optional<Finding> checkUncommitted(final Probe probe) {
        return session.uncommitted(() -> check(List.of(probe)).getFirst());
    }

    @Override
    protected String table() {
        return watermark.table().sql();
    }

    @Override
    protected RangeSql watermark() {
        return watermark.sql();
    }

    @Override
    protected String isBranch(final String suffix) {
        return "TRUE";
    }

    @Override
    protected String extreme(final String function, final String value) {
        return vendor.select(watermark.column(), function + "(" + value + ")");
    }

    @Override
    protected String isSettled() {
        return watermark.isSettled();
    }

    @Override
    protected String watermarkHash() {
        return vendor.hash(List.of(watermark.column())).orElseThrow();
    }

    @Override
    protected String rowHash() {
        return vendor.hash(columns).orElseThrow();
    }

    @Override
    protected List<Row> read(final String stage, final String template, final Map<String, ?> model) {
        final List<Row> rows = new ArrayList<>();
        session.forEach(session.stage(stage, template, model), row -> {
            final List<@Nullable String> values = new ArrayList<>();
            values.add(watermark.readBound(row));
            for (int column = 2; column <= row.getMetaData().getColumnCount(); column++) {
                values.add(row.getString(column));
            }
            rows.add(new Row(values));
        });
        return rows;
    }

    @Override
    protected boolean cutsBySample() {
        return ranges.filter(own -> own.cutsBySample(vendor.asColumn(watermark.column())))
                .isPresent();
    }
}
