package io.incremental.nifi.plan;

import io.incremental.nifi.dialect.Dialect;
import io.incremental.nifi.dialect.Driver;
import io.incremental.nifi.dialect.Fault;
import io.incremental.nifi.run.Json;
import io.incremental.nifi.run.Run;
import io.incremental.nifi.run.StageOutcome;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Syntax;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What a real run and a dry run share: sending a statement, recording its outcome, and cancelling it. */
abstract class ReadingExecutor implements Executor {
    static final Duration LOCK_WAIT = Duration.ofSeconds(30);
    private static final Pattern UNSAFE_IN_COMMENT = Pattern.compile("[^\\p{L}\\p{N} _.()-]");
    private static final Pattern BLOCK_END =
            Pattern.compile("(?is)(?:[;\n]|\\*/)[ \t]*END(?:\\s+\\w+)?(?:\\s|(?:--|//)[^\n]*|/\\*.*?\\*/)*+\\z");

    /** Three parts of this length fit into 2,000 characters, even if all need escaping. */
    private static final int TAG_PART = 100;

    final Connection connection;
    final Dialect dialect;
    final Journal journal;
    final Duration timeout;
    private final Run run;
    private final Set<Cancellation> cancellations = ConcurrentHashMap.newKeySet();
    private volatile @Nullable Statement running;
    private volatile boolean cancelled;
    private Map<String, String> names = Map.of();
    private boolean keepsSessionTag;
    private @Nullable ReadAhead ahead;

    /** What the warehouse's query history shows for a statement. */
    public record Tag(String app, String job, String run, String stage) {}

    interface ResultReader {
        long read(ResultSet results) throws SQLException;
    }

    ReadingExecutor(final Setup setup) {
        this.connection = setup.connection();
        this.dialect = setup.dialect();
        this.run = setup.run();
        this.journal = setup.journal();
        this.timeout = setup.timeout();
        this.keepsSessionTag = setup.keepsSessionTag();
    }

    @Override
    public List<Row> read(final Stage stage) {
        return show(stage, List.of());
    }

    @Override
    public List<Row> show(final Stage stage, final List<String> fields) {
        final ReadAhead reader = ahead;
        return (reader == null ? fetch(stage, fields) : reader.answer(stage, fields, this::fetch)).rows();
    }

    @Override
    public void readAhead(final ReadAhead reader) {
        ahead = reader;
    }

    @Override
    public Answer ask(final Stage stage) {
        final List<String> names = new ArrayList<>();
        final List<Row> rows = new ArrayList<>();
        final List<String> instead = new ArrayList<>();
        send(stage, results -> {
            final ResultSetMetaData metadata = results.getMetaData();
            dialect.driver().withAllDigits(stage.sql(), metadata).ifPresent(instead::add);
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
                                    : dialect.driver().text(results, column));
                }
                rows.add(new Row(values));
            }
            return rows.size();
        });
        return instead.isEmpty() || rows.isEmpty()
                ? new Answer(names, rows)
                : ask(new Stage(stage.name(), instead.getFirst()));
    }

    @Override
    public List<Column> shape(final Stage stage) {
        final List<Column> columns = new ArrayList<>();
        send(stage, results -> {
            final ResultSetMetaData metadata = results.getMetaData();
            for (int column = 1; column <= metadata.getColumnCount(); column++) {
                final String type = dialect.types().resultType(metadata, column);
                columns.add(new Column(
                        metadata.getColumnLabel(column), type, dialect.types().kindOf(type)));
            }
            return 0;
        });
        return columns;
    }

    @Override
    public long readElsewhere(final Stage stage, final Connection source, final Driver driver, final Work work) {
        return perform(stage, source, driver, !source.equals(connection) && hasNetwork(source), work);
    }

    @Override
    public void execute(final Statement statement, final Stage part, final Cancellation cancellation)
            throws SQLException {
        try {
            tag(statement, part);
            statement.execute(tagged(part));
        } finally {
            cancellation.setQueryId(dialect.driver().queryId(statement));
        }
    }

    @Override
    public <T> T renaming(final Map<String, String> others, final Supplier<T> work) {
        final Map<String, String> before = names;
        names = others;
        try {
            return work.get();
        } finally {
            names = before;
        }
    }

    @Override
    public void cancel() throws SQLException {
        cancelled = true;
        cancellations.forEach(Cancellation::stop);
        final Statement statement = running;
        if (statement != null) {
            statement.cancel();
        }
    }

    /**
     * The comment goes last because some query histories drop a leading one. The END of a block needs a semicolon,
     * after which a comment could count as a second statement.
     */
    @Override
    public String tagged(final Stage stage) {
        return "%s%s\n/* job=%s, run=%s, stage=%s */%s"
                .formatted(
                        run.id().equals(Run.PAGE) ? Concurrency.GIVES_WAY : "",
                        stage.sql(),
                        safe(run.job()),
                        safe(run.id()),
                        safe(stage.name()),
                        dialect.syntax().has(Syntax.Feature.SCRIPT_BLOCKS)
                                        && BLOCK_END.matcher(stage.sql()).find()
                                ? ";"
                                : "");
    }

    @Override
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

    final long perform(
            final Stage stage, final Connection on, final Driver driver, final boolean remote, final Work work) {
        endReadAhead();
        final Instant start = Instant.now();
        final Cancellation cancellation = new Cancellation(timeout, remote ? on : null);
        cancellations.add(cancellation);
        try (cancellation) {
            if (cancelled) {
                throw new Busy("its processor to be started again");
            }
            final long rows = work.run(on, cancellation);
            journal.add(stage, StageOutcome.Status.SUCCESS, rows, start, cancellation.queryId());
            return rows;
        } catch (final SQLException e) {
            journal.add(stage, StageOutcome.Status.FAILED, 0, start, cancellation.queryId());
            if (cancelled) {
                throw new Busy("its processor to be started again");
            }
            if (cancellation.stopped()) {
                throw new StageFailure(
                        stage.name(),
                        any -> Fault.TIMEOUT,
                        new SQLTimeoutException("The stage ran out of time: " + e.getMessage(), e.getSQLState(), e));
            }
            throw new StageFailure(stage.name(), driver, e);
        } catch (final OutOfMemoryError e) {
            journal.add(stage, StageOutcome.Status.FAILED, 0, start, cancellation.queryId());
            throw new StageFailure(stage.name(), driver, new SQLException(e));
        } finally {
            cancellations.remove(cancellation);
        }
    }

    final Stage named(final Stage stage) {
        return new Stage(names.getOrDefault(stage.name(), stage.name()), stage.sql());
    }

    final long send(final Stage given, final @Nullable ResultReader reader) {
        endReadAhead();
        return transmit(given, given.sql(), false, reader);
    }

    /** What was read ahead may not hold after this statement. */
    final void endReadAhead() {
        ahead = null;
    }

    private LookUp fetch(final Stage stage, final List<String> fields) {
        final AtomicReference<LookUp> found = new AtomicReference<>(new LookUp(stage, fields, 0, List.of()));
        transmit(stage, stage.sql(), false, results -> {
            final LookUp read = LookUp.read(stage, fields, results);
            found.set(read);
            return read.rows().size();
        });
        return Objects.requireNonNull(found.get());
    }

    final long transmit(
            final Stage given, final String listed, final boolean awaitsLock, final @Nullable ResultReader reader) {
        final Stage stage = named(given);
        final Stage reported = new Stage(stage.name(), listed);
        if (cancelled) {
            throw new Busy("its processor to be started again");
        }
        final Instant start = Instant.now();
        String queryId = null;
        try (Statement statement = connection.createStatement()) {
            tag(statement, stage);
            final Duration limit =
                    awaitsLock && !dialect.driver().limitLockWait(statement, LOCK_WAIT) ? LOCK_WAIT : timeout;
            statement.setQueryTimeout(Math.clamp(limit.toSeconds(), 0, Integer.MAX_VALUE));
            running = statement;
            final long rows;
            try {
                rows = statement.execute(tagged(stage)) ? readResults(statement, reader) : updateCount(statement);
            } finally {
                running = null;
                queryId = dialect.driver().queryId(statement);
            }
            journal.add(reported, StageOutcome.Status.SUCCESS, rows, start, queryId);
            return rows;
        } catch (final SQLException e) {
            journal.add(reported, StageOutcome.Status.FAILED, 0, start, queryId);
            if (cancelled) {
                throw new Busy("its processor to be started again");
            }
            throw new StageFailure(stage.name(), dialect.driver(), e);
        }
    }

    /** From here on, statements keep the tag that the user has given the session. */
    final void keepSessionTag() {
        keepsSessionTag = true;
    }

    private void tag(final Statement statement, final Stage stage) {
        if (!keepsSessionTag) {
            dialect.driver()
                    .tag(
                            statement,
                            Json.write(new Tag(
                                    "nifi-incremental", brief(run.job()), brief(run.id()), brief(stage.name()))));
        }
    }

    private static String brief(final String text) {
        return text.codePoints()
                .limit(TAG_PART)
                .collect(StringBuilder::new, StringBuilder::appendCodePoint, StringBuilder::append)
                .toString();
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

    private static String safe(final String text) {
        return UNSAFE_IN_COMMENT.matcher(text).replaceAll("_");
    }

    private static boolean hasNetwork(final Connection source) {
        try {
            return source.getNetworkTimeout() > 0;
        } catch (final SQLException | AbstractMethodError e) {
            return false;
        }
    }
}
