package io.incremental.nifi.duckdb;

import io.incremental.nifi.dialect.Names;
import io.incremental.nifi.sql.Relation;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A name's identity leaves out the session's own database, which is named after a file that may be renamed. */
final class DuckDbNames implements Names {
    private static final Set<String> BUILT_IN = Set.of("system", "temp");
    static final String DEFAULT_SCHEMA = "main";

    private final Connection connection;
    private @Nullable Session session;

    private record Session(String database, String schema, List<String> databases) {}

    DuckDbNames(final Connection connection) {
        this.connection = connection;
    }

    /**
     * A view looks names up in its own database first, so next to attached ones they must say theirs. Otherwise they
     * don't, and the file's views still work after it is renamed.
     */
    @Override
    public Relation resolve(final List<String> parts) throws SQLException {
        final Session current = session();
        final List<String> spelled = new ArrayList<>(parts);
        if (spelled.size() == 1) {
            spelled.addFirst(current.schema());
        }
        final List<String> identity =
                new ArrayList<>(spelled.stream().map(DuckDb.SYNTAX::canonical).toList());
        if (spelled.size() == 2) {
            if (current.databases().contains(identity.getFirst())) {
                identity.add(1, DEFAULT_SCHEMA);
            } else if (current.databases().stream()
                            .filter(name -> !BUILT_IN.contains(name))
                            .count()
                    > 1) {
                spelled.addFirst(current.database());
            }
        }
        if (identity.size() == 3 && DuckDb.SYNTAX.sameName(identity.getFirst(), current.database())) {
            identity.removeFirst();
        }
        return new Relation(spelled, identity);
    }

    @Override
    public List<List<String>> spellings(final Relation object) throws SQLException {
        final List<String> identity = object.identity();
        final String database =
                identity.size() == 3 ? identity.getFirst() : session().database();
        final String schema = identity.get(identity.size() - 2);
        final List<List<String>> all = new ArrayList<>(List.of(identity, List.of(database, schema, object.name())));
        if (schema.equals(DEFAULT_SCHEMA)) {
            all.add(List.of(database, object.name()));
        }
        return all;
    }

    private Session session() throws SQLException {
        if (session == null) {
            final List<String> databases = new ArrayList<>();
            try (ResultSet catalogs = connection.getMetaData().getCatalogs()) {
                while (catalogs.next()) {
                    databases.add(DuckDb.SYNTAX.canonical(catalogs.getString(1)));
                }
            }
            session = new Session(connection.getCatalog(), connection.getSchema(), databases);
        }
        return session;
    }
}
