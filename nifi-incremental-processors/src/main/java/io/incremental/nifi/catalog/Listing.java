package io.incremental.nifi.catalog;

import io.incremental.nifi.dialect.Extension;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Relation;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A catalog that is read by commands of the warehouse's own, and not by the query catalog/describe. */
public interface Listing extends Extension {

    /** An object that exists. */
    record Entry(Description.State state, String comment) {}

    /** Those of the names that exist. */
    Map<Relation, Entry> objects(Warehouse warehouse, List<Relation> names, String stage);

    List<Column> columns(Warehouse warehouse, Description object);

    /** The names of the primary key's columns, in its order. None if the table is missing. */
    List<String> primaryKey(Warehouse warehouse, Relation table);

    /** Whether the schema exists in which the name would be. */
    boolean hasSchemaOf(Warehouse warehouse, Relation name, String stage);

    /** The view's text, unless the role may not see it. */
    Optional<String> viewText(Warehouse warehouse, Relation view);
}
