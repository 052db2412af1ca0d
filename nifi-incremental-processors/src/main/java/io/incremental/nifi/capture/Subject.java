package io.incremental.nifi.capture;

import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Kind;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.sql.Syntax;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What is captured, and for whom.
 *
 * @param table the table into which the changes are merged
 * @param changes the object from which the pending changes can be read
 * @param columns all of the source's columns
 * @param key the columns that identify a row in both tables
 * @param appendOnly whether deletes are ignored
 */
public record Subject(
        Relation source,
        Relation table,
        Relation changes,
        Columns columns,
        Columns key,
        boolean appendOnly,
        Map<String, String> formerNames) {

    /** For a source whose columns have the names under which they were captured. */
    public Subject(
            final Relation source,
            final Relation table,
            final Relation changes,
            final Columns columns,
            final Columns key,
            final boolean appendOnly) {
        this(source, table, changes, columns, key, appendOnly, Map.of());
    }

    /** See {@link Captures#watch}. A capture needs a column, so this has one that stays empty. */
    public static Subject watching(final Syntax syntax, final Relation table, final Relation name) {
        final Columns none = new Columns(syntax, List.of(new Column(syntax.fold("INCR_NONE"), "INTEGER", Kind.NUMBER)));
        return new Subject(table, table, name, none, none, false);
    }

    /** The column in which pending changes keep this one's values. They may be older than its name. */
    Optional<Column> storedAs(final Column column, final Columns stored) {
        return stored.named(column.name())
                .or(() -> stored.named(formerNames.getOrDefault(column.name(), column.name())));
    }
    /** The columns that a change must have. Unless deletes are ignored, the source still has the rest of the row. */
    public Columns captured() {
        return appendOnly ? columns : key;
    }
}
