package io.incremental.nifi.bookkeeping;

import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Kind;
import io.incremental.nifi.sql.Syntax;
import java.util.Arrays;
import java.util.List;

/** The columns of a bookkeeping table. They are permanent: a later version may add some, and must read these. */
public record Layout(Columns columns) {
    static final int VERSION = 1;
    static final String TIME = "TIMESTAMP WITH TIME ZONE";

    public Layout(final Syntax syntax) {
        this(new Columns(syntax, List.of()));
    }

    public Layout text(final String... names) {
        return typed("VARCHAR", names);
    }

    public Layout number(final String... names) {
        return typed("BIGINT", names);
    }

    public Layout time(final String... names) {
        return typed(TIME, names);
    }

    public Layout typed(final String type, final String... names) {
        return new Layout(columns.plus(columns.with(Arrays.stream(names)
                .map(name -> new Column(columns.syntax().fold(name), type, Kind.ORDERED))
                .toList())));
    }

    /** The columns, and then FORMAT_VERSION. */
    Columns versioned() {
        return number("FORMAT_VERSION").columns;
    }
}
