package io.incremental.nifi.catalog;

import io.incremental.nifi.dialect.Dialect;
import io.incremental.nifi.dialect.Extension;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.sql.Relation;
import java.util.Map;

/** How a warehouse defines views. The defaults are for views that look their tables up each time they are read. */
public interface ViewDdl extends Extension {
    ViewDdl STANDARD = new ViewDdl() {};

    static ViewDdl of(final Dialect dialect) {
        return dialect.extension(ViewDdl.class).orElse(STANDARD);
    }

    /** Creates or replaces the view, with the stamp as its comment. */
    default void define(
            final Warehouse warehouse,
            final Catalog catalog,
            final Description view,
            final String query,
            final ViewStamp stamp) {
        warehouse.write("Create View", "view/create", Map.of("view", view.name(), "query", query));
        stamp.putOn(warehouse, view.name());
    }

    /** Fails if dropping the object would take a view with it that no run makes again. */
    default void requireDroppable(final Warehouse warehouse, final Relation object) {}

    /** Runs DDL that changes a table's columns, after which its views read it as before. Call it in a transaction. */
    default void changeTable(final Warehouse warehouse, final Relation table, final Runnable ddl) {
        ddl.run();
    }

    /** Lets a table be dropped although the view reads it. The same transaction must define the view again. */
    default void release(final Warehouse warehouse, final Relation table, final Relation view) {}
}
