package io.incremental.nifi.load;

import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Kind;
import io.incremental.nifi.sql.SystemColumn;
import java.util.List;
import java.util.Optional;

/**
 * Finds the columns of a table upstream among those of a load, under their own names or a query's aliases.
 *
 * @param columns the load's columns
 * @param key the load's key. If it has one, only its columns count as aliases, since a query's text can mislead
 */
record Link(UpstreamTable upstream, Columns columns, Columns key) {

    /** The columns for the key by which rows are deleted upstream; none if any is missing. */
    Columns deletedBy() {
        return named(upstream.deletedBy().names());
    }

    /** The same for the columns that tell the rows upstream apart. */
    Columns rowKey() {
        return named(upstream.rowKey().names());
    }

    Columns named(final UpstreamTable.Evidence evidence) {
        return named(evidence.wholeRows() && upstream.input().queried() ? List.of() : evidence.columns());
    }

    /** In the order of the names; none if any is missing. */
    Columns named(final List<String> names) {
        final List<Column> found =
                names.stream().flatMap(name -> find(name).stream()).distinct().toList();
        return columns.with(found.size() == names.size() ? found : List.of());
    }

    /** The name under which some rows on the way have one of the load's columns. */
    Optional<Column> earlier(final Column column, final Columns rows) {
        return upstream.columns().names().stream()
                .filter(name -> find(name).equals(Optional.of(column)))
                .flatMap(name -> upstream.input().namesOf(columns.syntax(), name).stream())
                .flatMap(name -> rows.named(name).stream())
                .findFirst();
    }

    /** The condition that one of the load's rows came from that table, as far as its label says. */
    String inBranch() {
        return SystemColumn.SOURCE_SUFFIX
                .in(columns)
                .map(suffix -> Following.isOf(columns.syntax(), upstream.input().suffix(), suffix.toString()))
                .orElse("TRUE");
    }

    /** Values of another kind have other fingerprints. */
    private Optional<Column> find(final String name) {
        final Optional<Kind> kind = upstream.columns().named(name).map(Column::kind);
        return columns.named(name)
                .or(() -> {
                    final List<Column> aliases = upstream.input().namesOf(columns.syntax(), name).stream()
                            .flatMap(alias -> columns.named(alias).stream())
                            .filter(column -> key.isEmpty() || key.has(column))
                            .toList();
                    return aliases.size() == 1 ? Optional.of(aliases.getFirst()) : Optional.empty();
                })
                .filter(column -> kind.equals(Optional.of(column.kind())));
    }
}
