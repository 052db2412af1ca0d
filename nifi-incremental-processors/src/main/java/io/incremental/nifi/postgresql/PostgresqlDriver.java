package io.incremental.nifi.postgresql;

import io.incremental.nifi.dialect.Driver;
import io.incremental.nifi.dialect.Fault;
import java.sql.SQLException;
import java.util.Objects;
import java.util.regex.Pattern;

final class PostgresqlDriver implements Driver {
    /** Lost connections, conflicts, exhausted resources, lock time-outs and shutdowns. */
    private static final Pattern TRANSIENT_STATES = Pattern.compile("08...|40...|53...|55P03|57P0.|25P03");

    @Override
    public Fault classify(final SQLException exception) {
        final String state = Objects.requireNonNullElse(exception.getSQLState(), "");
        return switch (state) {
            case "57014" -> Fault.TIMEOUT;
            case "42P01", "3F000" -> Fault.MISSING_OBJECT;

            default -> TRANSIENT_STATES.matcher(state).matches() ? Fault.TRANSIENT : Fault.OTHER;
        };
    }

    @Override
    public boolean needsNetworkTimeout() {
        return true;
    }
}
