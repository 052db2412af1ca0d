package io.incremental.nifi.contract;

import io.incremental.nifi.testing.MariaDbServer;
import io.incremental.nifi.testing.MySqlServer;
import io.incremental.nifi.testing.Syntaxes;
import java.util.UUID;

/** The kinds of database that tests extract from. H2 stands for those that only speak standard JDBC. */
public enum Origin {
    POSTGRESQL("TIMESTAMP"),
    MARIADB("DATETIME(6)"),
    MYSQL("DATETIME(6)"),
    DUCKDB("TIMESTAMP"),
    H2("TIMESTAMP");

    final String wallClock;

    Origin(String wallClock) {
        this.wallClock = wallClock;
    }

    boolean speaksMySql() {
        return this == MARIADB || this == MYSQL;
    }

    public Database open() {
        return new Database(
                switch (this) {
                    case POSTGRESQL -> Warehouses.postgresql();
                    case DUCKDB -> Warehouses.duckDb();
                    case MARIADB -> Warehouses.at(MariaDbServer.shared().newDatabase(), Syntaxes.DUCKDB);
                    case MYSQL -> Warehouses.at(MySqlServer.shared().newDatabase(), Syntaxes.DUCKDB);
                    case H2 -> Warehouses.at("jdbc:h2:mem:" + UUID.randomUUID(), Syntaxes.SNOWFLAKE);
                });
    }
}
