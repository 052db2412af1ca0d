package io.incremental.nifi.schedule;

import io.incremental.nifi.catalog.ViewStamp;
import io.incremental.nifi.dialect.Extension;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.run.RowCounts;
import io.incremental.nifi.sql.Relation;

/** A dynamic table that the warehouse keeps itself, as it was found. */
public interface NativeRefresh {
    /** For a warehouse that has dynamic tables. On any other, runs refresh an ordinary table. */
    interface Provider extends Extension {
        NativeRefresh of(Warehouse warehouse, Relation table, RefreshPolicy policy, boolean exists);
    }

    /** Whether the table exists, and is refreshed by a method that the policy allows. */
    boolean fitsMethod();

    /** Changes those of the table's settings that differ from the policy. The cluster key is SQL, or empty. */
    void alter(String clusterKey);

    /** Creates or replaces the table, and returns its number of rows. The query and the cluster key are SQL. */
    long create(String query, String clusterKey, ViewStamp stamp);

    RowCounts refresh();

    /** Drops the table. One that holds rows stays, unless the user said otherwise. */
    void undeploy(boolean evenWithRows);
}
