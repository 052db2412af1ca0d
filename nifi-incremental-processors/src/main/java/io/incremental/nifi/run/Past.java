package io.incremental.nifi.run;

import io.incremental.nifi.sql.Column;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a check of the rows below the watermarks has found. The load that reads those rows stores it.
 *
 * @param feed the job, view and source that load the table; each feed has its own watermarks
 * @param watermark the source's watermark column
 * @param columns the columns of the window's view
 * @param shared whether the table has other feeds
 * @param adopted whether the feed continues rows that were loaded before their ranges were recorded
 * @param chain null unless the source reads tables that the bundle loads
 */
public record Past(
        String feed,
        Column watermark,
        List<Column> columns,
        boolean shared,
        boolean adopted,
        List<Branch> branches,
        @Nullable Chain chain) {
    /**
     * What the logs of the bundle's own tables upstream say.
     *
     * @param changed whether they may have changed rows behind the watermark
     * @param pending for each table whose updates and deletes are yet to be followed, the time of its log's last entry
     */
    public record Chain(boolean changed, Map<String, String> pending) {}

    /**
     * The state of a table upstream when a branch was last loaded.
     *
     * @param lastChange the time in its log
     * @param ahead its rows at and after the frontier
     */
    public record Seen(String lastChange, long ahead) {}

    /**
     * One branch's findings.
     *
     * @param mark the table's watermark; rows before it are late, or were erased
     * @param revision the stored state that was checked
     * @param identity the columns by which that state's rows are remembered; none before the first load
     * @param restart whether the whole branch is read, and its ranges are recorded anew
     * @param frontier where the recorded ranges end
     * @param newest where they will end after the load; null if they stay as they are
     * @param unread further values from which the feed has not read everything
     * @param rereads the ranges that are read again
     * @param pastRows the rows before the frontier, where the source counts those cheaply
     * @param sweep the slot at which the next run's check of old ranges starts; null if it stays
     * @param changed whether there is more to store than that slot
     * @param upstream the states of the tables upstream that the check has covered, by their ids
     */
    public record Branch(
            String suffix,
            @Nullable String mark,
            String revision,
            List<String> identity,
            boolean restart,
            @Nullable String frontier,
            @Nullable String newest,
            List<String> unread,
            List<Reread> rereads,
            List<Hold> holds,
            long pastRows,
            @Nullable Long sweep,
            boolean changed,
            Map<String, Seen> upstream) {
        public Branch {
            upstream = new TreeMap<>(Objects.requireNonNullElse(upstream, Map.of()));
        }

        /** Whether the rows are remembered by other columns than these, so that an erased one is not recognised. */
        public boolean remembersOtherThan(final List<String> columns) {
            return !restart && !identity.isEmpty() && !identity.equals(columns);
        }

        /** What the window holds besides the rows from its start. */
        public List<Window.Range> ranges() {
            return Stream.concat(
                            rereads.stream().map(Reread::range),
                            unread.stream().map(from -> new Window.Range(from, null)))
                    .toList();
        }
    }

    /**
     * Neighbouring ranges that are read again.
     *
     * @param recordedRows how many rows they had when they were last read
     * @param rows how many they have now
     * @param adopted whether nothing tells why the table lacks some of the recorded rows
     */
    public record Reread(
            long slot,
            long nextSlot,
            Window.Range range,
            long recordedAt,
            long recordedRows,
            long rows,
            boolean adopted) {
        public boolean grown() {
            return rows > recordedRows;
        }

        /** Whether the rows that the table lacks were missing before the ranges were recorded. */
        public boolean passive() {
            return adopted && !grown();
        }
    }

    /** Once one of these open transactions has ended, the ranges from the slot on are checked. With none, at once. */
    public record Hold(long slot, List<String> transactions) {
        /** Adopted ranges are read before they can gain a row, which could not be told from one that was erased. */
        public static final Hold AT_ONCE = new Hold(0, List.of());
    }
}
