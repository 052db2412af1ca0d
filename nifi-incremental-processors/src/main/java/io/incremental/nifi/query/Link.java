package io.incremental.nifi.query;

import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Says that a row of one table matters only together with those rows of another in which a value is equal.
 *
 * @param join tells the links of one outer join from those of others; 0 for any other link
 * @param intoPadded whether it leads to the side of an outer join that may have no row
 * @param correlated whether it leads from a subquery's WHERE to the query around it
 */
record Link(Term from, Term to, Match match, int join, boolean intoPadded, boolean correlated) {
    enum Match {
        EQUAL,
        /** As in a window's partition, where NULL matches NULL. */
        NOT_DISTINCT,
        /** As in NOT IN, where a NULL on either side matters to every row on the other. */
        EQUAL_OR_UNKNOWN
    }

    /** Empty unless both values are terms of like types. Only EQUAL rules out the NULL of an outer join. */
    static Optional<Link> of(final @Nullable Term from, final @Nullable Term to, final Match match) {
        if (from == null || to == null || from.at() == null || to.at() == null) {
            return Optional.empty();
        }
        final boolean padded = from.is(Term.Trait.PADDED) || to.is(Term.Trait.PADDED);
        return Term.alike(from.type(), to.type()) && (match == Match.EQUAL || !padded)
                ? Optional.of(new Link(from, to, match, 0, false, false))
                : Optional.empty();
    }

    Occurrence start() {
        return Objects.requireNonNull(from.at());
    }

    Occurrence end() {
        return Objects.requireNonNull(to.at());
    }

    Link reversed() {
        return new Link(to, from, match, join, intoPadded, correlated);
    }

    Link inJoin(final int number, final boolean padded) {
        return new Link(from, to, match, number, padded, correlated);
    }

    Link outwards() {
        return new Link(from, to, match, join, intoPadded, true);
    }

    /** Whether the two are parts of one condition on several columns. */
    boolean goesWith(final Link other) {
        return start().equals(other.start())
                && end().equals(other.end())
                && match == other.match
                && join == other.join
                && (match != Match.EQUAL_OR_UNKNOWN || equals(other));
    }
}
