package io.incremental.nifi.testing;

import io.incremental.nifi.duckdb.DuckDb;
import io.incremental.nifi.postgresql.Postgresql;
import io.incremental.nifi.snowflake.Snowflake;
import io.incremental.nifi.sql.Syntax;

public final class Syntaxes {
    public static final Syntax DUCKDB = DuckDb.SYNTAX;
    public static final Syntax POSTGRESQL = Postgresql.SYNTAX;
    public static final Syntax SNOWFLAKE = Snowflake.SYNTAX;

    private Syntaxes() {}
}
