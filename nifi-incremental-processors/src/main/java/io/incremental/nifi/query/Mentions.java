package io.incremental.nifi.query;

import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Syntax;
import java.util.Collections;
import java.util.HashSet;
import java.util.Locale;
import java.util.Set;

/** Tells by name which columns a query and its views may read. It may find too many, and never too few. */
final class Mentions {
    private final Syntax syntax;
    private final Set<String> words = new HashSet<>();
    private final Set<String> columns = new HashSet<>();
    private final Set<String> tables = new HashSet<>();
    private boolean everyColumn;

    Mentions(final Syntax syntax) {
        this.syntax = syntax;
    }

    void noteText(final String sql) {
        Words.of(syntax, sql).forEach(word -> word.parts().forEach(part -> words.add(plain(part))));
    }

    void noteStar() {
        everyColumn = true;
    }

    void noteColumn(final String typed) {
        columns.add(plain(typed));
    }

    /** @param renamesColumns whether the name comes with a list of columns, which picks them by position */
    void noteTable(final String typed, final boolean renamesColumns) {
        tables.add(plain(typed));
        everyColumn |= renamesColumns;
    }

    /** A table's name in the place of a column stands for its whole row. */
    boolean mayRead(final Column column) {
        return everyColumn || !Collections.disjoint(columns, tables) || words.contains(plain(column.toString()));
    }

    private static String plain(final String typed) {
        return typed.replace("\"", "").toLowerCase(Locale.ROOT);
    }
}
