package io.incremental.nifi.compare;

import io.incremental.nifi.checksum.Checksums;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Family;
import io.incremental.nifi.sql.Kind;
import io.incremental.nifi.sql.ValueType;
import java.util.List;

/** Compares two types of number whose UNION would round one of them, so that different values would pass for equal. */
record NumberPairs(Checksums sql, Column own, ValueType from, Column held, ValueType to) {
    private static final int BIGINT_DIGITS = 19;

    /** A double holds every whole number of so many digits. */
    private static final int DOUBLE_DIGITS = 15;

    /** None for other types. */
    static List<Pair> of(final Warehouse warehouse, final Column own, final Column held, final String alias) {
        final ValueType from = warehouse.types().parse(own.type()).orElse(null);
        final ValueType to = warehouse.types().parse(held.type()).orElse(null);
        if (from == null
                || to == null
                || !from.family().isNumber()
                || !to.family().isNumber()) {
            return List.of();
        }
        return warehouse
                .dialect()
                .extension(Checksums.class)
                .map(sql -> new NumberPairs(sql, own, from, held, to).named(alias))
                .orElse(List.of());
    }

    private List<Pair> named(final String alias) {
        final int digits = Math.max(wholeDigits(from), wholeDigits(to));
        if (from.family().isExactNumber() != to.family().isExactNumber()) {
            final Pair doubles = new Pair(
                    own, new Column(alias, "DOUBLE PRECISION", Kind.FLOAT), asDouble(own, from), asDouble(held, to));
            final Pair large = new Pair(
                    own,
                    own.name() + " as a whole number",
                    new Column(alias + "_2", "BIGINT", Kind.NUMBER),
                    ifLarge(own, from),
                    ifLarge(held, to));
            return digits > DOUBLE_DIGITS ? List.of(doubles, large) : List.of(doubles);
        }
        if (!from.family().isExactNumber()
                || from.scale() == to.scale()
                || digits + Math.max(from.scale(), to.scale()) <= ValueType.MAX_DIGITS) {
            return List.of();
        }
        return List.of(new Pair(
                own,
                new Column(alias, "VARCHAR", Kind.TEXT),
                sql.text(own.toString(), from).orElseThrow(),
                sql.text(held.toString(), to).orElseThrow()));
    }

    /** A REAL stands for its shortest digits, so 0.1 equals the decimal 0.1. */
    private String asDouble(final Column column, final ValueType type) {
        return sql.realAsDouble(column.toString())
                .filter(any -> type.family() == Family.REAL)
                .orElse(sql.asDouble(column.toString()));
    }

    /** The value where doubles skip whole numbers and a bigint has room, and otherwise NULL. */
    private String ifLarge(final Column column, final ValueType type) {
        final String value = asDouble(column, type);
        return "CASE WHEN ABS(%s) BETWEEN 9e15 AND 9.2e18 THEN %s END"
                .formatted(value, type.family().isExactNumber() ? "CAST(" + column + " AS BIGINT)" : sql.whole(value));
    }

    private static int wholeDigits(final ValueType type) {
        if (type.family() == Family.DECIMAL) {
            return type.size() == 0 ? ValueType.MAX_DIGITS : type.size() - type.scale();
        }
        if (type.family() == Family.BIGINT) {
            return BIGINT_DIGITS;
        }
        return type.family().isExactNumber() ? String.valueOf(Integer.MAX_VALUE).length() : 0;
    }
}
