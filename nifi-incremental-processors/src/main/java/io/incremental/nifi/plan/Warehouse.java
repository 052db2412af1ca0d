package io.incremental.nifi.plan;

import io.incremental.nifi.dialect.Dialect;
import io.incremental.nifi.dialect.Dialects;
import io.incremental.nifi.dialect.Names;
import io.incremental.nifi.run.Json;
import io.incremental.nifi.run.Run;
import io.incremental.nifi.run.RunError;
import io.incremental.nifi.run.RunNumber;
import io.incremental.nifi.sql.Digest;
import io.incremental.nifi.sql.ObjectName;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.sql.Syntax;
import io.incremental.nifi.template.TemplateFolder;
import io.incremental.nifi.template.Templates;
import io.incremental.nifi.template.Variables;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A planner's access to the warehouse during one run of one processor. */
public final class Warehouse {
    private final Connection connection;
    private final Dialect dialect;
    private final Names names;
    private final Templates templates;
    private final Run run;
    private final Journal journal;
    private final Executor executor;

    private final WorkKeys keys;
    private final boolean ownNetworkTimeout;

    /** The connection must be in auto-commit mode. */
    public Warehouse(
            final Connection connection,
            final Run run,
            final Journal journal,
            final Duration timeout,
            final TemplateFolder overrides,
            final WorkKeys keys)
            throws SQLException {
        this.connection = connection;
        this.dialect = Dialects.of(connection.getMetaData());
        this.names = dialect.names(connection);
        this.templates = new Templates(dialect.syntax(), overrides);
        this.run = run;
        this.journal = journal;
        this.executor = Executor.of(connection, dialect, run, journal, timeout);

        this.keys = keys;
        this.ownNetworkTimeout = dialect.driver().needsNetworkTimeout() && connection.getNetworkTimeout() == 0;
        if (ownNetworkTimeout) {
            connection.setNetworkTimeout(
                    Runnable::run, Math.clamp(timeout.plusMinutes(1).toMillis(), 0, Integer.MAX_VALUE));
        }
    }

    private Warehouse(final Warehouse other, final Run run) {
        this.connection = other.connection;
        this.dialect = other.dialect;
        this.names = other.names;
        this.templates = other.templates;
        this.run = run;
        this.journal = other.journal;
        this.executor = other.executor;

        this.keys = other.keys;
        this.ownNetworkTimeout = other.ownNetworkTimeout;
    }

    /** For SQL that outlives this run, and so must not hold its number. */
    public Warehouse unnumbered() {
        return new Warehouse(this, new Run(run.id(), run.job(), run.phase(), run.dryRun(), run.parameters(), null));
    }

    public Dialect dialect() {
        return dialect;
    }

    public Syntax syntax() {
        return dialect.syntax();
    }

    public Run run() {
        return run;
    }

    public Journal journal() {
        return journal;
    }

    public Executor executor() {
        return executor;
    }

    /** For what only the driver can do. Statements go through the executor. */
    public Connection connection() {
        return connection;
    }

    public Relation resolve(final ObjectName name) {
        return resolve(name.parts().stream().map(part -> part.fold(syntax())).toList());
    }

    /** A name from a flow file or a stamp, which hold only its spelling. */
    public Relation resolveStored(final List<String> parts) {
        final Relation found = resolve(parts);
        return found.parts().equals(parts) ? found : new Relation(parts, found.identity());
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

    public String literal(final @Nullable String text) {
        return text == null ? "CAST(NULL AS VARCHAR)" : syntax().literal(text);
    }

    /** The model's values are SQL already: names quoted, text escaped. */
    public String render(final String template, final Map<String, ?> model) {
        return templates.render(template, model);
    }

    public Stage stage(final String name, final String template, final Map<String, ?> model) {
        return new Stage(name, render(template, model));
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

    /** Tells the work that the parts describe from this run's other work, and is the same on a replay. */
    public String workKey(final String... parts) {
        return keys.of(
                Digest.of(String.join("\0", parts), Json.write(run.parameters().asMap())));
    }

    /** When the run began, by NiFi's clock. No log has an older entry of it. */
    public Instant runStart() {
        return keys.runStart();
    }

    /** Whether the warehouse has the template. Some are for statements that few warehouses need. */
    public boolean offers(final String template) {
        return templates.has(template);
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
        if (!dialect.transactionalDdl()) {
            ddl.run();
            return;
        }
        inTransaction(() -> {
            lockName("Lock Name", object.name(), "another run to finish defining " + object);
            ddl.run();
            return object;
        });
    }

    /** Locks a name until the transaction ends, on a warehouse whose transactions run side by side and can do that. */
    public void lockName(final String stage, final String name, final String holder) {
        if (offers("catalog/lock")) {
            executor.lock(stage(stage, "catalog/lock", Map.of("name", literal(name))), holder);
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
    private void tidyUp(final Stage stage) {
        try {
            executor.cleanUp(stage);
        } catch (final StageFailure e) {
            journal.inform(RunError.tidy(stage.name() + " failed: " + e.getMessage()));
        }
    }

    /** What a user's SQL template can refer to. */
    public Variables variables(final @Nullable Relation object, final @Nullable Relation source) {
        final RunNumber ticket = run.ticket();
        final Map<String, String> objects = new HashMap<>();
        Optional.ofNullable(object).ifPresent(name -> objects.put("this", name.toString()));
        Optional.ofNullable(source).ifPresent(name -> objects.put("source", name.toString()));
        return new Variables(
                run.parameters().asMap(),
                objects,
                run.job(),
                run.id(),
                run.phase().label(),
                ticket == null ? null : ticket.number());
    }
}
