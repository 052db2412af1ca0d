package io.incremental.nifi.plan;

import io.incremental.nifi.dialect.Dialects;
import io.incremental.nifi.dialect.Names;
import io.incremental.nifi.run.Run;
import io.incremental.nifi.run.RunError;
import io.incremental.nifi.sql.ObjectName;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.template.TemplateFolder;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** Sends statements to a warehouse over one connection, and records them. */
public sealed class Warehouse extends SqlBuilder permits RunContext {
    private static final int CHECK_SECONDS = 10;

    private final Connection connection;

    private final Names names;

    private final Journal journal;
    private final Executor executor;

    private final boolean ownNetworkTimeout;
    private final Map<Relation, Relation> bookkeepingStems;
    private TableType tableType = TableType.PERMANENT;

    Warehouse(
            final Connection connection,
            final Run run,
            final Journal journal,
            final Duration timeout,
            final TemplateFolder overrides)
            throws SQLException {
        super(Dialects.of(connection.getMetaData()), overrides);
        this.connection = connection;
        this.names = dialect.names(connection);
        this.journal = journal;
        this.bookkeepingStems = new HashMap<>();
        this.executor = Executor.of(
                new Executor.Setup(connection, dialect, run, journal, timeout, RunSessions.hasOwnTag(connection)));
        this.ownNetworkTimeout = dialect.driver().needsNetworkTimeout() && connection.getNetworkTimeout() == 0;
        if (ownNetworkTimeout) {
            connection.setNetworkTimeout(
                    Runnable::run, Math.clamp(timeout.plusMinutes(1).toMillis(), 0, Integer.MAX_VALUE));
        }
    }

    Warehouse(final Warehouse other) {
        super(other.dialect, other.templates.overrides());
        this.connection = other.connection;
        this.names = other.names;
        this.journal = other.journal;
        this.bookkeepingStems = other.bookkeepingStems;
        this.executor = other.executor;
        this.tableType = other.tableType;
        this.ownNetworkTimeout = other.ownNetworkTimeout;
    }

    public Journal journal() {
        return journal;
    }

    /** For the tables that it loads. Bookkeeping tables are of the usual type. */
    public TableType tableType() {
        return tableType;
    }

    public void createTablesAs(final TableType type) {
        tableType = type;
    }

    /** A temporary table for work on the table. Messages say what it is for, instead of its name. */
    public Relation scratch(final Relation table, final String role) {
        final Relation scratch = dialect.scratch(table, role);
        journal.scratchNames().explain(scratch, "the rows for " + table);
        return scratch;
    }

    /** Adds a note to the run's report. */
    public void inform(final String text) {
        journal.inform(text);
    }

    /** Adds a note about a change to a table's columns. */
    public void informOfSchemaChange(final Relation table, final String text) {
        journal.inform(text);
        journal.trail().changedSchema(table, text);
    }

    /** Adds a note to the run's report, and raises a bulletin. */
    public void warn(final String text) {
        journal.warn(text);
    }

    /** See {@link Executor#onWritten}. */
    public <T> T onWritten(final Supplier<T> work, final Supplier<T> unwritten) {
        return executor.onWritten(work, unwritten);
    }

    /** The same for work that a dry run just leaves out. */
    public void onWritten(final Runnable work) {
        executor.onWritten(
                () -> {
                    work.run();
                    return true;
                },
                () -> false);
    }

    public Executor executor() {
        return executor;
    }

    /** For what only the driver can do. Statements go through the executor. */
    public Connection connection() {
        return connection;
    }

    /** False once a session that could not roll back has been ended. */
    public boolean isConnected() {
        try {
            return connection.isValid(CHECK_SECONDS);
        } catch (final SQLException e) {
            return false;
        }
    }

    public Relation resolve(final ObjectName name) {
        return resolve(name.parts().stream().map(part -> part.fold(syntax())).toList());
    }

    /** A name from a flow file or a stamp, which hold only its spelling. */
    public Relation resolveStored(final List<String> parts) {
        final Relation found = resolve(parts);
        return found.parts().equals(parts) ? found : new Relation(parts, found.identity());
    }

    /** The name after which a table's bookkeeping tables are called: its own, or a namesake's in another schema. */
    public Relation bookkeepingStem(final Relation table) {
        return bookkeepingStems.getOrDefault(table, table);
    }

    public void keepBookkeeping(final Relation table, final Relation stem) {
        bookkeepingStems.put(table, stem);
    }

    /** Every way in which a log may have spelled the object. */
    public List<List<String>> spellings(final Relation object) {
        try {
            return names.spellings(object);
        } catch (final SQLException e) {
            throw new StageFailure("Resolve Name", dialect.driver(), e);
        }
    }

    private Relation resolve(final List<String> parts) {
        try {
            return names.resolve(parts);
        } catch (final SQLException e) {
            throw new StageFailure("Resolve Name", dialect.driver(), e);
        }
    }

    public long write(final String name, final String template, final Map<String, ?> model) {
        return executor.write(stage(name, template, model));
    }

    public List<Row> read(final String name, final String template, final Map<String, ?> model) {
        return executor.read(stage(name, template, model));
    }

    public List<Row> readBack(final String name, final String template, final Map<String, ?> model) {
        return executor.readBack(stage(name, template, model));
    }

    /** Call it before the connection goes back to its pool. */
    public void release() {
        try {
            if (ownNetworkTimeout && !connection.isClosed()) {
                connection.setNetworkTimeout(Runnable::run, 0);
            }
            executor.release(false);
        } catch (final SQLException e) {
            executor.release(true);
        }
    }

    public <T> T inTransaction(final Supplier<T> work) {
        return executor.inTransaction(work);
    }

    /** Runs DDL on an object: whole or not at all, and one run at a time, where the warehouse allows that. */
    public void define(final Relation object, final Runnable ddl) {
        defining(object, () -> {
            ddl.run();
            return object;
        });
    }

    /** The same for work that has a result. */
    public <T> T defining(final Relation object, final Supplier<T> work) {
        if (!dialect.transactionalDdl()) {
            return work.get();
        }
        return inTransaction(() -> {
            lockName("Lock Name", object.name(), "another run to finish defining " + object);
            return work.get();
        });
    }

    /** Locks a name until the transaction ends, on a warehouse whose transactions run side by side and can do that. */
    public void lockName(final String stage, final String name, final String holder) {
        if (offers("catalog/lock")) {
            executor.lock(stage(stage, "catalog/lock", Map.of("name", literal(name))), holder);
        }
    }

    /**
     * Empty if the warehouse refuses the statement for good, as it does a look-up in a schema that the role may not
     * use. The report then leaves the statement out. Call it outside a transaction.
     */
    public <T> Optional<T> unlessRefused(final Supplier<T> statement) {
        try {
            return Optional.of(statement.get());
        } catch (final StageFailure e) {
            if (e.mayPass()) {
                throw e;
            }
            journal().forgetLastStage();
            return Optional.empty();
        }
    }

    /** Runs work that makes temporary objects, and drops them. Where DDL is transactional, a failure undoes them. */
    public <T> T thenDrop(final List<Stage> drops, final Supplier<T> work) {
        if (dialect.transactionalDdl()) {
            final T result = work.get();
            drops.forEach(executor::write);
            return result;
        }
        try {
            return work.get();
        } finally {
            drops.forEach(this::tidyUp);
        }
    }

    /** Runs a stage that only frees what the session's end would free too, so its failure is no failure of the run. */
    public void tidyUp(final Stage stage) {
        try {
            executor.cleanUp(stage);
        } catch (final StageFailure e) {
            journal.inform(RunError.tidy(stage.name() + " failed: " + e.getMessage()));
        }
    }
}
