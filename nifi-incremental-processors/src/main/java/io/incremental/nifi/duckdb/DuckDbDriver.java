package io.incremental.nifi.duckdb;

import io.incremental.nifi.dialect.Driver;
import io.incremental.nifi.dialect.Fault;
import java.sql.SQLException;
import java.util.regex.Pattern;

final class DuckDbDriver implements Driver {
    // The driver gives no SQLState, so the start of the message is all there is.
    private static final Pattern TRANSIENT = Pattern.compile("^(?:TransactionContext Error: [^\\n]*[Cc]onflict"
            + "|IO Error: Could not set lock|Connection (?:Error|was closed))");

    private static final Pattern MISSING =
            Pattern.compile("^(?:Catalog|Binder) Error: (?:Table|Schema|Catalog) [^\\n]*does not exist");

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
}
