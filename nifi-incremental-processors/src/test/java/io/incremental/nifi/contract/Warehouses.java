package io.incremental.nifi.contract;

import io.incremental.nifi.sql.Syntax;
import io.incremental.nifi.testing.PostgresServer;
import io.incremental.nifi.testing.Syntaxes;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.UUID;

public final class Warehouses {
    private Warehouses() {}

    public static TestWarehouse duckDb() {
        return at(
                "jdbc:duckdb:memory:"
                        + UUID.randomUUID().toString().replace("-", "").replaceFirst(".", "d"),
                Syntaxes.DUCKDB);
    }

    public static TestWarehouse postgresql() {
        String url = PostgresServer.shared().newDatabase();
        return at(url, Syntaxes.POSTGRESQL, () -> PostgresServer.shared().dropDatabase(url));
    }

    static TestWarehouse at(String url, Syntax syntax) {
        return at(url, syntax, () -> {});
    }

    private static TestWarehouse at(String url, Syntax syntax, Runnable afterClose) {
        try {
            // An in-memory database lives as long as a connection to it.
            Connection keeper = DriverManager.getConnection(url);
            return new TestWarehouse() {
                @Override
                public Connection connect() throws SQLException {
                    return DriverManager.getConnection(url);
                }

                @Override
                public Syntax syntax() {
                    return syntax;
                }

                @Override
                public void close() throws SQLException {
                    keeper.close();
                    afterClose.run();
                }
            };
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }
}
