package io.incremental.nifi.load;

import io.incremental.nifi.bookkeeping.FeedDefinition;
import io.incremental.nifi.bookkeeping.LoadLog;
import io.incremental.nifi.catalog.ColumnIds;
import io.incremental.nifi.catalog.Tables;
import io.incremental.nifi.error.Plural;
import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.run.Logic;
import io.incremental.nifi.run.RunAttributes;
import io.incremental.nifi.sql.Digest;
import io.incremental.nifi.sql.Relation;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One job's loading of a table from one source, and what the table remembers of that.
 *
 * @param source the source's columns, under the names that they have in the table; none if they vary, as files' do
 * @param tableIds the ids of the table's columns, where the warehouse has them
 * @param keyOrigin see {@link FeedDefinition}
 */
public record Feed(
        String name,
        Logic logic,
        ColumnIds source,
        ColumnIds tableIds,
        LoadLog.Found found,
        @Nullable String keyOrigin) {
    /** Reads the table's log. The key is the load's, and the id tells its source from the job's others. */
    public static Feed read(
            final RunContext context,
            final LoadTables tables,
            final String key,
            final String sourceId,
            final Logic logic,
            final ColumnIds source,
            final ColumnIds tableIds) {
        final LoadLog.Found found =
                tables.log().exists() ? new LoadLog(context, tables.table().name()).read(key) : LoadLog.Found.NOTHING;
        final String ofSource = Digest.of(sourceId) + "/";
        final String own = ofSource + Digest.of(context.run().job());
        // Verify does not know its job, so it compares with any job's load from this source.
        final String name = context.onWritten(
                () -> own,
                () -> found.feeds().keySet().stream()
                        .filter(other -> other.startsWith(ofSource)
                                && !found.feeds().containsKey(own)
                                && context.run().job().equals(RunAttributes.DEFAULT_JOB))
                        .findFirst()
                        .orElse(own));
        return new Feed(name, logic, source, tableIds, found, null);
    }

    /** For a source outside the warehouse, which has no queries. */
    public static Feed outside(
            final RunContext context,
            final LoadTables tables,
            final String key,
            final String sourceId,
            final ColumnIds source) {
        final ColumnIds tableIds =
                ColumnIds.read(context, List.of(tables.table().name())).getFirst();
        return read(context, tables, key, sourceId, Logic.UNKNOWN, source, tableIds);
    }

    /** For a load whose key is the primary key of that origin. */
    public Feed keyedBy(final String origin) {
        return new Feed(name, logic, source, tableIds, found, origin);
    }

    /** The definitions, of any feed, whose key is a source's primary key. */
    List<FeedDefinition> inferred() {
        return found.feeds().values().stream()
                .filter(feed -> feed.keyOrigin() != null)
                .toList();
    }

    public Optional<FeedDefinition> stored() {
        return Optional.ofNullable(found.feeds().get(name));
    }

    /** Whether other jobs or sources load the table too. */
    boolean hasOthers() {
        return found.feeds().keySet().stream().anyMatch(other -> !other.equals(name));
    }

    /** A replay writes nothing, so whatever has changed since does not concern it. */
    boolean isReplay() {
        return !found.loads().isEmpty();
    }

    /**
     * Fails if a query upstream has changed, unless the run says what to do about that. Then lets the table follow
     * renamed columns, and says whether it did: its description and this feed must then be read again.
     */
    public boolean follow(final RunContext context, final LoadTables tables, final LoadRules rules) {
        final FeedDefinition stored = stored().orElse(null);
        if (stored == null || isReplay() || !tables.table().exists()) {
            return false;
        }
        final Relation table = tables.table().name();
        final ChangeParameters parameters = new ChangeParameters(context, table);
        final List<String> views = logic.changedSince(stored.logic());
        if (!views.isEmpty()
                && !parameters.rebuilds()
                && !parameters.newRowsOnly()
                && new Tables(context).hasRows(table)) {
            final long rows = new Tables(context).count(table.toString());
            parameters.stop(
                    Plural.format(
                            rows,
                            "The query of %s has changed since the %d {row|rows} of %s {was|were} loaded.",
                            String.join(" and ", views),
                            rows,
                            table),
                    "Run the job once with a job parameter: fullreload=true rebuilds the table, and newrowsonly=true"
                            + " keeps its rows and applies the query to new ones. Or restore the query.");
        }
        if (rules.drift() == DriftPolicy.FAIL
                && stored.table().without(context.syntax(), table(tables)).isEmpty()) {
            return false;
        }
        // A deferred merge takes in its pending changes before it reloads.
        final boolean keepsRows = rules.history() || rules.loader() == Loader.DEFERRED_MERGE || !parameters.rebuilds();
        return new Renames(context, tables.table(), found.feeds())
                .follow(search(context, tables, stored, keepsRows).find());
    }

    RenameSearch search(
            final RunContext context, final LoadTables tables, final FeedDefinition stored, final boolean keepsRows) {
        return new RenameSearch(
                context, tables.table(), RenameSearch.Before.of(stored), source, table(tables), keepsRows);
    }

    ColumnIds table(final LoadTables tables) {
        return ColumnIds.of(tables.table().columns().names(), tableIds::id);
    }

    boolean hasOtherSources() {
        return ofSameSource().count() < found.feeds().size();
    }

    /** The definitions of all jobs that load the table from this source. */
    Stream<FeedDefinition> ofSameSource() {
        final String ofSource = name.substring(0, name.indexOf('/') + 1);
        return found.feeds().entrySet().stream()
                .filter(other -> other.getKey().startsWith(ofSource))
                .map(Map.Entry::getValue);
    }
}
