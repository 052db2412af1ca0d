package io.incremental.nifi.patterns.extract;

import io.incremental.nifi.bookkeeping.BookkeepingSchema;
import io.incremental.nifi.bookkeeping.LoadLog;
import io.incremental.nifi.catalog.Catalog;
import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.source.SourceColumn;
import io.incremental.nifi.source.SourceTable;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Identifier;
import io.incremental.nifi.sql.Relation;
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
                        .map(name -> origin.require(new Identifier(name, false), "The table's key"))
                        .toList();
    }
}
