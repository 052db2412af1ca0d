package io.incremental.nifi.patterns.replicate;

/** A way to keep the copies up to date. */
public interface Method {
    /** Compares each table with its source, and repairs what differs. */
    Method COMPARE = replication -> replication.forEach(replication.tables(), replication::makeEqual);

    /** Brings every table up to date. A table's failure is recorded, and does not stop the others. */
    void run(Replication replication);

    /** Creates what a run needs, and loads no rows. */
    default void deploy(final Replication replication) {
        replication.forEach(replication.tables(), replication::define);
    }

    /** Removes what the method keeps of its own. It comes before the copies are dropped. */
    default void undeploy(final Replication replication) {}
}
