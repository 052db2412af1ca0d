package io.incremental.nifi.load;

import io.incremental.nifi.run.RowCounts;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.stream.Collectors;

/** What a load does with one row. Templates write these names into the column INCR_ACTION. */
public enum Action {
    INSERT(Write.INSERT, Write.INSERT),
    UPDATE(Write.UPDATE, Write.UPDATE),
    DELETE(Write.DELETE, Write.DELETE),
    SKIP(Write.NONE, Write.NONE),
    /** A delete that keeps the row: it is flagged, or its history is closed. */
    FLAG(Write.UPDATE, Write.DELETE),
    INSERT_FLAGGED(Write.INSERT, Write.DELETE),
    /** A flagged key comes back. */
    REVIVE(Write.UPDATE, Write.INSERT),
    /** A delete of a key that the table does not hold. It only leaves a tombstone. */
    REMEMBER(Write.NONE, Write.NONE),
    /** A row with an operation code that no setting names. */
    UNKNOWN(Write.NONE, Write.NONE),
    /** A keyless row that may be a changed copy of one that the table holds. */
    UNSURE(Write.NONE, Write.NONE),
    /** A row from behind the watermark that the table lacks, and that is not late. */
    WITHHOLD(Write.NONE, Write.NONE);

    public enum Write {
        INSERT,
        UPDATE,
        DELETE,
        NONE
    }

    private final Write write;
    private final Write countsAs;

    Action(final Write write, final Write countsAs) {
        this.write = write;
        this.countsAs = countsAs;
    }

    /** The actions that need this write, as a SQL list. */
    public static String needing(final Write write) {
        return list(
                Arrays.stream(values()).filter(action -> action.write == write).toList());
    }

    /** The actions that count as inserted, updated, deleted and skipped, each as a SQL list. */
    public static List<String> byCount() {
        return Arrays.stream(Write.values())
                .map(count -> list(Arrays.stream(values())
                        .filter(action -> action.countsAs == count)
                        .toList()))
                .toList();
    }

    static String list(final Collection<Action> actions) {
        return actions.stream().map(action -> "'" + action + "'").collect(Collectors.joining(", "));
    }

    Write write() {
        return write;
    }

    RowCounts count(final long rows) {
        return switch (countsAs) {
            case INSERT -> new RowCounts(rows, rows, 0, 0, 0);
            case UPDATE -> new RowCounts(rows, 0, rows, 0, 0);
            case DELETE -> new RowCounts(rows, 0, 0, rows, 0);
            case NONE -> new RowCounts(rows, 0, 0, 0, rows);
        };
    }
}
