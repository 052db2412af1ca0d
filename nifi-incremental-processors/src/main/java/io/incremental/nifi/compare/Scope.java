package io.incremental.nifi.compare;

import java.util.List;
import java.util.stream.Collectors;

/** Some rows of two compared tables, as a condition that can be written for either. */
interface Scope {
    /** Some databases have no TRUE. */
    String EVERY_ROW = "1 = 1";

    Scope ALL = side -> EVERY_ROW;

    /** A condition that can be joined to others by AND. */
    String of(Side side);

    static Scope anyOf(final List<Scope> scopes) {
        return scopes.size() == 1
                ? scopes.getFirst()
                : side -> scopes.stream().map(scope -> scope.of(side)).collect(Collectors.joining(" OR ", "(", ")"));
    }

    default Scope and(final Scope other) {
        return side -> of(side).equals(EVERY_ROW) ? other.of(side) : of(side) + " AND " + other.of(side);
    }
}
