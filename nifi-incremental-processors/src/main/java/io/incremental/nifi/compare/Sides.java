package io.incremental.nifi.compare;

import io.incremental.nifi.checksum.Checksums;
import io.incremental.nifi.checksum.Operand;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Family;
import io.incremental.nifi.sql.ValueType;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * A source and its copy, with hashes that are equal for equal rows.
 *
 * @param unhashed the columns that the two databases cannot write alike. If there is one, rows have no hash
 */
record Sides(Side source, Side table, Columns unhashed) {
    private static final Pattern PLAIN_NUMBER = Pattern.compile("(?i).*(?:int|dec|num).*");

    /** The two texts of one column. */
    private record Texts(String source, String table) {}

    static Sides of(final Warehouse warehouse, final Original original, final Copy copy) {
        final Columns columns = copy.shared();
        final Optional<Column> number = original.key().list().stream()
                .filter(column ->
                        isWhole(original.operand(column)) && isWhole(Copy.operand(warehouse, copy.held(column))))
                .findFirst();
        final Optional<Hashes> hashes = original.checksums()
                .flatMap(theirs -> warehouse
                        .dialect()
                        .extension(Checksums.class)
                        .map(ours -> new Hashes(warehouse, original, copy, theirs, ours)));
        final Optional<Texts> row = hashes.flatMap(both -> both.of(columns));
        final Optional<Texts> key = original.key().isEmpty() ? row : hashes.flatMap(both -> both.of(original.key()));
        return new Sides(
                new Side(
                        original.sql(),
                        Scope.EVERY_ROW,
                        number.map(column -> original.operand(column).sql()),
                        key.map(Texts::source),
                        row.map(Texts::source),
                        hashes.map(both -> both.theirs().fence()).orElse("")),
                new Side(
                        copy.name().toString(),
                        copy.live(),
                        number.map(column -> copy.held(column).toString()),
                        key.map(Texts::table),
                        row.map(Texts::table),
                        hashes.map(both -> both.ours().fence()).orElse("")),
                columns.filter(
                        column -> hashes.filter(both -> !both.covers(column)).isPresent()));
    }

    /** A year or a row version is a number to us, but does not compare like one. */
    private static boolean isWhole(final Operand value) {
        final ValueType type = value.type();
        return type != null
                && type.family().isExactNumber()
                && (type.family() != Family.DECIMAL || (type.size() > 0 && type.scale() == 0))
                && PLAIN_NUMBER.matcher(value.typeName()).matches();
    }

    private record Hashes(Warehouse warehouse, Original original, Copy copy, Checksums theirs, Checksums ours) {
        boolean covers(final Column column) {
            return isAlike(column) || texts(column).isPresent();
        }

        Optional<Texts> of(final Columns columns) {
            if (!columns.list().stream().allMatch(this::covers)) {
                return Optional.empty();
            }
            final List<Column> alike = columns.filter(this::isAlike).list();
            final List<Texts> texts = columns.filter(column -> !isAlike(column)).list().stream()
                    .map(column -> texts(column).orElseThrow())
                    .toList();
            final List<String> inSource = texts.stream().map(Texts::source).toList();
            final List<String> inTable = texts.stream().map(Texts::table).toList();
            return Optional.of(
                    original.isSameKind()
                            ? new Texts(
                                    theirs.ownHash(
                                            alike.stream()
                                                    .map(original::operand)
                                                    .toList(),
                                            inSource),
                                    ours.ownHash(alike.stream().map(this::held).toList(), inTable))
                            : new Texts(theirs.hash(inSource), ours.hash(inTable)));
        }

        private Operand held(final Column column) {
            return Copy.operand(warehouse, copy.held(column));
        }

        private boolean isAlike(final Column column) {
            final Operand own = original.operand(column);
            return original.isSameKind() && own.typeName().equals(held(column).typeName());
        }

        private Optional<Texts> texts(final Column column) {
            final Operand own = original.operand(column);
            final Operand held = held(column);
            final ValueType from = own.type();
            final ValueType to = held.type();
            if (from == null || to == null) {
                return Optional.empty();
            }
            final Optional<String> inSource;
            if (from.family() == to.family()
                    || (from.family().isExactNumber() && to.family().isExactNumber())) {
                final boolean printed = from.family() == Family.TEXT || from.family() == Family.JSON;
                inSource = theirs.text(printed ? original.printed(column) : own.sql(), from);
            } else if (own.is(Family.REAL) && held.is(Family.DOUBLE)) {
                // The text must be that of the value which the warehouse would read and compare.
                inSource = Copy.operand(warehouse, column).is(Family.REAL)
                        ? theirs.text(own.sql(), from)
                        : theirs.realAsDouble(own.sql()).flatMap(value -> theirs.text(value, to));
            } else if (own.is(Family.UUID) && held.is(Family.TEXT)) {
                inSource = theirs.text(own.sql(), to);
            } else {
                inSource = Optional.empty();
            }
            return inSource.flatMap(left -> ours.text(held.sql(), to).map(right -> new Texts(left, right)));
        }
    }
}
