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
