package io.incremental.nifi.postgresql;

import io.incremental.nifi.catalog.Indexes;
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

/** PostgreSQL as a warehouse. */
public final class Postgresql implements Dialect {
    public static final Syntax SYNTAX = new Syntax(
            "postgresql",
            Casing.LOWER,
            Set.of(Feature.E_STRINGS, Feature.TAGGED_DOLLAR_QUOTES, Feature.NESTED_COMMENTS, Feature.ATOMIC_BLOCKS));

    private static final int OLDEST_VERSION = 15;

    @Override
    public boolean serves(final DatabaseMetaData metadata) throws SQLException {
        return metadata.getDatabaseProductName().equalsIgnoreCase("PostgreSQL")
                && metadata.getDatabaseMajorVersion() >= OLDEST_VERSION;
    }

    @Override
    public String product() {
        return "PostgreSQL 15 or later";
    }

    @Override
    public Syntax syntax() {
        return SYNTAX;
    }

    @Override
    public Names names(final Connection connection) {
        return new PostgresqlNames(connection);
    }

    @Override
    public Relation scratch(final Relation table, final String role) {
        return new Relation(List.of("pg_temp", syntax().fold("INCREMENTAL_" + role)));
    }

    @Override
    public Types types() {
        return new PostgresqlTypes();
    }

    @Override
    public Expressions expressions() {
        return new PostgresqlExpressions();
    }

    @Override
    public Clock clock() {
        return new PostgresqlClock();
    }

    @Override
    public Ranges ranges() {
        return new PostgresqlRanges();
    }

    @Override
    public Driver driver() {
        return new PostgresqlDriver();
    }

    @Override
    public boolean transactionalDdl() {
        return true;
    }

    @Override
    public boolean viewsLookInOwnSchema() {
        return false;
    }

    @Override
    public List<Extension> extensions() {
        return List.of(
                new PostgresqlBulkPath(),
                new PostgresqlChecksums(),
                new PostgresqlConcurrency(),
                new PostgresqlViews(),
                new PostgresqlCaptures(),
                (Indexes.Provider) PostgresqlIndexes::new);
    }
}
