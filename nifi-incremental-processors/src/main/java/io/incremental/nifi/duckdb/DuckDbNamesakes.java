package io.incremental.nifi.duckdb;

import io.incremental.nifi.catalog.Namesakes;
import io.incremental.nifi.plan.Row;
import io.incremental.nifi.sql.Relation;
import java.util.List;

/** A name of two parts starts with a schema of the session's database, or with a database. */
final class DuckDbNamesakes implements Namesakes {
    private static final int DATABASE = 5;
    private static final int SCHEMA = 6;
    private static final int NAME = 7;
    private static final int SESSION_DATABASE = 8;

    @Override
    public boolean isAbout(final Row row, final Relation name) {
        final List<String> qualifier = name.qualifier();
        if (qualifier.isEmpty() || !has(row, NAME, name.name())) {
            return false;
        }
        return qualifier.size() == 1
                ? isIn(row, row.text(SESSION_DATABASE), qualifier.getFirst())
                        || isIn(row, qualifier.getFirst(), DuckDbNames.DEFAULT_SCHEMA)
                : isIn(row, qualifier.getFirst(), qualifier.getLast());
    }

    private static boolean isIn(final Row row, final String database, final String schema) {
        return has(row, DATABASE, database) && has(row, SCHEMA, schema);
    }

    private static boolean has(final Row row, final int column, final String name) {
        return DuckDb.SYNTAX.sameName(row.text(column), name);
    }
}
