package io.incremental.nifi.patterns.reconcile;

import io.incremental.nifi.error.Failure;
import io.incremental.nifi.sql.Identifier;
import io.incremental.nifi.sql.ObjectName;
import java.math.BigDecimal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * ReconcileDeletes' settings.
 *
 * @param key none for the key that the table was loaded by
 * @param listsDeleted whether the source lists the deleted keys, and not the ones that remain
 * @param maxPercent the largest share of the table's live rows that one run may delete
 */
public record ReconcileSpec(
        ObjectName table,
        @Nullable ObjectName source,
        List<Identifier> key,
        boolean listsDeleted,
        boolean soft,
        BigDecimal maxPercent) {

    private static final BigDecimal DEFAULT_PERCENT = BigDecimal.valueOf(50);
    private static final int FEW_ROWS = 10;

    /** A few rows are no mass delete, however small the table. A limit stricter than the default has no exception. */
    boolean allows(final long deleted, final long live) {
        return (deleted <= FEW_ROWS && maxPercent.compareTo(DEFAULT_PERCENT) >= 0)
                || BigDecimal.valueOf(deleted)
                                .movePointRight(2)
                                .compareTo(maxPercent.multiply(BigDecimal.valueOf(live)))
                        <= 0;
    }

    public static BigDecimal parsePercent(final String typed) {
        final String number = typed.replaceAll("[\\h%]", "").replace(',', '.');
        if (!number.matches("\\d{1,3}(?:\\.\\d{1,6})?")
                || new BigDecimal(number).compareTo(BigDecimal.valueOf(100)) > 0) {
            throw Failure.invalidSetting(
                    Failure.excerpt(typed) + " is not a percentage.",
                    "Write a number from 0 to 100, such as 10 or 2.5%.");
        }
        return new BigDecimal(number);
    }
}
