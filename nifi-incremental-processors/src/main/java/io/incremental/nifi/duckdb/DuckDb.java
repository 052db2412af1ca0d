package io.incremental.nifi.duckdb;

import io.incremental.nifi.dialect.Clock;
import io.incremental.nifi.dialect.Dialect;
import io.incremental.nifi.dialect.Driver;
import io.incremental.nifi.dialect.Expressions;
import io.incremental.nifi.dialect.Extension;
import io.incremental.nifi.dialect.Names;
import io.incremental.nifi.dialect.Ranges;
import io.incremental.nifi.dialect.Types;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.sql.Syntax;
import io.incremental.nifi.sql.Syntax.Casing;
import io.incremental.nifi.sql.Syntax.Feature;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;

/** DuckDB as a warehouse. */
public final class DuckDb implements Dialect {
    public static final Syntax SYNTAX =
            new Syntax("duckdb", Casing.IGNORED, Set.of(Feature.TAGGED_DOLLAR_QUOTES, Feature.NESTED_COMMENTS));

    @Override
    public boolean serves(final DatabaseMetaData metadata) throws SQLException {
        return metadata.getDatabaseProductName().equalsIgnoreCase("DuckDB");
    }

    @Override
    public String product() {
        return "DuckDB";
    }

    @Override
    public Syntax syntax() {
        return SYNTAX;
    }

    @Override
    public Names names(final Connection connection) {
        return new DuckDbNames(connection);
    }

    @Override
    public Relation scratch(final Relation table, final String role) {
        return new Relation(List.of("temp", "main", "INCREMENTAL_" + role));
    }

    @Override
    public Types types() {
        return new DuckDbTypes();
    }

    @Override
    public Expressions expressions() {
        return new DuckDbExpressions();
    }

    @Override
    public Clock clock() {
        return new DuckDbClock();
    }

    @Override
    public Ranges ranges() {
        return new DuckDbRanges();
    }

    @Override
    public Driver driver() {
        return new DuckDbDriver();
    }

    @Override
    public boolean transactionalDdl() {
        return true;
    }

    @Override
    public List<Extension> extensions() {
        return List.of(
                new DuckDbBulkPath(),
                new DuckDbChecksums(),
                new DuckDbConcurrency(),
                new DuckDbTables(),
                new DuckDbNamesakes(),
                new DuckDbCaptures(),
                new DuckDbConsole());
    }
}
