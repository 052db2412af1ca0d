package io.incremental.nifi.compare;

import java.util.Optional;

/**
 * One of two compared tables, in its own database's SQL. Both sides have the same parts.
 *
 * @param live the condition for the rows that count
 * @param number a column of the key that holds whole numbers
 * @param keyHash the hash of the key, or of the row if there is no key
 * @param fence see {@link Checksums#fence}
 */
record Side(
        String table,
        String live,
        Optional<String> number,
        Optional<String> keyHash,
        Optional<String> rowHash,
        String fence) {
    /** The condition for the rows that count and lie in the scope. */
    String filter(final Scope scope) {
        final String inScope = scope.of(this);
        if (live.equals(Scope.EVERY_ROW)) {
            return inScope;
        }
        return inScope.equals(Scope.EVERY_ROW) ? live : live + " AND " + inScope;
    }
}
