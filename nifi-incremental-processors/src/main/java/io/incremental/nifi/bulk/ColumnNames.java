package io.incremental.nifi.bulk;

import io.incremental.nifi.error.Failure;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Identifier;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;

/** Finds the column for a name from outside the warehouse, whatever its letter case or surrounding spaces. */
public final class ColumnNames {
    private static final Pattern PLAIN = Pattern.compile("[A-Za-z_][A-Za-z0-9_$]*");
    private static final Pattern PADDING = Pattern.compile("^[\\h\\v\\uFEFF]+|[\\h\\v]+$");

    private ColumnNames() {}

    public static String trim(final String name) {
        return PADDING.matcher(name).replaceAll("");
    }

    /** The table's own name for each. A new name is folded like an unquoted one, unless it needs quotes. */
    public static List<String> match(
            final List<String> names, final Columns table, final BulkPath path, final String origin) {
        final Map<String, String> seen = new HashMap<>();
        for (final String name : names) {
            path.requireName(trim(name));
            final String other = seen.put(trim(name).toLowerCase(Locale.ROOT), name);
            if (other != null) {
                throw Failure.columnMismatch(
                        "%s has both %s and %s, which would be one column."
                                .formatted(origin, Failure.excerpt(other), Failure.excerpt(name)),
                        "Rename one, or leave it out.");
            }
        }
        return names.stream().map(name -> match(trim(name), table)).toList();
    }

    /** The same for one name. */
    public static String match(final String name, final Columns table) {
        return table.named(name)
                .or(() -> table.find(new Identifier(name, false)))
                .map(Column::name)
                .orElseGet(() -> PLAIN.matcher(name).matches() ? table.syntax().fold(name) : name);
    }
}
