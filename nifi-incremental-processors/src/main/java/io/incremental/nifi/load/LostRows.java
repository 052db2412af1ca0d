package io.incremental.nifi.load;

import io.incremental.nifi.bookkeeping.TableSql;
import io.incremental.nifi.catalog.Tables;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.error.Plural;
import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.sql.SystemColumn;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Decides about the kept rows that the source no longer has. One that the source has changed goes, because its new
 * version has come. One that it has purged stays in its group.
 *
 * @param changes the classified rows, as the template input/classify gives them
 * @param kept the kept rows, as a query in parentheses
 */
record LostRows(RunContext context, QueryLoad query, Relation changes, String kept) {
    static final String LOST = "'AMONG', 'BEFORE', 'ALONE'";
    private static final Pattern COUNTS_ROWS = Pattern.compile("(?i)\\b(?:GROUP\\s+BY|LIMIT|FETCH|TOP|JOIN)\\b"
            + "|(?<!ROW_NUMBER\\(\\)\\s?)\\bOVER\\b|\\b(?:SUM|COUNT|AVG|MIN|MAX|\\w*AGG)\\s*\\(");
    private static final String IS_LOST = "INCR_ACTION IN (" + LOST + ")";

    static Map<String, Long> counts(final RunContext context, final Relation changes) {
        return context.readBack("Count Rows", "input/count", Map.of("rows", changes, "by", "INCR_ACTION")).stream()
                .collect(Collectors.toMap(row -> row.text(0), row -> row.number(1)));
    }

    /** The condition that the source may have a new version of a row that it had purged. */
    String mayBeBack() {
        return id().isEmpty() ? "FALSE" : isInSource();
    }

    void decide() {
        final Map<String, Long> counts = counts(context, changes);
        final boolean keyed = !query.sourceKey().isEmpty();
        final SourceChange told = query.request().rules().sourceChange();
        if (Set.of("INSERT").containsAll(counts.keySet()) || (told == SourceChange.REFILLED && !keyed)) {
            return;
        }
        final boolean identified =
                keyed || (!id().isEmpty() && isUnique(query.source().name().toString()) && isUnique(kept));
        final long replaced = identified ? take("INCR_ACTION <> 'INSERT' AND " + isInSource()) : 0;
        final long lost = Stream.of("AMONG", "BEFORE", "ALONE")
                .mapToLong(action -> counts.getOrDefault(action, 0L))
                .sum();
        if (told == SourceChange.EDITED) {
            take(IS_LOST);
        } else if (query.changedUpstream() > 0) {
            // More rows than the loads upstream explain means that the user has purged the oldest ones.
            take(lost <= query.changedUpstream() ? IS_LOST : "INCR_ACTION = 'AMONG'");
        } else if (!identified) {
            decideByPlace(counts);
        } else if (!keyed
                && replaced > 0
                && counts.containsKey("ALONE")
                && !id().names().getLast().equalsIgnoreCase("id")) {
            failIfItMatters(lost);
        }
    }

    /** A purge takes the oldest rows, or all of them. An update brings a new row for each lost one. */
    private void decideByPlace(final Map<String, Long> counts) {
        final long arrived = counts.getOrDefault("INSERT", 0L);
        final long among = counts.getOrDefault("AMONG", 0L);
        final long before = counts.getOrDefault("BEFORE", 0L);
        if (arrived == 0) {
            return;
        }
        if (among > arrived || (before > 0 && (among > 0 || (before <= arrived && allHaveLookalikes())))) {
            failIfItMatters(among + before);
        } else if (among > 0) {
            take("INCR_ACTION = 'AMONG'");
        }
    }

    /** Whether each of the oldest lost rows equals a new one, but for the watermark and one other column. */
    private boolean allHaveLookalikes() {
        final Columns content = content();
        if (content.list().size() < 2) {
            return true;
        }
        final String unlike = content.join(" AND ", column -> isUnlikeArrivals(content.without(column)));
        return !new Tables(context)
                .anyRowOnceWritten("Look For Purged Rows", changes.toString(), "INCR_ACTION = 'BEFORE' AND " + unlike);
    }

    private String isUnlikeArrivals(final Columns compared) {
        return "%1$s NOT IN (SELECT %1$s FROM %2$s WHERE INCR_ACTION = 'INSERT')"
                .formatted(context.ranges().fingerprint(compared), changes);
    }

    /** The source's key, or else its first column if that is named like one. The branch comes first. */
    private Columns id() {
        final Columns all = query.source().columns();
        final Columns first = all.with(content().list().stream()
                .limit(1)
                .filter(LostRows::isNamedLikeKey)
                .toList());
        if (!query.sourceKey().isEmpty() || first.isEmpty()) {
            return query.sourceKey();
        }
        return all.with(SystemColumn.SOURCE_SUFFIX.in(all).stream().toList()).plus(first);
    }

    private Columns content() {
        final Columns all = query.source().columns();
        return all.without(all.with(query.sourceWatermark().stream().toList()))
                .without(SystemColumn.SOURCE_SUFFIX.column(context.syntax()))
                .without(SystemColumn.LOAD_SEQUENCE.column(context.syntax()));
    }

    private String isInSource() {
        return "%1$s IN (SELECT %1$s FROM %2$s)"
                .formatted(context.ranges().fingerprint(id()), query.source().name());
    }

    private boolean isUnique(final String rows) {
        return !new Tables(context)
                .anyRowOnceWritten(
                        "Look For Repeated Keys",
                        rows + " AS listed",
                        "TRUE GROUP BY %s HAVING COUNT(*) > 1".formatted(id()));
    }

    private long take(final String filter) {
        return new TableSql(context, changes).update("Find Replaced Rows", "INCR_ACTION = 'DELETE'", filter);
    }

    /** A query that only drops repeated rows of a key loses nothing if an outdated row stays among them. */
    private void failIfItMatters(final long lost) {
        if (query.key().without(query.source().columns()).isEmpty()
                && !COUNTS_ROWS.matcher(query.derivation().sql()).find()) {
            return;
        }
        throw Failure.badData(
                Plural.format(
                        lost,
                        "%s has no primary key, and has lost %d {row|rows} and gained others. Nothing"
                                + " shows whether {it was|they were} changed or purged, and so whether {it still"
                                + " counts|they still count} in the groups of %s.",
                        query.source().name(),
                        lost,
                        query.request().table()),
                "Give the source a primary key, or set Source Is Refilled: true if rows that leave it"
                        + " still count, false if they do not.");
    }

    static boolean isNamedLikeKey(final Column column) {
        return column.name().matches("(?i)(?:.*[_ ])?(?:id|no|nr|number)|.*(?:key|uuid)|(?-i:.*[a-z]Id)");
    }
}
