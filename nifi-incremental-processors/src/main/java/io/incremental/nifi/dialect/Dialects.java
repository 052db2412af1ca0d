package io.incremental.nifi.dialect;

import io.incremental.nifi.error.Failure;
import io.incremental.nifi.sql.Syntax;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.util.List;
import java.util.ServiceLoader;

/** The registry of warehouses. */
public final class Dialects {
    private static final List<Dialect> ALL = ServiceLoader.load(Dialect.class, Dialect.class.getClassLoader()).stream()
            .map(ServiceLoader.Provider::get)
            .toList();

    private Dialects() {}

    public static List<Dialect> all() {
        return ALL;
    }

    public static List<Syntax> syntaxes() {
        return ALL.stream().map(Dialect::syntax).toList();
    }

    public static Dialect of(final DatabaseMetaData metadata) throws SQLException {
        for (final Dialect dialect : ALL) {
            if (dialect.serves(metadata)) {
                return dialect;
            }
        }
        throw Failure.unsupported(
                "%s %s is not a supported warehouse."
                        .formatted(metadata.getDatabaseProductName(), metadata.getDatabaseProductVersion()),
                "Connect to one of these: %s."
                        .formatted(String.join(
                                ", ", ALL.stream().map(Dialect::product).toList())));
    }
}
