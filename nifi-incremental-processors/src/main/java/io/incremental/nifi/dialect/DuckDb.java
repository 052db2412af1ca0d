package io.incremental.nifi.dialect;

import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Kind;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.sql.Syntax;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

final class DuckDb implements Dialect {
    private static final Set<Trait> TRAITS = EnumSet.of(
            Trait.TRANSACTIONAL_DDL,
            Trait.OPTIMISTIC_WRITES,
            Trait.COLUMN_WRITES,
            Trait.DECLARED_TABLES,
            Trait.RESTRICTIVE_TRIGGERS);

    // The driver gives no SQLState, so the start of the message is all there is.
    private static final Pattern TRANSIENT = Pattern.compile("^(?:TransactionContext Error: [^\\n]*[Cc]onflict"
            + "|IO Error: Could not set lock|Connection (?:Error|was closed))");
    private static final Pattern MISSING =
            Pattern.compile("^(?:Catalog|Binder) Error: (?:Table|Schema|Catalog) [^\\n]*does not exist");

    @Override
    public Syntax syntax() {
        return Syntax.DUCKDB;
    }

    @Override
    public boolean has(final Trait trait) {
        return TRAITS.contains(trait);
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
    public Kind kindOf(final String type) {
        return switch (type.replaceAll("\\(.*\\)", "")) {
            case "TINYINT", "SMALLINT", "INTEGER", "BIGINT", "HUGEINT", "DECIMAL" -> Kind.NUMBER;
            case "UTINYINT", "USMALLINT", "UINTEGER", "UBIGINT", "UHUGEINT" -> Kind.NUMBER;
            case "FLOAT", "DOUBLE" -> Kind.FLOAT;
            case "VARCHAR" -> Kind.TEXT;
            case "DATE" -> Kind.DATE;
            case "TIMESTAMP", "TIMESTAMP_S", "TIMESTAMP_MS", "TIMESTAMP_NS" -> Kind.TIMESTAMP;
            case "TIMESTAMP WITH TIME ZONE", "TIMESTAMPTZ_NS" -> Kind.TIMESTAMP_TZ;
            default -> Kind.ORDERED;
        };
    }

    @Override
    public Fault classify(final SQLException exception) {
        final String message = String.valueOf(exception.getMessage());
        if (message.startsWith("INTERRUPT Error")) {
            return Fault.TIMEOUT;
        }
        if (MISSING.matcher(message).find()) {
            return Fault.MISSING_OBJECT;
        }
        return TRANSIENT.matcher(message).find() ? Fault.TRANSIENT : Fault.OTHER;
    }

    /** Only plain equality lets a small batch's keys prune the table's scan, so keys with a NULL join apart. */
    @Override
    public List<KeyMatch> keyMatches(final Columns key) {
        return List.of(new KeyMatch(key, KeyMatch.Mode.WHOLE_KEY), new KeyMatch(key, KeyMatch.Mode.KEY_WITH_NULL));
    }

    @Override
    public Optional<String> rowAddress(final Columns columns) {
        return columns.named("rowid").isPresent() ? Optional.empty() : Optional.of("rowid");
    }
}
