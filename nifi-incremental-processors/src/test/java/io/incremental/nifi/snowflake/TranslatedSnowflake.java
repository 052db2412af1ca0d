package io.incremental.nifi.snowflake;

import io.incremental.nifi.contract.TestWarehouse;
import io.incremental.nifi.sql.Syntax;
import io.incremental.nifi.sql.Syntax.Feature;
import io.incremental.nifi.testing.Syntaxes;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.duckdb.DuckDBConnection;

/**
 * A stand-in that calls itself Snowflake, has sqlglot translate each statement, and runs it on DuckDB. It shows what
 * rows the Snowflake SQL means, not that Snowflake accepts it. A test that breaks one of Snowflake's rules fails when
 * the stand-in is closed, even if the processor reported the error as it should.
 */
public final class TranslatedSnowflake implements TestWarehouse {
    public static final String DATABASE = "DB";
    public static final String SCHEMA = "WORK";

    /** Gives the Snowflake statements to run in another's place. The last one's result counts. */
    public interface Substitute {
        List<String> of(String sql) throws SQLException;
    }

    /** A statement, with the parameters that travelled with it. */
    record Sent(String sql, Map<String, Object> parameters) {
        String tag() {
            return String.valueOf(parameters.get("QUERY_TAG"));
        }
    }

    private record Answer(Pattern start, Substitute substitute) {}

    final Sqlglot sqlglot = Sqlglot.shared();
    final InformationSchema informationSchema;
    final Map<Class<?>, Object> extensions = new ConcurrentHashMap<>();
    final Lag lag;
    final Set<String> icebergTables = ConcurrentHashMap.newKeySet();
    /** What SHOW PRIMARY KEYS gives for a table. */
    final Map<String, List<String>> primaryKeys = new ConcurrentHashMap<>();

    final AtomicInteger logins = new AtomicInteger();
    /** What processors have sent. */
    final List<Sent> history = new CopyOnWriteArrayList<>();

    /** Whether it takes no scripts and no pipe operator, which only an account can rule out. */
    volatile boolean refusesShortcuts;

    /** Whether the pipe operator loses the order of what SHOW lists, which Snowflake does not rule out. */
    volatile boolean reordersListings;

    volatile int millisPerSecond = 1000;
    /** How long each statement waits in the warehouse's queue. No real time passes. */
    volatile int queuedSeconds;

    final DynamicTables dynamicTables;
    final ClusteringKeys clusteringKeys;
    private final Policies policies = new Policies(this);
    private final DuckDBConnection root;
    private final Deque<Answer> answers = new ConcurrentLinkedDeque<>();
    private final Map<List<String>, Semaphore> locks = new ConcurrentHashMap<>();
    private final List<String> breaches = new CopyOnWriteArrayList<>();

    public TranslatedSnowflake() {
        Connection lagging;
        try {
            root = Engines.take();
            lagging = root.duplicate();
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
        informationSchema = new InformationSchema(root);
        lag = new Lag(lagging);
        IcebergTables.addTo(this);
        clusteringKeys = new ClusteringKeys(this);
        dynamicTables = new DynamicTables(this);
        StagedFiles.addTo(this);
    }

    /** Statements whose start matches the regular expression are replaced. The latest matching answer wins. */
    public TranslatedSnowflake instead(String start, Substitute substitute) {
        answers.addFirst(new Answer(Pattern.compile(start, Pattern.DOTALL), substitute));
        return this;
    }

    /** Such statements succeed and do nothing, as in {@code accept("(CREATE|ALTER) TASK")}. */
    public TranslatedSnowflake accept(String start) {
        return instead(start, sql -> List.of());
    }

    /** Such statements give these rows, as in {@code answer("SHOW STREAMS", "name|stale", "S|false")}. */
    public TranslatedSnowflake answer(String start, String header, String... rows) {
        return instead(
                start,
                sql -> Statements.rows(
                        header,
                        Arrays.stream(rows)
                                .map(row -> Arrays.stream(row.split("\\|", -1))
                                        .map(value -> value.equals("null") ? "NULL" : Syntaxes.SNOWFLAKE.literal(value))
                                        .collect(Collectors.joining(", ")))));
    }

    /** Such statements fail with one of Snowflake's error codes. */
    public TranslatedSnowflake fail(String start, int code, String message) {
        return instead(start, sql -> {
            throw new SQLException(message, "XX000", code);
        });
    }

    public void forgetAnswers() {
        answers.clear();
    }

    /** What a connection's {@code unwrap} gives for one of the driver's own interfaces. */
    public <T> TranslatedSnowflake unwrapTo(Class<T> type, T implementation) {
        extensions.put(type, implementation);
        return this;
    }

    /** A statement that waits for a lock reaches its time-out a thousand times sooner. */
    public void hurry() {
        millisPerSecond = 1;
    }

    /** The rules that were broken since the last call. */
    public List<String> takeBreaches() {
        List<String> taken = List.copyOf(breaches);
        breaches.clear();
        return taken;
    }

    @Override
    public Connection connect() throws SQLException {
        return Jdbc.connection(new Session(this, root.duplicate()));
    }

    @Override
    public Connection watch(Connection lent) throws SQLException {
        return Jdbc.lent(lent);
    }

    @Override
    public Syntax syntax() {
        return Syntaxes.SNOWFLAKE;
    }

    @Override
    public boolean has(Feature feature) {
        return feature != Feature.DRIVER_CATALOG && LiveSnowflake.offers(feature);
    }

    @Override
    public String setTimeZone(String zone) {
        return "ALTER SESSION SET TIMEZONE = '" + zone + "'";
    }

    @Override
    public void close() throws SQLException {
        lag.close();
        if (lag.hasSessions() || root.isClosed()) {
            root.close();
        } else {
            Engines.giveBack(root);
        }
        if (!breaches.isEmpty()) {
            throw new AssertionError(String.join("\n\n", takeBreaches()));
        }
    }

    Optional<Substitute> substitute(String sql) {
        return Policies.concern(sql)
                ? Optional.of(all -> policies.carryOut(
                        all, one -> answerTo(one).orElse(List::of).of(one)))
                : answerTo(sql);
    }

    /** The text of an expression that DuckDB spells as Snowflake does. */
    String evaluate(String expression) throws SQLException {
        try (Connection session = root.duplicate();
                Statement statement = session.createStatement();
                ResultSet value = statement.executeQuery("SELECT " + expression)) {
            value.next();
            return value.getString(1);
        }
    }

    private Optional<Substitute> answerTo(String sql) {
        return answers.stream()
                .filter(answer -> answer.start().matcher(sql).lookingAt())
                .map(Answer::substitute)
                .findFirst();
    }

    Semaphore lock(List<String> table) {
        return locks.computeIfAbsent(table, name -> new Semaphore(1, true));
    }

    SQLException breach(String rule, String sql) {
        breaches.add(rule + "\n" + sql);
        return new SQLException(rule);
    }
}
