package io.incremental.nifi.postgresql;

import io.incremental.nifi.dialect.Names;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.sql.Relation;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A name without a schema means the first on the search path that has it, or else the one where it would be made. */
final class PostgresqlNames implements Names {
    /** The bookkeeping tables that writers lock, which every spelling of a table must share. */
    private static final List<String> LOCKED_ROLES = List.of("LOADS", "COUNTER");

    private static final String SEARCH_PATH =
            "SELECT name FROM unnest(current_schemas(FALSE)) WITH ORDINALITY AS path (name, place) ORDER BY place";
    private static final String HOLDERS = "SELECT nspname, relname FROM pg_catalog.pg_class"
            + " JOIN pg_catalog.pg_namespace AS n ON n.oid = relnamespace WHERE relname = ANY (CAST(? AS name[]))";

    private final Connection connection;
    private final Map<List<String>, Relation> resolved = new HashMap<>();
    private @Nullable List<String> path;

    PostgresqlNames(final Connection connection) {
        this.connection = connection;
    }

    @Override
    public Relation resolve(final List<String> parts) throws SQLException {
        Relation object = resolved.get(parts);
        if (object == null) {
            parts.forEach(PostgresqlNames::requireShort);
            object = locate(parts);
            resolved.put(parts, object);
        }
        return object;
    }

    @Override
    public List<List<String>> spellings(final Relation object) throws SQLException {
        final List<String> bare = List.of(object.name());
        final List<String> whole = Stream.concat(Stream.of(connection.getCatalog()), object.identity().stream())
                .toList();
        return resolve(bare).equals(object)
                ? List.of(bare, object.identity(), whole)
                : List.of(object.identity(), whole);
    }

    private Relation locate(final List<String> parts) throws SQLException {
        // The server refuses the name of another database by itself.
        final List<String> local =
                parts.size() == 3 && parts.getFirst().equals(connection.getCatalog()) ? parts.subList(1, 3) : parts;
        final List<String> schemas = path();
        if (local.size() == 3 || schemas.isEmpty() || (local.size() == 2 && !schemas.contains(local.getFirst()))) {
            return new Relation(parts, local);
        }
        return schemas.size() == 1
                ? new Relation(parts, List.of(schemas.getFirst(), parts.getLast()))
                : amongSeveral(parts, schemas);
    }

    /**
     * Under a name without a schema, bookkeeping tables are made in the path's first schema, wherever their table is.
     * So the name with a schema must look there too, and neither may take those of a namesake.
     */
    private Relation amongSeveral(final List<String> parts, final List<String> schemas) throws SQLException {
        final Relation typed = new Relation(parts);
        final String name = typed.name();
        final List<String> locked = LOCKED_ROLES.stream()
                .map(role -> typed.derived(Postgresql.SYNTAX, role).name())
                .toList();
        final Set<List<String>> existing =
                existing(Stream.concat(Stream.of(name), locked.stream()).toList());
        final List<String> holders = schemas.stream()
                .filter(schema -> existing.contains(List.of(schema, name)))
                .toList();
        final String visible = holders.isEmpty() ? schemas.getFirst() : holders.getFirst();
        final String home = parts.size() == 1 ? visible : typed.qualifier().getLast();
        final List<String> identity = List.of(home, name);
        final List<String> served = schemas.stream()
                .filter(schema -> schema.equals(home) || (home.equals(visible) && !holders.contains(schema)))
                .filter(schema -> locked.stream().anyMatch(lock -> existing.contains(List.of(schema, lock))))
                .toList();
        if (parts.size() == 1) {
            return holders.stream().allMatch(home::equals)
                    ? new Relation(parts, identity)
                    : new Relation(parts, identity, List.of(served.isEmpty() ? home : served.getFirst()));
        }
        return served.isEmpty() || served.contains(home) || !holders.contains(home)
                ? new Relation(parts, identity)
                : new Relation(parts, identity, List.of(served.getFirst()));
    }

    private Set<List<String>> existing(final List<String> names) throws SQLException {
        final Set<List<String>> found = new HashSet<>();
        try (PreparedStatement statement = connection.prepareStatement(HOLDERS)) {
            statement.setArray(1, connection.createArrayOf("text", names.toArray()));
            try (ResultSet rows = statement.executeQuery()) {
                while (rows.next()) {
                    found.add(List.of(rows.getString(1), rows.getString(2)));
                }
            }
        }
        return found;
    }

    private List<String> path() throws SQLException {
        if (path == null) {
            final List<String> schemas = new ArrayList<>();
            try (PreparedStatement statement = connection.prepareStatement(SEARCH_PATH);
                    ResultSet rows = statement.executeQuery()) {
                while (rows.next()) {
                    schemas.add(rows.getString(1));
                }
            }
            path = schemas;
        }
        return path;
    }

    /** The server would cut a name short, and two long names could become one. */
    private static void requireShort(final String part) {
        if (Relation.bytes(part) > Relation.PORTABLE_NAME_BYTES) {
            throw Failure.limitExceeded(
                    "The name %s is longer than PostgreSQL's limit of 63 bytes.".formatted(Failure.excerpt(part)),
                    "Shorten it.");
        }
    }
}
