package io.incremental.nifi.plan;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.Objects;

public final class Addresses {
    private Addresses() {}

    /** The connection's URL, without the parts that may hold credentials. */
    public static String of(final Connection connection) throws SQLException {
        return of(String.valueOf(connection.getMetaData().getURL()));
    }

    /** The URL and catalog, which tell this database from others with tables of the same names. */
    public static String withCatalog(final Connection connection) throws SQLException {
        final String url = of(connection);
        final String catalog = Objects.requireNonNullElse(connection.getCatalog(), "");
        return url.contains(catalog) ? url : url + " " + catalog;
    }

    static String of(final String url) {
        return url.replaceFirst("(?s)[?;].*", "")
                .replaceFirst("//[^/]*@", "//")
                // Oracle's driver takes user/password@host.
                .replaceFirst("(?<=:)[^:/@]+/[^@]*@", "@")
                // Others put name=value pairs, or a quoted password, into the address itself.
                .replaceFirst("(?s)[,:/(]*\\w*[=\"].*", "");
    }
}
