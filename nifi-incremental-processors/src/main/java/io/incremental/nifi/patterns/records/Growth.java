package io.incremental.nifi.patterns.records;

import io.incremental.nifi.bookkeeping.FileLog;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.files.Content;
import io.incremental.nifi.files.Records;
import io.incremental.nifi.sql.Relation;

/** Finds the records that a file already had when it was last loaded under its name. */
record Growth(Content content, Records records, RowDigest surveyed, Relation log) {
    /** How many of the first records the table holds. None, if this is another file of the same name. */
    long rowsLoadedBy(final FileLog.Entry earlier) {
        if (earlier.rows() == 0) {
            return 0;
        }
        final FileLog.File file = earlier.file();
        if (surveyed.rows() < earlier.rows()) {
            requireOtherStart(earlier);
            return 0;
        }
        final boolean appended = content.checksum(file.bytes()).sha256().equals(file.digest());
        if ((appended && content.breaksLineAt(file.bytes())) || startsWithRowsOf(earlier)) {
            return earlier.rows();
        }
        if (appended) {
            throw Failure.badData(
                    "%s was last loaded while it ended in the middle of a line, so the table holds record %d cut short."
                            .formatted(Failure.excerpt(file.name()), earlier.rows()),
                    "Delete the file's rows from the table and from %s, and send it again. Fetch only whole lines."
                            .formatted(log));
        }
        return 0;
    }

    /** An older copy of a growing file may arrive after a newer one. The digests of its first records reveal it. */
    private void requireOtherStart(final FileLog.Entry earlier) {
        if (surveyed.rows() > 0 && earlier.rowsDigest().startsWith(surveyed.milestones())) {
            throw Failure.badData(
                    "%s begins like the longer file that was loaded under its name, so it may be an older copy."
                            .formatted(Failure.excerpt(earlier.file().name())),
                    "If it is, drop the flow file. If it is another file, give it another filename.");
        }
    }

    /** A JSON array, Parquet or an export with a date in its title grows without keeping its first bytes. */
    private boolean startsWithRowsOf(final FileLog.Entry earlier) {
        final RowDigest first = new RowDigest(earlier.rows());
        records.forEach((values, number) -> first.accept(values));
        return first.finish().equals(earlier.rowsDigest());
    }
}
