package io.incremental.nifi.patterns.records;

import io.incremental.nifi.bulk.BulkPath;
import io.incremental.nifi.bulk.Unfit;
import io.incremental.nifi.bulk.Values;
import io.incremental.nifi.files.Records;
import io.incremental.nifi.run.Json;
import io.incremental.nifi.sql.Family;
import io.incremental.nifi.sql.Times;
import io.incremental.nifi.sql.ValueType;
import java.math.BigDecimal;
import java.sql.Date;
import java.sql.Time;
import java.sql.Timestamp;
import org.jspecify.annotations.Nullable;

/**
 * One field's values as text for its column.
 *
 * @param padded whether zeros before a number are known to be padding, and no part of a code such as 007
 */
record Cells(ValueType column, BulkPath path, Records.Format format, Survey.DecimalSign sign, boolean padded) {

    @Nullable
    String text(final Object value) {
        final Family family = column.family();
        if ((value instanceof Integer || value instanceof Long)
                && (family == Family.BIGINT || family == Family.INTEGER)) {
            return value.toString();
        }
        final String text = switch (value) {
            case String string -> string(string);
            case Records.Nested nested -> nested.json();
            case Records.Numeral number -> numeral(number);
            case Object other when family == Family.JSON -> Json.write(other);
            case Float number -> floating(number, Math.ulp(number));
            case Double number -> floating(number, Math.ulp(number));
            case BigDecimal number -> family == Family.TEXT ? number.toPlainString() : number.toString();
            case Timestamp time ->
                family == Family.TIMESTAMP_TZ ? Times.text(time.toInstant()) : Times.text(time.toLocalDateTime());
            case Date date -> Times.text(date.toLocalDate());
            case Time time -> Times.text(time.toLocalTime().withNano(Math.floorMod(time.getTime(), 1000) * 1_000_000));
            case byte[] bytes -> Values.binary(bytes);
            default -> value.toString();
        };
        if (family == Family.TEXT || family == Family.JSON) {
            requireStorable(text);
        }
        return Values.fit(text, column);
    }

    private String string(final String text) {
        if (column.family() == Family.JSON && format == Records.Format.JSON) {
            return Json.write(text);
        }
        if (!column.family().isNumber()) {
            return text;
        }
        if (!padded && Values.hasLeadingZero(Values.plain(text))) {
            throw new Unfit("would lose its leading zeros");
        }
        if (sign == Survey.DecimalSign.DOUBTFUL && text.indexOf('.') >= 0) {
            throw new Unfit("may have a point between its thousands, as files with semicolons often do");
        }
        return sign == Survey.DecimalSign.COMMA ? text.replace(',', '.') : text;
    }

    private String numeral(final Records.Numeral number) {
        if (!number.asWritten() && column.family() == Family.TEXT) {
            throw new Unfit("comes from the reader as a floating-point number, which is not the file's text");
        }
        return number.text();
    }

    /** A float cannot hold 1234567.89, so a reader that gives one has already lost the cents. */
    private String floating(final Number number, final double step) {
        final boolean limited =
                column.family().isExactNumber() && (column.family() != Family.DECIMAL || column.size() > 0);
        if (limited && step >= Math.pow(10, -column.scale())) {
            throw new Unfit("comes from the reader as a floating-point number, which has too few digits to be exact");
        }
        return number.toString();
    }

    /** A warehouse may cut spaces off a text that is too long, and UTF-8 would write half a character as '?'. */
    private void requireStorable(final String text) {
        path.requireText(text);
        int length = 0;
        for (int index = 0; index < text.length(); length++) {
            final int character = text.codePointAt(index);

            if (character >= Character.MIN_SURROGATE && character <= Character.MAX_SURROGATE) {
                throw new Unfit("has half of a Unicode character");
            }
            index += Character.charCount(character);
        }
        if (column.size() > 0 && length > column.size()) {
            throw new Unfit("is longer than " + column.size() + " characters");
        }
    }
}
