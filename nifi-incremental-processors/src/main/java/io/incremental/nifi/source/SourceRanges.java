package io.incremental.nifi.source;

import io.incremental.nifi.dialect.Ranges;
import io.incremental.nifi.late.OpenTransactions;
import io.incremental.nifi.late.RangeSql;
import io.incremental.nifi.late.SummedRanges;
import io.incremental.nifi.plan.Row;
import io.incremental.nifi.plan.Stage;
import io.incremental.nifi.plan.Warehouse;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The ranges of a source that can hash its rows. */
final class SourceRanges extends SummedRanges {
    private final SourceWatermark watermark;
    private final List<SourceColumn> columns;
    private final Vendor vendor;

    SourceRanges(final Warehouse warehouse, final SourceWatermark watermark, final List<SourceColumn> columns) {
        super(warehouse);
        this.watermark = watermark;
        this.columns = columns;
        this.vendor = watermark.session().vendor();
    }

    @Override
    public long rangeRows() {
        return vendor.warehouseKind().map(Ranges::rows).orElse(FetchedRanges.RANGE_ROWS);
    }

    @Override
    public boolean countsCheaply() {
        return vendor.warehouseKind()
                .filter(ranges -> !ranges.showsTransactions())
                .isPresent();
    }

    @Override
    public Optional<OpenTransactions> openTransactions() {
        return vendor.warehouseKind()
                .filter(Ranges::showsTransactions)
                .map(shown -> OpenTransactions.of(
                        watermark.database().rows(OpenTransactions.STAGE, OpenTransactions.TEMPLATE, Map.of())));
    }

    @Override
    public Optional<Finding> checkUncommitted(final Probe probe) {
        return watermark.session().uncommitted(() -> check(List.of(probe)).getFirst());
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
    protected List<Row> read(final Stage stage) {
        final List<Row> rows = new ArrayList<>();
        watermark.session().query(stage, (results, watch) -> {
            final int width = results.getMetaData().getColumnCount();
            while (results.next()) {
                final List<@Nullable String> values = new ArrayList<>();
                values.add(watermark.read(results, 1));
                for (int column = 2; column <= width; column++) {
                    values.add(results.getString(column));
                }
                rows.add(new Row(values));
            }
            return rows.size();
        });
        return rows;
    }

    @Override
    protected boolean cutsBySample() {
        return vendor.warehouseKind()
                .filter(ranges -> ranges.cutsBySample(vendor.hashed(watermark.column())))
                .isPresent();
    }
}
