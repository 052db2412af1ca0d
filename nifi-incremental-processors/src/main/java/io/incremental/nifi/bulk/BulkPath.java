package io.incremental.nifi.bulk;

import io.incremental.nifi.dialect.Dialect;
import io.incremental.nifi.dialect.Extension;
import io.incremental.nifi.error.Failure;

/** A warehouse's fastest way to take in rows from outside. Only ExtractTable and LoadRecords need one. */
public interface BulkPath extends Extension {

    static BulkPath of(final Dialect dialect) {
        return dialect.extension(BulkPath.class)
                .orElseThrow(() -> Failure.unsupported(
                        "This bundle cannot load rows from outside into %s.".formatted(dialect.product()),
                        "Bring them in with another tool, such as PutDatabaseRecord, and go on from that table."));
    }

    /** Returns the number of rows. Where DDL ends a transaction, this may too, so none is open. */
    long write(BulkWriter writer, RowSource rows);

    /** Fails on the name of a new column that the warehouse would change. */
    default void requireName(final String name) {}

    /** Returns the text, or throws {@link Unfit} if the warehouse cannot hold it. */
    default String requireText(final String text) {
        return text;
    }
}
