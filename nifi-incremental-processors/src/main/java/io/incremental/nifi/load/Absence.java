package io.incremental.nifi.load;

import java.util.Arrays;
import java.util.stream.Collectors;

/**
 * The state of a key that ReconcileDeletes removed. Such a delete has no version, so unlike one from a change log it
 * can be undone by reading the row again. The code is stored in a tombstone's INCR_ABSENCE, and in a history's
 * INCR_STEP.
 */
public enum Absence {
    /** The load's source may still hold the row, so reading it again proves nothing. */
    UNLISTED(1),
    /** The row left the load's own source, so a load that reads it shows that it is back. */
    VANISHED(2),
    /** A later list has the key again. */
    RELISTED(3),
    /** A newer version has followed, so this gap in a history stays. */
    PAST(4);

    private final int code;

    Absence(final int code) {
        this.code = code;
    }

    /** The codes as a SQL list. */
    public static String codes(final Absence... absences) {
        return Arrays.stream(absences)
                .map(absence -> String.valueOf(absence.code))
                .collect(Collectors.joining(", "));
    }

    /** The codes under which reading the row brings it back. Reading a change log's old entry proves nothing. */
    static String endedByReading(final boolean changeLog) {
        return changeLog ? codes(RELISTED) : codes(VANISHED, RELISTED);
    }
}
