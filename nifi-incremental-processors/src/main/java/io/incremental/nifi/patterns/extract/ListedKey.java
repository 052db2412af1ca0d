package io.incremental.nifi.patterns.extract;

import io.incremental.nifi.bookkeeping.BookkeepingSchema;
import io.incremental.nifi.bookkeeping.LoadLog;
import io.incremental.nifi.catalog.Catalog;
import io.incremental.nifi.error.ErrorCode;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.source.SourceColumn;
import io.incremental.nifi.source.SourceTable;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Identifier;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.sql.Syntax;
import java.util.List;

/** The key that Keys Only lists when none is typed: the one that the table was loaded by. */
final class ListedKey {
    private ListedKey() {}

    /** The source's columns for that key; none if the table has not been loaded by one. */
    static List<SourceColumn> of(final RunContext context, final Relation table, final SourceTable origin) {
        if (!new BookkeepingSchema(context, table).hasLog()) {
            return List.of();
        }
        final Columns columns =
                new Catalog(context, Lineage.NONE).describe(table).columns();
        return new LoadLog(context, table)
                .lastLoad(columns).key().names().stream()
                        .map(name -> inSource(table, origin, name))
                        .toList();
    }

    private static SourceColumn inSource(final Relation table, final SourceTable origin, final String name) {
        try {
            return origin.require(new Identifier(name, false), "The table's key");
        } catch (final Failure e) {
            throw new Failure(
                    ErrorCode.UNKNOWN_COLUMN,
                    "%s was loaded by the key column %s, which the source lacks.".formatted(table, Syntax.quote(name)),
                    "If it was renamed, run the table's own load first. Otherwise set Business Key.");
        }
    }
}
