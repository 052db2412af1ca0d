package io.incremental.nifi.plan;

import io.incremental.nifi.template.UserStage;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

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
        if (dialect.driver().changesSession(stage.sql())) {
            transactions.spoilSession();
        }
        return concurrency.queuesReaders(stage.sql()) ? writeBriefly(stage) : send(stage, null);
    }

    @Override
    public long write(final Stage stage, final Work work) {
        return perform(stage, connection, dialect.driver(), dialect.driver().needsNetworkTimeout(), work);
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
        if (stage.outlastsItsRun() || dialect.driver().changesSession(stage.sql())) {
            transactions.spoilSession();
            if (stage.sql().toUpperCase(Locale.ROOT).contains("QUERY_TAG")) {
                keepSessionTag();
            }
        }
        final Stage plain = new Stage(stage.name(), stage.sql());
        if (definesView) {
            writeBriefly(plain);
        } else {
            send(plain, null);
        }
    }

    @Override
    public boolean lock(final Stage stage, final String holder) {
        return awaitingLock(stage, stage.sql(), holder, null) > 0;
    }

    @Override
    public long shortcut(final Stage stage, final String listed, final String holder) {
        final AtomicLong number = new AtomicLong();
        try {
            awaitingLock(stage, listed, holder, results -> {
                number.set(results.next() ? results.getLong(1) : 0);
                return 1;
            });
        } catch (final StageFailure e) {
            if (!e.isSyntaxError()) {
                throw e;
            }
        }
        if (number.get() == 0) {
            journal.forgetLastStage();
        }
        return number.get();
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
            return concurrency.briefly(connection, stage, () -> send(stage, null));
        } catch (final SQLException e) {
            throw new StageFailure(stage.name(), dialect.driver(), e);
        }
    }

    private long awaitingLock(
            final Stage stage, final String listed, final String holder, final @Nullable ResultReader reader) {
        endReadAhead();
        try {
            return transmit(stage, listed, true, reader);
        } catch (final StageFailure e) {
            if (e.getCause() instanceof SQLException cause && dialect.driver().isLockWait(cause, e.fault())) {
                throw new Busy(holder);
            }
            throw e;
        }
    }
}
