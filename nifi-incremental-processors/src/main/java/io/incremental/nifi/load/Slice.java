package io.incremental.nifi.load;

import io.incremental.nifi.dialect.Dialect;
import io.incremental.nifi.late.RangeSql;
import io.incremental.nifi.late.WarehouseRanges;
import io.incremental.nifi.plan.Row;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.run.Window;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Relation;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The part of a backlog after one watermark and up to another. The last part is open, and takes the NULLs. */
public record Slice(@Nullable String after, @Nullable String upTo) {
    static final Slice WHOLE = new Slice(null, null);

    /** The window's next slice. Rows that tie stay together, so a slice can be larger than asked. */
    static Slice next(
            final Warehouse warehouse, final Window.Slicing slicing, final Relation source, final Column watermark) {
        final Slice rest = new Slice(slicing.cursor(), null);
        final Map<String, ?> model = Map.of(
                "source",
                source,
                "watermark",
                watermark,
                "text",
                warehouse.expressions().asText(watermark, "INCR_WATERMARK"),
                "filter",
                rest.filter(warehouse.dialect(), watermark),
                "offset",
                slicing.rows() - 1);
        final List<Row> bounds = warehouse.read("Find Slice End", "watermark/nth", model);
        // A second row shows that the slice does not hold all that is left.
        return bounds.size() < 2
                ? rest
                : new Slice(slicing.cursor(), bounds.getFirst().text(0));
    }

    String filter(final Dialect dialect, final Column watermark) {
        final RangeSql sql = WarehouseRanges.sql(dialect, watermark);
        final String lower = after == null ? "TRUE" : sql.after(after);
        if (upTo == null) {
            return after == null ? lower : "(%s OR %s IS NULL)".formatted(lower, watermark);
        }
        return "%s AND %s <= %s".formatted(lower, watermark, sql.literal().apply(upTo));
    }
}
