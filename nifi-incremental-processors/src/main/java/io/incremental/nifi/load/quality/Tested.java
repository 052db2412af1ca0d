package io.incremental.nifi.load.quality;

import io.incremental.nifi.bookkeeping.RunViews;
import io.incremental.nifi.catalog.Catalog;
import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Identifier;
import io.incremental.nifi.sql.Relation;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The table or view under test. It is looked up once, and only if a test needs it. */
public final class Tested {
    private final RunContext context;
    private final Lineage lineage;
    private final Supplier<Relation> source;
    private @Nullable Columns columns;

    public Tested(final RunContext context, final Lineage lineage, final Supplier<Relation> source) {
        this.context = context;
        this.lineage = lineage;
        this.source = source;
    }

    /** A table with the columns that a load is about to give it. */
    static Tested planned(
            final RunContext context, final Lineage lineage, final Relation table, final Columns columns) {
        final Tested tested =
                new Tested(context, lineage.with(new Lineage.Planned(table, columns.list())), () -> table);
        tested.columns = columns;
        return tested;
    }

    RunContext context() {
        return context;
    }

    Catalog catalog() {
        return new Catalog(context, lineage);
    }

    Relation source() {
        return source.get();
    }

    Columns columns(final List<Identifier> names) {
        return columns(names, "Columns");
    }

    Columns columns(final List<Identifier> names, final String property) {
        if (columns == null) {
            columns = catalog().describe(source()).sourceColumns("Source");
        }
        return columns.require(names, property, source());
    }

    String comparable(final Column column, final String value) {
        return context.expressions().comparable(column, value);
    }

    /** Fails if the query may have read a view that another run has redefined. */
    void requireOwnViews(final String query) {
        new RunViews(context, catalog()).requireUnchanged(lineage.views(), query);
    }
}
