package io.incremental.nifi.load;

import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Syntax;
import io.incremental.nifi.sql.SystemColumn;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;

/**
 * How a load is to take the rows of the bundle's own tables upstream.
 *
 * @param corrected whether those tables may have changed rows that the load has read before
 * @param key the names of their key's columns; none if they have no key in common
 * @param current the suffixes of those whose rows replace the held ones whatever their versions; the empty one stands
 *     for all rows
 * @param reverting those of the current ones that were reloaded, so that a row may have gone back to an older version
 * @param changed those whose updates, deletes and reloads this load has to follow
 * @param shared whether the table has other feeds
 */
public record Following(
        boolean corrected,
        List<String> key,
        List<String> current,
        List<String> reverting,
        List<UpstreamTable> changed,
        boolean shared) {
    public static final Following NOTHING = new Following(false, List.of(), List.of(), List.of(), List.of(), false);

    /** The condition that a row belongs to the branch of a table upstream, given its SOURCE_SUFFIX as SQL. */
    static String isOf(final Syntax syntax, final String suffix, final String column) {
        return suffix.isEmpty()
                ? "TRUE"
                : "COALESCE(%1$s = %2$s OR LEFT(%1$s, %3$d) = %4$s, FALSE)"
                        .formatted(
                                column,
                                syntax.literal(suffix),
                                suffix.codePointCount(0, suffix.length()) + 1,
                                syntax.literal(suffix + "/"));
    }

    /** The condition that the rows with these aliases are all of one current table; empty if none is current. */
    String isCurrent(final Syntax syntax, final String... aliases) {
        return isOfAny(syntax, current, aliases);
    }

    /** The same for a table that may have reverted the row. */
    String isReverting(final Syntax syntax, final String alias) {
        return isOfAny(syntax, reverting, alias);
    }

    private static String isOfAny(final Syntax syntax, final List<String> suffixes, final String... aliases) {
        final Column column = SystemColumn.SOURCE_SUFFIX.column(syntax);
        return suffixes.stream()
                .map(suffix -> Arrays.stream(aliases)
                        .map(alias -> isOf(syntax, suffix, alias.isEmpty() ? column.toString() : column.of(alias)))
                        .collect(Collectors.joining(" AND ", "(", ")")))
                .collect(Collectors.joining(" OR "));
    }
}
