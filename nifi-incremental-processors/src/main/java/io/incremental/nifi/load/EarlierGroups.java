package io.incremental.nifi.load;

import io.incremental.nifi.catalog.Tables;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.error.Plural;
import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;

/**
 * Guards the groups that a table held before their source rows were kept. Where the source's rows give other values,
 * some may have been purged, and the table has the only copy of their totals.
 */
record EarlierGroups(QueryLoad query, LoadPlan plan, KeptInput input, Groups groups) {
    /** A total builds on its old rows. Any other row is simply replaced by a new version. */
    EarlierRows rows() {
        return new EarlierRows(
                query.context(),
                plan,
                input.table().name(),
                query.aggregates() ? plan.key() : plan.key().plus(plan.versions()));
    }

    /** For the first load that keeps rows. Says whether it has marked any group. */
    boolean mark() {
        final String unasked = "NOT " + plan.reloaded();
        final long differing = rows().markOverwritten(
                        plan.batch().columns().without(plan.key()).without(query.constants()),
                        unasked + " AND " + isBehindWatermark());
        if (differing > 0) {
            rows().markResults(groups.fingerprint(plan.batch()));
            query.context()
                    .warn(Plural.format(
                            differing,
                            "%d {group|groups} of %s {differs|differ} from what the source's rows give now."
                                    + " Some of those may have been purged, so the {group keeps its|groups keep their}"
                                    + " values. If the source has all its rows, run the job once with fullreload=true.",
                            differing,
                            plan.request().table()));
        }
        return differing + rows().markMissing(unasked + " AND " + query.isSelected()) > 0;
    }

    void keep() {
        rows().releaseReloaded();
        if (rows().skipUnchanged(groups.fingerprint(plan.batch())) && query.aggregates()) {
            throw cannotCompute();
        }
    }

    /** Without a key, nothing ties a group's new row to its old ones, so those cannot stay beside it. */
    void requireUnpurged(final String outdated) {
        final Column own = query.sourceWatermark().orElse(null);
        final Column watermark = plan.batch().watermark().orElse(null);
        if (own == null || watermark == null || query.reloads()) {
            return;
        }
        final RunContext context = query.context();
        final Tables tables = new Tables(context);
        final String table = plan.request().table().toString();
        final String purged = "%s AND %s < (SELECT %s FROM %s)"
                .formatted(
                        query.isSelected(),
                        watermark,
                        context.ranges().extreme("MIN", own, own.toString()),
                        query.source().name());
        if (context.onWritten(
                () -> tables.anyRowOnceWritten("Look For Earlier Rows", table, outdated + " AND " + isBehindWatermark())
                        && tables.anyRowOnceWritten("Look For Purged Rows", table, purged),
                () -> false)) {
            throw cannotCompute();
        }
    }

    /** The newest groups are still growing, and every load has computed them again. */
    private String isBehindWatermark() {
        return plan.batch()
                .watermark()
                .map(column -> "%s NOT IN (SELECT %1$s FROM (SELECT %s AS %s%s FROM %s GROUP BY %s) AS newest)"
                        .formatted(
                                query.context().ranges().fingerprint(branch().plus(column)),
                                query.context().ranges().extreme("MAX", column, column.toString()),
                                column,
                                branch().join("", ", %s"::formatted),
                                plan.request().table(),
                                branch().isEmpty() ? KeptInput.branch(branch()) : branch()))
                .orElse("TRUE");
    }

    private Columns branch() {
        return plan.batch().columns().with(plan.batch().suffix().stream().toList());
    }

    private Failure cannotCompute() {
        return Failure.badData(
                ("Some groups of %s must be computed again, but they hold values that the source's rows did not give"
                                + " when those were first kept. Rows that were purged before then"
                                + " would no longer count.")
                        .formatted(plan.request().table()),
                "Save the table's rows if you need them. Then run the job once with reloadfrom, or with"
                        + " fullreload=true if the source has all its rows.");
    }
}
