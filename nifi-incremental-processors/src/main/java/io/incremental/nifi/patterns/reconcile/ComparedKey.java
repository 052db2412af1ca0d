package io.incremental.nifi.patterns.reconcile;

import io.incremental.nifi.bookkeeping.LoadLog;
import io.incremental.nifi.catalog.Constraints;
import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.error.ErrorCode;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.load.LoadTables;
import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Identifier;
import io.incremental.nifi.sql.Kind;
import io.incremental.nifi.sql.Relation;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * The columns by which a table is compared with its key list: those that the user named, or else the key that the table
 * was loaded by, or else its own primary key.
 *
 * @param inTable none if no key is known
 * @param fromSource the select list that gives the list's columns under the table's names
 */
record ComparedKey(Columns inTable, String fromSource, LoadLog.LastLoad last) {
    private static final String PROPERTY = "Business Key";

    static ComparedKey of(final RunContext context, final List<Identifier> named, final LoadTables tables) {
        final Relation table = tables.table().name();
        final Columns columns = tables.table().sourceColumns("Table Name");
        final Columns source = tables.source().sourceColumns("Source");
        final Columns none = columns.with(List.of());
        final LoadLog.LastLoad last = tables.log().exists()
                ? new LoadLog(context, table).lastLoad(columns)
                : new LoadLog.LastLoad(none, none, List.of(), Optional.empty());
        if (!named.isEmpty()) {
            final Columns key = columns.require(named, PROPERTY, table);
            final String select = named.stream()
                    .map(name -> asHeld(
                            tables,
                            source.require(name, PROPERTY, tables.source().name()),
                            columns.require(name, PROPERTY, table)))
                    .distinct()
                    .collect(Collectors.joining(", "));
            return new ComparedKey(key, select, last);
        }

        final Columns key =
                last.key().isEmpty() && tables.table().exists() ? primaryKey(context, tables.table()) : last.key();
        return new ComparedKey(
                key, key.join(", ", column -> asHeld(tables, inSource(tables, key, column), column)), last);
    }

    /** Left to itself, a warehouse may round text that it compares with a number, and take the session's time zone. */
    private static String asHeld(final LoadTables tables, final Column listed, final Column held) {
        if (listed.kind().isTemporal()
                && held.kind().isTemporal()
                && (listed.kind() == Kind.TIMESTAMP_TZ) != (held.kind() == Kind.TIMESTAMP_TZ)) {
            throw Failure.columnMismatch(
                    "The key %s is %s in %s and %s in %s, and only one of them has a time zone."
                            .formatted(
                                    held,
                                    listed.type(),
                                    tables.source().name(),
                                    held.type(),
                                    tables.table().name()),
                    "Set Source to a view that converts it to the table's type.");
        }
        return listed.kind() == Kind.TEXT && held.kind() == Kind.NUMBER
                ? "CAST(%s AS %s) AS %s".formatted(listed, held.type(), held)
                : listed + " AS " + held;
    }

    private static Columns primaryKey(final RunContext context, final Description table) {
        final List<String> names = new Constraints(context, table.name()).primaryKey();
        return table.columns().filter(column -> names.contains(column.name()));
    }

    private static Column inSource(final LoadTables tables, final Columns key, final Column column) {
        final Columns source = tables.source().columns();
        return source.named(column.name())
                .or(() -> source.find(new Identifier(column.name(), false)))
                .orElseThrow(() -> new Failure(
                        ErrorCode.UNKNOWN_COLUMN,
                        "%s is loaded by the key %s, and %s lacks %s."
                                .formatted(
                                        tables.table().name(),
                                        key,
                                        tables.source().name(),
                                        column),
                        "Set Source to a table or view that has the whole key, or set Business Key to a part of it."));
    }
}
