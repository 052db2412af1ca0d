package io.incremental.nifi.plan;

import io.incremental.nifi.dialect.Fault;
import io.incremental.nifi.template.UserStage;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Supplier;

/** The executor of a real run. */
final class LiveExecutor extends ReadingExecutor {
    private final Concurrency concurrency;
    private final Transactions transactions;

    LiveExecutor(final Setup setup) {
        super(setup);
        this.concurrency = Concurrency.of(dialect);
        this.transactions = new Transactions(connection, dialect, journal);
    }

    @Override
    public long write(final Stage stage) {
        return concurrency.queuesReaders(stage.sql()) ? writeBriefly(stage) : send(stage, timeout, null);
    }

    @Override
    public long write(final Stage stage, final Work work) {
        return perform(stage, connection, dialect.driver(), work);
    }

    @Override
    public long writeIf(final boolean needed, final Stage stage) {
        return needed ? write(stage) : 0;
    }

    @Override
    public boolean changesRows(final Stage stage) {
        return write(stage) > 0;
    }

    @Override
    public void writeForUser(final UserStage stage, final boolean definesView) {
        if (stage.outlastsItsRun()) {
            transactions.spoilSession();
        }
        final Stage plain = new Stage(stage.name(), stage.sql());
        if (definesView) {
            writeBriefly(plain);
        } else {
            send(plain, timeout, null);
        }
    }

    @Override
    public boolean lock(final Stage stage, final String holder) {
        try {
            return send(stage, LOCK_WAIT, null) > 0;
        } catch (final StageFailure e) {
            if (e.fault() == Fault.TIMEOUT) {
                throw new Busy(holder);
            }
            throw e;
        }
    }

    @Override
    public List<Row> readBack(final Stage stage) {
        return read(stage);
    }

    @Override
    public <T> T onWritten(final Supplier<T> work, final Supplier<T> unwritten) {
        return work.get();
    }

    @Override
    public void waitFor(final Busy reason) {
        throw reason;
    }

    @Override
    public <T> T inTransaction(final Supplier<T> work) {
        return transactions.run(this, work);
    }

    @Override
    public void release(final boolean spoilt) {
        if (spoilt) {
            transactions.spoilSession();
        }
        transactions.endSpoiltSession();
    }

    private long writeBriefly(final Stage stage) {
        try {
            return concurrency.briefly(connection, stage, () -> send(stage, timeout, null));
        } catch (final SQLException e) {
            throw new StageFailure(stage.name(), dialect.driver(), e);
        }
    }
}
