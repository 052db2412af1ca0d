package io.incremental.nifi.plan;

import io.incremental.nifi.dialect.Dialect;
import io.incremental.nifi.dialect.Fault;
import io.incremental.nifi.dialect.Trait;
import io.incremental.nifi.run.Run;
import io.incremental.nifi.run.StageOutcome;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Syntax;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Sends stages over one connection and records their outcomes. In a dry run it sends only look-ups. */
public final class Executor {
    static final Duration LOCK_WAIT = Duration.ofSeconds(30);

    private static final Pattern UNSAFE_IN_COMMENT = Pattern.compile("[^\\p{L}\\p{N} _.()-]");

    private final Connection connection;
    private final Dialect dialect;
    private final Run run;
    private final Journal journal;
    private final Duration timeout;
    private volatile @Nullable Statement running;
    private volatile boolean cancelled;
    private Map<String, String> names = Map.of();
    private final Set<Watch> watches = ConcurrentHashMap.newKeySet();

    /** A stage that is more than the execution of one statement. It returns a number of rows. */
    public interface Work {
        long run(Connection connection, Watch watch) throws SQLException;
    }

    public Executor(
            final Connection connection,
            final Dialect dialect,
            final Run run,
            final Journal journal,
            final Duration timeout) {
        this.connection = connection;
        this.dialect = dialect;
        this.run = run;
        this.journal = journal;
        this.timeout = timeout;
    }

    /** Runs a stage that writes, and returns the number of rows that it changed. */
    public long write(final Stage stage) {
        return write(stage, timeout, dialect.queuesReaders(stage.sql()));
    }

    /** Runs a stage of the user's, which waits for its locks unless it defines one of the run's views. */
    long write(final Stage stage, final boolean definesView) {
        return write(stage, timeout, definesView && dialect.has(Trait.BOUND_VIEWS));
    }

    private long write(final Stage stage, final Duration limit, final boolean queuesReaders) {
        if (run.dryRun()) {
            return plan(stage);
        }
        return queuesReaders
                ? ReaderQueue.briefly(connection, dialect, stage, () -> send(stage, limit, null))
                : send(stage, limit, null);
    }

    /** Runs a stage that writes by other means than one statement, such as a bulk load. */
    public long write(final Stage stage, final Work work) {
        return run.dryRun() ? plan(stage) : perform(stage, connection, dialect::classify, work);
    }

    /** Sends one statement of such a stage, whose outcome gets the last one's query id. */
    public void execute(final Statement statement, final Stage part, final Watch watch) throws SQLException {
        try {
            statement.execute(tagged(part));
        } finally {
            watch.setQueryId(queryId(statement));
        }
    }

    /** Runs a stage that reads another database. It is reported, timed and cancelled like the warehouse's own. */
    public long readElsewhere(
            final Stage stage, final Connection source, final Function<SQLException, Fault> faults, final Work work) {
        return perform(stage, source, faults, work);
    }

    /** Runs a stage that waits for another writer's lock. */
    public long lock(final Stage stage, final String holder) {
        try {
            return write(stage, LOCK_WAIT, dialect.queuesReaders(stage.sql()));
        } catch (final StageFailure e) {
            if (e.fault() == Fault.TIMEOUT) {
                throw new Busy(holder);
            }
            throw e;
        }
    }

    /** Runs a stage that undoes or tidies up, even after {@link #cancel}. */
    public void cleanUp(final Stage stage) {
        final boolean wasCancelled = cancelled;
        cancelled = false;
        try {
            write(stage);
        } finally {
            if (wasCancelled) {
                cancelled = true;
            }
        }
    }

    public List<Row> read(final Stage stage) {
        final List<Row> rows = new ArrayList<>();
        send(stage, timeout, results -> {
            rows.addAll(Row.allOf(results));
            return rows.size();
        });
        return rows;
    }

    /** The rows of a user's query, with the names of its columns. */
    public Answer ask(final Stage stage) {
        final List<String> names = new ArrayList<>();
        final List<Row> rows = new ArrayList<>();
        send(stage, timeout, results -> {
            final ResultSetMetaData metadata = results.getMetaData();
            for (int column = 1; column <= metadata.getColumnCount(); column++) {
                names.add(metadata.getColumnLabel(column));
            }
            while (results.next()) {
                final List<@Nullable String> values = new ArrayList<>();
                for (int column = 1; column <= names.size(); column++) {
                    // As text, drivers give a boolean as t, true or TRUE.
                    values.add(
                            results.getObject(column) instanceof Boolean flag
                                    ? flag.toString()
                                    : dialect.text(results, column));
                }
                rows.add(new Row(values));
            }
            return rows.size();
        });
        return new Answer(names, rows);
    }

    /** A look-up that depends on earlier writes, so a dry run only lists it and finds nothing. */
    public List<Row> readBack(final Stage stage) {
        if (run.dryRun()) {
            plan(stage);
            return List.of();
        }
        return read(stage);
    }

    /** The columns of a query's result. */
    public List<Column> shape(final Stage stage) {
        final List<Column> columns = new ArrayList<>();
        send(stage, timeout, results -> {
            final ResultSetMetaData metadata = results.getMetaData();
            for (int column = 1; column <= metadata.getColumnCount(); column++) {
                final String type = dialect.resultType(metadata, column);
                columns.add(new Column(metadata.getColumnLabel(column), type, dialect.kindOf(type)));
            }
            return 0;
        });
        return columns;
    }

    /** Gives some of the work's stages other names. */
    public <T> T renaming(final Map<String, String> others, final Supplier<T> work) {
        final Map<String, String> before = names;
        names = others;
        try {
            return work.get();
        } finally {
            names = before;
        }
    }

    /** Stops the running statement and refuses further ones. Any thread may call it. */
    public void cancel() throws SQLException {
        cancelled = true;
        watches.forEach(Watch::stop);
        final Statement statement = running;
        if (statement != null) {
            statement.cancel();
        }
    }

    private long plan(final Stage stage) {
        journal.add(named(stage), StageOutcome.Status.PLANNED, 0, Instant.now(), null);
        return 0;
    }

    private long perform(
            final Stage stage, final Connection on, final Function<SQLException, Fault> faults, final Work work) {
        final Instant start = Instant.now();
        final Watch watch = new Watch(timeout);
        watches.add(watch);
        try (watch) {
            if (cancelled) {
                throw new Busy("its processor to be started again");
            }
            final long rows = work.run(on, watch);
            journal.add(stage, StageOutcome.Status.SUCCESS, rows, start, watch.queryId());
            return rows;
        } catch (final SQLException e) {
            journal.add(stage, StageOutcome.Status.FAILED, 0, start, watch.queryId());
            if (cancelled) {
                throw new Busy("its processor to be started again");
            }
            throw new StageFailure(stage.name(), watch.stopped() ? any -> Fault.TIMEOUT : faults, e);
        } finally {
            watches.remove(watch);
        }
    }

    private Stage named(final Stage stage) {
        return new Stage(names.getOrDefault(stage.name(), stage.name()), stage.sql());
    }

    private long send(final Stage given, final Duration limit, final @Nullable ResultReader reader) {
        final Stage stage = named(given);
        if (cancelled) {
            throw new Busy("its processor to be started again");
        }
        final Instant start = Instant.now();
        String queryId = null;
        try (Statement statement = connection.createStatement()) {
            statement.setQueryTimeout(Math.clamp(limit.toSeconds(), 0, Integer.MAX_VALUE));
            running = statement;
            final long rows;
            try {
                rows = statement.execute(tagged(stage)) ? readResults(statement, reader) : updateCount(statement);
            } finally {
                running = null;
                queryId = queryId(statement);
            }
            journal.add(stage, StageOutcome.Status.SUCCESS, rows, start, queryId);
            return rows;
        } catch (final SQLException e) {
            journal.add(stage, StageOutcome.Status.FAILED, 0, start, queryId);
            if (cancelled) {
                throw new Busy("its processor to be started again");
            }
            throw new StageFailure(stage.name(), dialect, e);
        }
    }

    private @Nullable String queryId(final Statement statement) {
        return dialect.syntax() == Syntax.SNOWFLAKE ? QueryIds.of(statement) : null;
    }

    private static long readResults(final Statement statement, final @Nullable ResultReader reader)
            throws SQLException {
        try (ResultSet results = statement.getResultSet()) {
            return reader == null ? 0 : reader.read(results);
        }
    }

    private static long updateCount(final Statement statement) throws SQLException {
        return Math.max(0, statement.getLargeUpdateCount());
    }

    /** The comment goes last because Snowflake's query history drops a leading one. */
    public String tagged(final Stage stage) {
        return "%s\n/* job=%s, run=%s, stage=%s */"
                .formatted(stage.sql(), safe(run.job()), safe(run.id()), safe(stage.name()));
    }

    private static String safe(final String text) {
        return UNSAFE_IN_COMMENT.matcher(text).replaceAll("_");
    }

    private interface ResultReader {
        long read(ResultSet results) throws SQLException;
    }
}
