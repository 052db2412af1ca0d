package io.incremental.nifi.query;

import io.incremental.nifi.sql.Column;
import java.util.Collections;
import java.util.HashSet;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;

/** Tells by name which columns a query and its views may read. It may find too many, and never too few. */
final class Mentions {
    private final StringBuilder text = new StringBuilder();
    private final Set<String> columns = new HashSet<>();
    private final Set<String> tables = new HashSet<>();
    private boolean everyColumn;

    void noteText(final String sql) {
        text.append(sql).append('\n');
    }

    void noteStar() {
        everyColumn = true;
    }

    /** On DuckDB, #2 is the second column. */
    void noteColumn(final String typed) {
        columns.add(plain(typed));
        everyColumn |= typed.startsWith("#");
    }

    /** On DuckDB, what stands before a function's name may be its first argument, and that may be a whole row. */
    void noteCall(final String typed) {
        everyColumn |= typed.replaceFirst("^main\\.", "").matches("(?s).*[. ].*");
    }

    /** @param renamesColumns whether the name comes with a list of columns, which picks them by position */
    void noteTable(final String typed, final boolean renamesColumns) {
        tables.add(plain(typed));
        everyColumn |= renamesColumns;
    }

    /**
     * A table's name in the place of a column stands for its whole row. The text is searched as it is, comments and
     * all, so nothing depends on splitting it into words as the warehouse does.
     */
    boolean mayRead(final Column column) {
        final String name = Pattern.quote(column.name().replace("\"", "\"\""));
        return everyColumn
                || !Collections.disjoint(columns, tables)
                || Pattern.compile("(?i)(?<![a-z_])" + name + "(?!\\w)")
                        .matcher(text)
                        .find();
    }

    private static String plain(final String typed) {
        return typed.replaceAll("[\"']", "").toLowerCase(Locale.ROOT);
    }
}
