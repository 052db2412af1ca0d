package io.incremental.nifi.load;

import io.incremental.nifi.bookkeeping.TableSql;
import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.plan.Stage;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Relation;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Lets a history's versions follow a table upstream that changes a row without giving it a newer version. */
record ChainedVersions(
        RunContext context,
        Relation table,
        Relation versionTable,
        HistoryQuery query,
        Following following,
        boolean deletesByFlag) {

    /**
     * A flag has the version of the row that it is set on, and would replace it. It becomes a gap after that version
     * instead, so that the row is closed, and opens again when it is read without the flag.
     */
    List<Stage> closing(final Relation changes) {
        if (!deletesByFlag) {
            return List.of();
        }
        final TableSql sql = new TableSql(context, changes);
        final String version = context.ranges().fingerprint(version());
        final Stage closed = sql.updating(
                "Skip Closed Rows",
                "INCR_ACTION = 'SKIP'",
                "INCR_ACTION = 'FLAG' AND %1$s IN (SELECT %1$s FROM %2$s WHERE INCR_STEP > 0)"
                        .formatted(version, versionTable));
        return following.current().isEmpty()
                ? List.of(closed)
                : List.of(
                        closed,
                        sql.updating(
                                "Close Flagged Rows",
                                "INCR_ACTION = 'INSERT_FLAGGED', INCR_STEP = " + Absence.codes(Absence.RELISTED),
                                "INCR_ACTION = 'FLAG' AND (%s)".formatted(following.isCurrent(context.syntax(), ""))));
    }

    /** The stages that follow the writing of the versions. */
    Stream<Stage> after(final Relation changes, final Predicate<Set<Action>> occurs) {
        final boolean closes =
                deletesByFlag && !following.current().isEmpty() && occurs.test(Set.of(Action.INSERT_FLAGGED));
        return Stream.concat(closes ? Stream.of(dating()) : Stream.of(), withdrawing(changes));
    }

    private Stage dating() {
        final Column time = query.versions().columns().list().getFirst();
        return new TableSql(context, versionTable)
                .updating(
                        "Date Closed Rows",
                        "INCR_AT = " + Removal.endTime(context, table, time, time.toString()),
                        "INCR_STEP > 0 AND INCR_AT IS NULL");
    }

    /** Takes back the versions that a reload upstream has undone. */
    private Stream<Stage> withdrawing(final Relation changes) {
        final String reverting = following.isReverting(context.syntax(), "b");
        final Ranking newest = Ranking.highest(
                query.key().toString(),
                query.versions().columns().list().stream().map(Column::toString));
        return context.expressions().keyMatches(query.key()).stream()
                .filter(match -> !reverting.isEmpty())
                .map(match -> context.stage(
                        "Withdraw Reverted Versions",
                        "history/withdraw",
                        Map.of(
                                "table", versionTable,
                                "changes", changes,
                                "columns", version(),
                                "ranking", newest,
                                "reverting", reverting,
                                "match", match,
                                "older", query.versions().older("b", "e"))));
    }

    private Columns version() {
        return query.key().plus(query.versions().columns());
    }
}
