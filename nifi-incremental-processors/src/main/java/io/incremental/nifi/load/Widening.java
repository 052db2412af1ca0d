package io.incremental.nifi.load;

import io.incremental.nifi.dialect.Dialect;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Family;
import io.incremental.nifi.sql.Kind;
import io.incremental.nifi.sql.TypeName;
import io.incremental.nifi.sql.ValueType;
import java.util.Arrays;
import java.util.Optional;

/** Finds the type that holds every value of two types, where the warehouse can change a column to it. */
public record Widening(Dialect dialect) {
    private static final int UNLIMITED = Integer.MAX_VALUE;
    /** A double tells apart all decimals of so many digits, and prints each as it was. */
    private static final int DOUBLE_DIGITS = 15;

    /** From narrow to wide. The bits leave out the sign. */
    private enum Whole {
        TINYINT(7, 3),
        UTINYINT(8, 3),
        SMALLINT(15, 5),
        USMALLINT(16, 5),
        INTEGER(31, 10),
        UINTEGER(32, 10),
        BIGINT(63, 19),
        UBIGINT(64, 20),
        HUGEINT(127, 39),
        UHUGEINT(128, 39);

        private final int bits;
        private final int digits;

        Whole(final int bits, final int digits) {
            this.bits = bits;
            this.digits = digits;
        }

        boolean holds(final Whole other) {
            return bits >= other.bits
                    && (!name().startsWith("U") || other.name().startsWith("U"));
        }
    }

    /** A type's name without its arguments, and those: a length or precision, and a scale. */
    private record Parts(String name, int size, int scale) {
        static Parts of(final Column column) {
            final TypeName type = TypeName.of(column.type());
            return new Parts(type.name(), type.size().orElse(UNLIMITED), type.scale());
        }

        Optional<Whole> whole() {
            return Arrays.stream(Whole.values())
                    .filter(type -> type.name().equals(name))
                    .findFirst();
        }

        boolean padded() {
            return name.equals("CHARACTER") || name.equals("BPCHAR");
        }

        int decimals() {
            return whole().isEmpty() && size == UNLIMITED ? UNLIMITED : Math.max(scale, 0);
        }

        int integerDigits() {
            return whole().map(type -> type.digits).orElse(size == UNLIMITED ? UNLIMITED : size - scale);
        }
    }

    /** The held type itself if it is wide enough, and empty if no safe change makes it so. */
    public Optional<String> toHold(final Column held, final Column incoming) {
        if (held.type().equalsIgnoreCase(incoming.type())) {
            return Optional.of(held.type());
        }
        return dialect.types().commonType(held, incoming).or(() -> switch (held.kind()) {
            case NUMBER -> incoming.kind() == Kind.NUMBER ? number(held, incoming) : Optional.empty();
            case FLOAT -> floating(incoming);
            case TEXT -> text(held, incoming);
            case DATE, TIMESTAMP, TIMESTAMP_TZ -> temporal(held, incoming);
            case ORDERED, OPAQUE -> other(held, incoming);
        });
    }

    /** Whether a cast to a held type that is too narrow may round a value. A whole number that is too large fails. */
    static boolean mayRound(final Column held, final Column incoming) {
        if (held.kind() == Kind.NUMBER && incoming.kind() == Kind.NUMBER) {
            return Parts.of(incoming).decimals() > Parts.of(held).decimals();
        }
        return (held.kind().isNumeric() && incoming.kind().isNumeric())
                || (held.kind().isTemporal() && incoming.kind().isTemporal());
    }

    private Optional<String> number(final Column held, final Column incoming) {
        final Parts have = Parts.of(held);
        final Parts need = Parts.of(incoming);
        if (have.whole().isPresent() && need.whole().isPresent()) {
            return Arrays.stream(Whole.values())
                    .filter(type -> type.holds(have.whole().get())
                            && type.holds(need.whole().get()))
                    .findFirst()
                    .map(type -> type == have.whole().get()
                            ? held.type()
                            : dialect.syntax().fold(type.name()));
        }
        final int digits = Math.max(have.integerDigits(), need.integerDigits());
        final int scale = Math.max(have.scale(), need.scale());
        final boolean wideEnough = have.whole().isPresent()
                ? need.integerDigits() < have.integerDigits() && scale == 0
                : have.size() == UNLIMITED || (digits == have.integerDigits() && scale == have.scale());
        return wideEnough ? Optional.of(held.type()) : dialect.types().widerDecimal(digits, scale, have.scale());
    }

    private Optional<String> floating(final Column incoming) {
        final Parts need = Parts.of(incoming);
        final boolean fits = incoming.kind() == Kind.FLOAT
                || (incoming.kind() == Kind.NUMBER
                        && need.integerDigits() <= DOUBLE_DIGITS - Math.max(need.scale(), 0));
        return fits ? Optional.of(dialect.types().spelling(ValueType.of(Family.DOUBLE))) : Optional.empty();
    }

    private Optional<String> text(final Column held, final Column incoming) {
        final Parts have = Parts.of(held);
        final Parts need = Parts.of(incoming);
        if (incoming.kind() == Kind.FLOAT && !dialect.types().printsFloatsExactly()) {
            return Optional.empty();
        }
        // A column that pads with spaces cannot tell 'a' from 'a '.
        if (have.padded() && incoming.kind() == Kind.TEXT && !need.padded()) {
            return Optional.of(have.size() > need.size() ? varying(have.size()) : incoming.type());
        }
        if (incoming.kind() != Kind.TEXT || have.size() >= need.size()) {
            return Optional.of(held.type());
        }
        return Optional.of(need.padded() && !have.padded() ? varying(need.size()) : incoming.type());
    }

    private static String varying(final int length) {
        return length == UNLIMITED ? "text" : "character varying(" + length + ")";
    }

    /** A change between zoned and zone-less time would depend on the session's zone, so there is none. */
    private Optional<String> temporal(final Column held, final Column incoming) {
        if (held.kind() == Kind.TIMESTAMP && incoming.kind() == Kind.DATE) {
            return Optional.of(held.type());
        }
        final boolean same = held.kind() == incoming.kind();
        if (same && fractionDigits(held) >= fractionDigits(incoming)) {
            return Optional.of(held.type());
        }
        final boolean finer = same || (held.kind() == Kind.DATE && incoming.kind() == Kind.TIMESTAMP);
        return finer && dialect.types().widensAnyType() ? Optional.of(incoming.type()) : Optional.empty();
    }

    private int fractionDigits(final Column column) {
        return dialect.types().parse(column.type()).map(ValueType::scale).orElse(0);
    }

    private Optional<String> other(final Column held, final Column incoming) {

        final Parts have = Parts.of(held);
        final Parts need = Parts.of(incoming);
        // A cast between bit strings of fixed length adds or drops bits.
        if (!have.name().equals(need.name())
                || have.scale() != need.scale()
                || have.name().matches("BIT(\\[])*")) {
            return Optional.empty();
        }
        if (have.size() >= need.size()) {
            return Optional.of(held.type());
        }
        return dialect.types().widensAnyType() ? Optional.of(incoming.type()) : Optional.empty();
    }
}
