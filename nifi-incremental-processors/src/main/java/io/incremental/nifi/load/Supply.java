package io.incremental.nifi.load;

import io.incremental.nifi.bulk.RowSource;
import io.incremental.nifi.late.RangeSource;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Folding;
import java.util.Optional;

/** A load's rows when they come from outside the warehouse. They are read only if the load is not a replay. */
public interface Supply {

    /** The rows divided at a watermark. Those without one belong to the first part. */
    record Split(RowSource upTo, RowSource past) {}

    /** The rows' columns, with the warehouse's names and types. */
    Columns columns();

    RowSource rows();

    /** Whether rows may lack columns. Each then ends with the two fields that {@link PartialRows#given} describes. */
    default boolean isPartial() {
        return false;
    }

    /** Whether the rows come from another database, which may take any time to send them. */
    default boolean isRemote() {
        return false;
    }

    /** Whether no two rows can have the same key. */
    default boolean isUniqueBy(final Columns key) {
        return false;
    }

    /** How the source compares one of the key's columns. */
    default Folding folding(final Column column) {
        return Folding.EXACT;
    }

    /** Present if the rows come through a window. */
    default Optional<RangeSource> ranges() {
        return Optional.empty();
    }

    /** Empty unless the source orders the watermark exactly as the warehouse does. */
    default Optional<Split> splitAt(final String watermark) {
        return Optional.empty();
    }
}
