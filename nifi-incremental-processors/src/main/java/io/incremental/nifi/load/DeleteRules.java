package io.incremental.nifi.load;

import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Identifier;
import io.incremental.nifi.sql.SystemColumn;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * How a change log's deletes are recognised and applied.
 *
 * @param operation the column that says what a row is; null if the source has no deletes
 * @param deleteValues the codes of a delete; none means the usual ones
 * @param insertValues the codes of an insert, likewise
 * @param updateValues the codes of an update, likewise
 * @param retain whether a flagged row keeps its last values instead of the delete's
 * @param retention how long a hard delete is remembered
 */
public record DeleteRules(
        @Nullable Identifier operation,
        List<String> deleteValues,
        List<String> insertValues,
        List<String> updateValues,
        boolean soft,
        boolean retain,
        Duration retention) {
    public static final DeleteRules NONE =
            new DeleteRules(null, List.of(), List.of(), List.of(), false, false, Duration.ofDays(90));

    /** Codes as people list them. They match whatever their case and surrounding spaces. */
    public static List<String> parseValues(final String typed) {
        return Pattern.compile("[,;\\v]")
                .splitAsStream(typed.strip().replaceFirst("(?s)^[(\\[](.*)[)\\]]$", "$1"))
                .map(value -> value.strip()
                        .replaceFirst("^(['\"])(.*)\\1$", "$2")
                        .strip()
                        .toUpperCase(Locale.ROOT))
                .filter(value -> !value.isEmpty())
                .distinct()
                .toList();
    }

    /** Whether the columns include a boolean IS_DELETED. */
    public static boolean hasFlag(final Columns columns) {
        return SystemColumn.IS_DELETED
                .in(columns)
                .filter(flag -> flag.type().equalsIgnoreCase("BOOLEAN"))
                .isPresent();
    }
}
