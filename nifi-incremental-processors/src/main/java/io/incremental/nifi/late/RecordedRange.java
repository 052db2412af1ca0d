package io.incremental.nifi.late;

import io.incremental.nifi.run.Past;
import io.incremental.nifi.run.Window;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A range of watermarks, and what the source held there when it was last read.
 *
 * @param slot its place among the branch's ranges. Slots are far apart, so a range can be split without moving others
 * @param low inside the range; null for the first one
 * @param high outside the range
 * @param recordedAt when it last grew past the frontier, in seconds since 1970; 0 for a first load
 * @param adopted whether nothing tells why the table lacks some of its rows, as when it was recorded without being read
 */
record RecordedRange(
        long slot,
        long nextSlot,
        @Nullable String low,
        String high,
        Checksum checksum,
        long recordedAt,
        boolean adopted) {
    static final long SLOT_STEP = 1L << 32;

    /** The pieces as ranges that share the slots evenly. Pieces for which there is no room join the last one. */
    static List<RecordedRange> of(
            final List<RangeSource.Piece> pieces, final Past.Reread place, final boolean adopted) {
        final int count = Math.clamp(Math.min(pieces.size(), place.nextSlot() - place.slot()), 1, Integer.MAX_VALUE);
        final long step = (place.nextSlot() - place.slot()) / count;
        final List<RecordedRange> ranges = new ArrayList<>();
        for (int index = 0; index < count; index++) {
            final boolean last = index == count - 1;
            ranges.add(new RecordedRange(
                    place.slot() + index * step,
                    last ? place.nextSlot() : place.slot() + (index + 1) * step,
                    index == 0 ? place.range().from() : pieces.get(index).low(),
                    last
                            ? Objects.requireNonNull(place.range().to())
                            : pieces.get(index + 1).low(),
                    pieces.subList(index, last ? pieces.size() : index + 1).stream()
                            .map(RangeSource.Piece::checksum)
                            .reduce(Checksum.EMPTY, Checksum::plus),
                    place.recordedAt(),
                    adopted));
        }
        return ranges;
    }

    /** The pieces as ranges that follow the slot. */
    static List<RecordedRange> after(
            final long slot,
            final List<RangeSource.Piece> pieces,
            final Window.Range range,
            final long recordedAt,
            final boolean adopted) {
        final long end = slot + Math.max(1, pieces.size()) * SLOT_STEP;
        return of(pieces, new Past.Reread(slot, end, range, recordedAt, 0, 0, false), adopted);
    }

    Window.Range range() {
        return new Window.Range(low, high);
    }

    RecordedRange followedBy(final RecordedRange next) {
        return new RecordedRange(
                slot, next.nextSlot, low, next.high, checksum.plus(next.checksum), next.recordedAt, false);
    }

    RecordedRange asAdopted() {
        return new RecordedRange(slot, nextSlot, low, high, checksum, recordedAt, true);
    }

    RecordedRange spoilt() {
        return new RecordedRange(slot, nextSlot, low, high, checksum.spoilt(), recordedAt, adopted);
    }
}
