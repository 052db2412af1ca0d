package io.incremental.nifi.late;

import io.incremental.nifi.run.Window;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A source whose rows can be summed up by ranges of their watermark. Values are text, in the source's own order. */
public interface RangeSource {
    /**
     * What to find out about one branch. Ranges are in order, and do not overlap.
     *
     * @param whole the ranges to sum up by whole rows
     * @param light those to sum up by watermarks alone
     * @param measure whether to look for the newest row, and count those before the frontier
     */
    record Probe(
            String suffix,
            List<Window.Range> whole,
            List<Window.Range> light,
            boolean measure,
            @Nullable String frontier) {

        static Probe light(final String suffix, final List<Window.Range> ranges) {
            return new Probe(suffix, List.of(), ranges, false, null);
        }
    }

    /**
     * The answer to a probe.
     *
     * @param checksums of the whole ranges and then the light ones, by their position; an empty range is left out
     * @param newest the highest watermark after the frontier that is neither in the future nor infinite
     * @param pastRows the rows before the frontier; 0 unless the source counts them cheaply
     */
    record Finding(
            Map<Integer, Checksum> checksums, @Nullable String newest, long pastRows) {
        Checksum at(final int position) {
            return checksums.getOrDefault(position, Checksum.EMPTY);
        }
    }

    /** Rows that follow one another, from the lowest watermark among them. */
    record Piece(String low, Checksum checksum) {}

    /** The size of a range: what a check can read in a few milliseconds. */
    long rangeRows();

    /** Whether counting a table takes no scan. The count then shows a late row of any age. */
    boolean countsCheaply();

    List<Finding> check(List<Probe> probes);

    default long count(final String suffix, final Window.Range range) {
        return check(List.of(Probe.light(suffix, List.of(range))))
                .getFirst()
                .at(0)
                .rows();
    }

    /** Divides a range into pieces of about {@link #rangeRows}. Rows that tie stay together. */
    List<Piece> cut(String suffix, Window.Range range);

    /** The transactions of others that are open now, if the database shows them. */
    default Optional<OpenTransactions> openTransactions() {
        return Optional.empty();
    }

    /** Like {@link #check}, with the rows that are not committed yet, if the database shows those. */
    default Optional<Finding> checkUncommitted(final Probe probe) {
        return Optional.empty();
    }
}
