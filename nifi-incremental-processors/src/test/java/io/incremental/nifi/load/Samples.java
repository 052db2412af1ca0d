package io.incremental.nifi.load;

import io.incremental.nifi.dialect.Dialect;
import io.incremental.nifi.duckdb.DuckDb;
import io.incremental.nifi.postgresql.Postgresql;
import io.incremental.nifi.snowflake.Snowflake;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import java.util.Arrays;
import java.util.List;

/** Columns for tests that need no database. */
final class Samples {
    static final Dialect DUCKDB = new DuckDb();
    static final Dialect POSTGRESQL = new Postgresql();
    static final Dialect SNOWFLAKE = new Snowflake();

    private Samples() {}

    static Column column(Dialect dialect, String name, String type) {
        return new Column(name, type, dialect.types().kindOf(type));
    }

    /** DuckDB columns, each given as a name, a space and a type. */
    static Columns columns(String... definitions) {
        return new Columns(
                DUCKDB.syntax(),
                Arrays.stream(definitions)
                        .map(definition -> definition.split(" ", 2))
                        .map(parts -> column(DUCKDB, parts[0], parts[1]))
                        .toList());
    }

    static List<String> names(Columns columns) {
        return columns.list().stream().map(Column::name).toList();
    }
}
