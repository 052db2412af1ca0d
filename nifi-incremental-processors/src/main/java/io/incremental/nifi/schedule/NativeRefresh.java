package io.incremental.nifi.schedule;

import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.catalog.ViewStamp;
import io.incremental.nifi.dialect.Extension;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.run.RowCounts;
import io.incremental.nifi.sql.Relation;
import java.util.List;

/** A dynamic table that the warehouse keeps itself, as it was found. */
public interface NativeRefresh {
    /** For a warehouse that has dynamic tables. On any other, runs refresh an ordinary table. */
    interface Provider extends Extension {
        NativeRefresh of(Warehouse warehouse, Relation table, RefreshPolicy policy, boolean exists);
    }

    /**
     * What the table is to be. The query and the cluster key, which may be empty, are SQL.
     *
     * @param inputs the objects that the query names
     */
    record Declared(String query, String clusterKey, ViewStamp stamp, List<Description> inputs) {}

    /** Whether the table exists, and needs no rebuild to be refreshed as the policy says. */
    boolean fitsMethod();

    /** Changes those of the table's settings that differ from the policy. */
    void alter(Declared declared);

    /** Creates or rebuilds the table, and returns its number of rows. */
    long create(Declared declared);

    RowCounts refresh(Declared declared);

    /**
     * For a table that the warehouse refreshes by itself. Fails if the last refresh has failed.
     *
     * @param computing whether the run pays for compute anyway, so that a query costs little
     */
    RowCounts requireRefreshed(Declared declared, boolean computing);

    /** Drops the table. One that holds rows stays, unless the user said otherwise. */
    void undeploy(boolean evenWithRows);
}
