package io.incremental.nifi.late;

import io.incremental.nifi.dialect.Dialect;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.sql.Bounds;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Durations;
import io.incremental.nifi.sql.Kind;
import java.math.BigDecimal;
import java.util.regex.Pattern;

/** How far before the watermark a window starts: a length of time, or an amount for a number column. */
public record Lookback(BigDecimal amount, boolean temporal) {
    public static final Lookback NONE = new Lookback(BigDecimal.ZERO, false);

    private static final Pattern NUMBER = Pattern.compile("\\d{1,38}(?:\\.\\d{1,38})?");
    /** Two or more groups, or spaces, cannot be a decimal comma. */
    private static final Pattern GROUPED = Pattern.compile("\\d{1,3}(?:(?:,\\d{3}){2,}|(?:[ _]\\d{3})+)");

    private static final long SECONDS_PER_DAY = 86_400;

    public static Lookback parse(final String typed) {
        final String stripped = typed.replaceAll("\\h", " ").strip();
        final String text = GROUPED.matcher(stripped).matches() ? stripped.replaceAll("\\D", "") : stripped;
        if (NUMBER.matcher(text).matches()) {
            return new Lookback(new BigDecimal(text), false);
        }
        return Durations.parse(text)
                .map(length -> new Lookback(BigDecimal.valueOf(Math.ceilDiv(length.toMillis(), 1000)), true))
                .orElseThrow(() -> Failure.invalidSetting(
                        Failure.excerpt(typed) + " is not a lookback.",
                        "Write a length of time such as 5 min or 2 days, or for a number column an amount such as"
                                + " 1000 or 0.5, with no comma."));
    }

    public void requireFits(final Column column) {
        final boolean fits =
                temporal ? column.kind().isTemporal() : column.kind().isNumeric();
        if (amount.signum() != 0 && !fits) {
            throw Failure.invalidSetting(
                    "Lookback is %s, but the watermark column %s is %s."
                            .formatted(temporal ? "a length of time" : "a number", column, column.type()),
                    column.kind().isTemporal()
                            ? "Add a unit, as in 5 min."
                            : column.kind().isNumeric()
                                    ? "Write an amount in the column's own unit, as in 1000."
                                    : "Remove Lookback, or cast the column to a time or a number in a view.");
        }
    }

    /** The window's start as SQL. A date goes back by whole days; a number is left to {@link #before}. */
    String subtractFrom(final Dialect dialect, final Column column, final String watermark) {
        if (!temporal || amount.signum() == 0) {
            return watermark;
        }
        return column.kind() == Kind.DATE
                ? "(%s - %d)".formatted(watermark, Math.ceilDiv(amount.longValue(), SECONDS_PER_DAY))
                : dialect.clock().plusSeconds(watermark, amount.negate().toPlainString());
    }

    /** Subtracts in Java, where the result cannot overflow the column's type. */
    String before(final String watermark) {
        return temporal || amount.signum() == 0 || !Bounds.isNumber(watermark)
                ? watermark
                : new BigDecimal(watermark).subtract(amount).toPlainString();
    }
}
