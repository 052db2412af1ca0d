package io.incremental.nifi.compare;

import io.incremental.nifi.catalog.ColumnIds;
import io.incremental.nifi.checksum.Checksums;
import io.incremental.nifi.checksum.Operand;
import io.incremental.nifi.plan.Row;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Relation;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The source of a comparison: a table or view, in the warehouse or in another database. */
public interface Original {
    /** Its name for people. */
    String label();

    /** Its name in its own database's SQL. */
    String sql();

    /** Tells it from every other source. */
    String id();

    /** Its columns, with the names and types that they get in the warehouse. */
    Columns columns();

    ColumnIds columnIds();

    /** None if rows are compared whole. */
    Columns key();

    /** Whether its database makes sure that no two rows have the same key. */
    boolean enforcesKey();

    /** Whether it is read over the warehouse's own connection. */
    boolean isInWarehouse();

    /** Whether its database is of the warehouse's kind. */
    boolean isSameKind();

    /** Empty if its database cannot hash rows. */
    Optional<Checksums> checksums();

    /** One of its columns, in its own database's SQL. */
    Operand operand(Column column);

    /** The same as the text that arrives in a text column. */
    String printed(Column column);

    List<Row> read(String stage, String template, Map<String, ?> model);

    /** Adds the rows that pass the filter to a table, and counts them. They get the LOAD_SEQUENCE, if one is given. */
    long copy(String filter, Relation table, @Nullable Long sequence);
}
