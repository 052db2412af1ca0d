package io.incremental.nifi.plan;

import io.incremental.nifi.dialect.Dialect;
import io.incremental.nifi.dialect.Driver;
import io.incremental.nifi.run.Run;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.template.UserStage;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** Sends stages over one connection and records their outcomes. A dry run has one that sends only look-ups. */
public interface Executor {
    /** What an executor works with. */
    record Setup(
            Connection connection,
            Dialect dialect,
            Run run,
            Journal journal,
            Duration timeout,
            boolean keepsSessionTag) {}

    /** A stage that is more than the execution of one statement. It returns a number of rows. */
    interface Work {
        long run(Connection connection, Cancellation cancellation) throws SQLException;
    }

    static Executor of(final Setup setup) {
        return setup.run().dryRun() ? new DryRunExecutor(setup) : new LiveExecutor(setup);
    }

    List<Row> read(Stage stage);

    /** The named fields of a listing of the catalog, in that order. */
    List<Row> show(Stage stage, List<String> fields);

    /** Answers the look-ups that come before any other stage, where it can. */
    void readAhead(ReadAhead ahead);

    /** The rows of a user's query, with the names of its columns. */
    Answer ask(Stage stage);

    /** The columns of a query's result. */
    List<Column> shape(Stage stage);

    /** Runs a stage that reads another database. It is reported, timed and cancelled like the warehouse's own. */
    long readElsewhere(Stage stage, Connection source, Driver driver, Work work);

    /** A look-up that depends on earlier writes, so a dry run only lists it and finds nothing. */
    List<Row> readBack(Stage stage);

    /** Returns the number of rows that the stage changed. */
    long write(Stage stage);

    /** Runs a stage that writes by other means than one statement, such as a bulk load. */
    long write(Stage stage, Work work);

    /** For a stage that rows read back may call for. A dry run cannot know, so it lists the stage anyway. */
    long writeIf(boolean needed, Stage stage);

    /** Writes, and says whether a row changed. A dry run supposes so. */
    boolean changesRows(Stage stage);

    /** Runs a user's stage. One that defines a view of the run gives up rather than hold up the view's readers. */
    void writeForUser(UserStage stage, boolean definesView);

    /** Like {@link #changesRows}, for a stage that waits for a lock. The holder is named if the wait is too long. */
    boolean lock(Stage stage, String holder);

    /**
     * Runs a script that may wait for locks, and returns its number. It is for a shortcut, so a dry run takes the long
     * way: it gets 0, and lists nothing. So does a run whose warehouse cannot parse the script.
     *
     * @param listed the SQL that the report shows
     */
    long shortcut(Stage stage, String listed, String holder);

    /** Runs a stage that undoes or tidies up, even after {@link #cancel}. */
    void cleanUp(Stage stage);

    /** Does work that needs the earlier stages to have taken effect. A dry run does the other instead. */
    <T> T onWritten(Supplier<T> work, Supplier<T> unwritten);

    /** Leaves the flow file in its queue. A dry run notes the reason and goes on. */
    void waitFor(Busy reason);

    /** All of the work's stages take effect, or none. Work inside an open transaction joins it. */
    <T> T inTransaction(Supplier<T> work);

    /** Sends one statement of a {@link Work}, whose outcome gets the last one's query id. */
    void execute(Statement statement, Stage part, Cancellation cancellation) throws SQLException;

    /** The stage's SQL, with a comment that names its job and run. */
    String tagged(Stage stage);

    /** Gives some of the work's stages other names. */
    <T> T renaming(Map<String, String> others, Supplier<T> work);

    /** Stops the running statement and refuses further ones. Any thread may call it. */
    void cancel() throws SQLException;

    /** Call it before the connection goes back to its pool. A session that is spoilt serves nobody else. */
    void release(boolean spoilt);
}
