package io.incremental.nifi.snowflake;

import io.incremental.nifi.plan.Concurrency;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.duckdb.DuckDBPreparedStatement;

/** One session of the stand-in: Snowflake's transactions, locks and temporary tables, and the rules about them. */
final class Session {
    private static final Pattern TAG = Pattern.compile("\n/\\* job=[^\n]+, run=[^\n]+, stage=[^\n]+ \\*/;?\\z");
    private static final Pattern KEYWORD = Pattern.compile("(?s)(?:[\\s(]|(?:--|//)[^\n]*|/\\*.*?\\*/)*+(\\w*)");
    private static final Set<String> DDL = Set.of("CREATE", "ALTER", "DROP", "COMMENT", "GRANT", "REVOKE", "UNDROP");
    private static final Set<String> LOCKING = Set.of("UPDATE", "DELETE", "MERGE", "TRUNCATE");
    private static final String PIPE = "\n->> ";
    private static final int LONGEST_WAIT_SECONDS = 120;

    /** Binds and executes a statement that DuckDB has prepared. */
    interface Execution {
        /** With nothing to bind, DuckDB need not plan the statement twice. */
        Execution PLAIN = PreparedStatement::execute;

        void on(PreparedStatement statement) throws SQLException;
    }

    final TranslatedSnowflake warehouse;
    final Connection duckDb;
    final String id = UUID.randomUUID().toString();
    /** What the driver sends along with the present statement. */
    Map<String, Object> parameters = Map.of();

    private final Set<List<String>> written = new HashSet<>();
    private final Set<List<String>> temporaryTables = new HashSet<>();
    private final Set<Semaphore> locks = new HashSet<>();
    private boolean lent;
    private boolean autoCommit = true;
    private boolean autoCommitWhenLent;
    private boolean open;
    private boolean begunOnDuckDb;
    private boolean failed;
    private boolean inOtherSchema;

    Session(TranslatedSnowflake warehouse, Connection duckDb) throws SQLException {
        this.warehouse = warehouse;
        this.duckDb = duckDb;
        warehouse.logins.incrementAndGet();
        warehouse.lag.opened(this);
        direct("USE DB.WORK; SET TimeZone = 'America/Los_Angeles'");
    }

    /** Returns DuckDB's statement, which holds the result, or null if there is none. */
    PreparedStatement execute(String sent, int timeoutSeconds, Execution execution) throws SQLException {
        String sql = TAG.matcher(sent).replaceFirst("");
        if (lent) {
            requireRules(sql, sent);
            warehouse.history.add(new TranslatedSnowflake.Sent(sql, Map.copyOf(parameters)));
            inOtherSchema |= sql.startsWith("CREATE SCHEMA");
        }
        if (timeoutSeconds > 0 && timeoutSeconds <= warehouse.queuedSeconds) {
            failed = open;
            throw new SQLException("SQL execution canceled", "57014", 604);
        }
        try {
            return dispatch(sql, timeoutSeconds, execution);
        } catch (SQLException e) {
            // A failed SHOW has changed nothing, so the transaction may go on.
            failed = open && !sql.startsWith("SHOW ");
            throw e;
        } finally {
            if (!open) {
                releaseLocks();
            }
        }
    }

    boolean autoCommit() {
        return autoCommit;
    }

    void setAutoCommit(boolean wanted) throws SQLException {
        if (wanted != autoCommit) {
            if (lent && open) {
                throw warehouse.breach("Setting AUTOCOMMIT would commit the open transaction.", "");
            }
            end("COMMIT");
            autoCommit = wanted;
        }
    }

    void end(String verb) throws SQLException {
        try {
            if (verb.equals("COMMIT")) {
                warehouse.lag.beforeCommit(this, written);
            }
            if (begunOnDuckDb) {
                direct(verb);
            }
        } finally {
            written.clear();
            open = false;
            begunOnDuckDb = false;
            failed = false;
            releaseLocks();
        }
    }

    /** From here on the statements are a processor's. */
    void lend() {
        lent = true;
        autoCommitWhenLent = autoCommit;
    }

    void takeBack() throws SQLException {
        lent = false;
        if (!duckDb.isClosed() && inOtherSchema) {
            warehouse.breach("The session went back to the pool changed.", "A new schema becomes the current one.");
        }
        if (!duckDb.isClosed() && (open || autoCommit != autoCommitWhenLent || !temporaryTables.isEmpty())) {
            warehouse.breach(
                    "The session went back to the pool changed.",
                    "open transaction: %s, auto-commit: %s, temporary tables: %s"
                            .formatted(open, autoCommit, temporaryTables));
        }
    }

    void close() throws SQLException {
        if (!duckDb.isClosed()) {
            end("ROLLBACK");
            warehouse.lag.closed(this);
            duckDb.close();
        }
    }

    private void requireRules(String sql, String sent) throws SQLException {
        String keyword = keyword(sql);
        if (sql.equals(sent)) {
            throw warehouse.breach("The statement does not end with its job, run and stage.", sent);
        }
        if (sql.endsWith("\nEND") && !sent.endsWith(";")) {
            throw warehouse.breach("The END of a block needs its semicolon.", sent);
        }
        if (failed && !keyword.equals("ROLLBACK")) {
            throw warehouse.breach("A failed statement leaves the transaction open, so ROLLBACK must follow.", sent);
        }
        if (Set.of("USE", "SET").contains(keyword) || sql.matches("(?is)\\s*ALTER\\s+SESSION.*")) {
            throw warehouse.breach("The statement changes the pooled session.", sent);
        }
        if (open && DDL.contains(keyword)) {
            throw warehouse.breach("DDL would commit the open transaction.", sent);
        }
    }

    private PreparedStatement dispatch(String sql, int timeoutSeconds, Execution execution) throws SQLException {
        if (warehouse.refusesShortcuts && (sql.matches("(?s)(DECLARE|BEGIN)\n.*") || sql.contains(PIPE))) {
            throw new SQLException("SQL compilation error: syntax error", "42000", 1003);
        }
        Optional<TranslatedSnowflake.Substitute> substitute = warehouse.substitute(sql);
        if (substitute.isEmpty() && Script.is(sql)) {
            String value = Script.run(sql, step -> dispatch(step, timeoutSeconds, execution));
            return run("SELECT " + value, execution);
        }
        if (sql.contains(PIPE)) {
            return pipe(List.of(sql.split(PIPE)), execution);
        }
        Optional<String> show = substitute.isEmpty()
                ? Shows.query(warehouse, sql.replace(Concurrency.GIVES_WAY, ""))
                : Optional.empty();
        if (show.isPresent()) {
            return run(show.get(), execution);
        }
        PreparedStatement last = null;
        for (String statement : substitute.isPresent() ? substitute.get().of(sql) : List.of(sql)) {
            last = carryOut(statement, timeoutSeconds, execution);
        }
        return last;
    }

    /** A chain of look-ups, of which the last reads the others. Snowflake need not keep the order of their rows. */
    private PreparedStatement pipe(List<String> chain, Execution execution) throws SQLException {
        Set<List<String>> results = new HashSet<>(temporaryTables);
        for (int index = 0; index < chain.size() - 1; index++) {
            String name = "PIPE_" + (chain.size() - 1 - index);
            Optional<String> show = Shows.query(warehouse, chain.get(index));
            String query = show.isPresent() ? show.get() : query(chain.get(index), temporaryTables);
            String order = show.isPresent() && !warehouse.reordersListings ? "" : " ORDER BY ALL DESC";
            run("CREATE OR REPLACE TEMP TABLE %s AS SELECT * FROM (%s)%s".formatted(name, query, order), execution)
                    .close();
            results.add(List.of(TranslatedSnowflake.DATABASE, TranslatedSnowflake.SCHEMA, name));
        }
        return run(query(chain.getLast().replaceAll("FROM \\$(\\d+)", "FROM PIPE_$1"), results), execution);
    }

    private String query(String sql, Set<List<String>> temporary) throws SQLException {
        Translation translation = warehouse.sqlglot.translate(sql, temporary);
        if (translation.sql() == null) {
            throw warehouse.breach("The stand-in cannot translate the statement: " + translation, sql);
        }
        return warehouse.lag.seenBy(this, translation.sql());
    }

    private PreparedStatement carryOut(String sql, int timeoutSeconds, Execution execution) throws SQLException {
        String keyword = keyword(sql);
        if (sql.matches("(?i)BEGIN( TRANSACTION)?")) {
            open = true;
            return null;
        }
        if (sql.matches("(?i)COMMIT|ROLLBACK")) {
            end(keyword);
            return null;
        }
        Translation translation = warehouse.sqlglot.translate(sql, temporaryTables);
        if (translation.syntaxError() != null) {
            throw new SQLException("SQL compilation error: " + translation.syntaxError(), "42000", 1003);
        }
        if (translation.refusal() != null) {
            throw warehouse.breach("The stand-in refuses the statement: " + translation.refusal() + ".", sql);
        }
        if (DDL.contains(keyword)) {
            end("COMMIT");
            warehouse.clusteringKeys.requireAllowed(sql);
            return define(translation, sql, execution);
        }
        open |= !autoCommit;
        if (LOCKING.contains(keyword) && !temporaryTables.contains(translation.target())) {
            lock(translation.target(), timeoutSeconds);
        }
        if (translation.target() != null && !temporaryTables.contains(translation.target())) {
            warehouse.lag.catchUp(this, translation.target());
            if (open) {
                written.add(translation.target());
            } else {
                warehouse.lag.beforeCommit(this, List.of(translation.target()));
            }
        }
        // DuckDB reads a snapshot. Taken after the first lock, it holds what Snowflake's READ COMMITTED would see.
        if (open && !begunOnDuckDb) {
            direct("BEGIN");
            begunOnDuckDb = true;
        }
        if (translation.duplicates() != null) {
            try (PreparedStatement check = run(translation.duplicates(), Execution.PLAIN);
                    ResultSet duplicates = check.getResultSet()) {
                if (duplicates.next()) {
                    throw warehouse.breach("Several of the MERGE's source rows match one target row.", sql);
                }
            }
        }
        return run(warehouse.lag.seenBy(this, translation.sql()), execution);
    }

    private PreparedStatement define(Translation ddl, String sql, Execution execution) throws SQLException {
        synchronized (warehouse.informationSchema) {
            boolean temporary = ddl.definition() != null && ddl.definition().temporary();
            run(temporary ? warehouse.lag.seenBy(this, ddl.sql()) : ddl.sql(), execution)
                    .close();
            if (ddl.definition() == null) {
                return null;
            }
            if (ddl.definition().temporary()) {
                temporaryTables.add(ddl.target());
            } else if (!temporaryTables.contains(ddl.target())) {
                warehouse.informationSchema.follow(ddl, sql);
                warehouse.lag.defined(this, ddl);
            } else if (ddl.definition().verb().equals("DROP")) {
                temporaryTables.remove(ddl.target());
            }
            return null;
        }
    }

    private PreparedStatement run(String sql, Execution execution) throws SQLException {
        try {
            if (execution == Execution.PLAIN) {
                PreparedStatement plain = duckDb.createStatement().unwrap(DuckDBPreparedStatement.class);
                plain.execute(sql);
                return plain;
            }
            PreparedStatement statement = duckDb.prepareStatement(sql);
            execution.on(statement);
            return statement;
        } catch (SQLException e) {
            String message = Translation.decode(e.getMessage());
            boolean missing = message.matches("(?s).*(Table|View|Schema|Catalog|schema) [^\n]*does not exist.*");
            throw new SQLException(message, missing ? "42S02" : "22000", missing ? 2003 : 100000, e);
        }
    }

    private void lock(List<String> table, int timeoutSeconds) throws SQLException {
        Semaphore lock = warehouse.lock(table);
        long limit = timeoutSeconds == 0 ? LONGEST_WAIT_SECONDS : timeoutSeconds;
        long seconds =
                parameters.get("LOCK_TIMEOUT") instanceof Number given ? Math.min(given.longValue(), limit) : limit;
        try {
            if (!locks.contains(lock) && !lock.tryAcquire(seconds * warehouse.millisPerSecond, TimeUnit.MILLISECONDS)) {
                if (seconds < limit) {
                    throw new SQLException(
                            "A statement has locked the table, and this lock has not yet been released.", "57014", 625);
                }
                throw timeoutSeconds == 0
                        ? warehouse.breach("The statement waits for a lock without a time-out.", table.toString())
                        : new SQLException("SQL execution canceled", "57014", 604);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new SQLException(e);
        }
        locks.add(lock);
    }

    private void releaseLocks() {
        locks.forEach(Semaphore::release);
        locks.clear();
    }

    private void direct(String sql) throws SQLException {
        try (Statement statement = duckDb.createStatement()) {
            statement.execute(sql);
        }
    }

    private static String keyword(String sql) {
        Matcher first = KEYWORD.matcher(sql);
        return first.lookingAt() ? first.group(1).toUpperCase(Locale.ROOT) : "";
    }
}
