package io.incremental.nifi.dialect;

import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Kind;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.sql.Syntax;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/**
 * A warehouse. Its package implements this, and is registered in META-INF/services. Its statements are in the template
 * folder of the same name.
 */
public interface Dialect {
    boolean serves(DatabaseMetaData metadata) throws SQLException;

    /** The name and versions, for a message. */
    String product();

    Syntax syntax();

    Names names(Connection connection);

    /** Where a load keeps rows while it works. Only the load's own connection sees it. */
    default Relation scratch(final Relation table, final String role) {
        return table.derived(syntax(), role);
    }

    Types types();

    Expressions expressions();

    Clock clock();

    Ranges ranges();

    Driver driver();

    /** Whether DDL can stand inside a transaction, and rolls back with it. */
    boolean transactionalDdl();

    /** Whether a view looks for a name in its own schema first, and not only where the session does. */
    default boolean viewsLookInOwnSchema() {
        return true;
    }

    /** Whether primary and foreign keys are enforced, and not only recorded. */
    default boolean enforcesKeys() {
        return true;
    }

    List<Extension> extensions();

    default <T extends Extension> Optional<T> extension(final Class<T> type) {
        return extensions().stream().filter(type::isInstance).map(type::cast).findFirst();
    }

    /** A value of the column, from the text that {@link Expressions#asText} gave. */
    default String literal(final Column column, final String text) {
        // A cast to a text type of limited length would cut the value short.
        return column.kind() == Kind.TEXT
                ? syntax().literal(text)
                : "CAST(" + syntax().literal(text) + " AS " + column.type() + ")";
    }
}
