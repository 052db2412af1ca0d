package io.incremental.nifi.late;

import io.incremental.nifi.bookkeeping.UpstreamLog;
import io.incremental.nifi.catalog.Catalog;
import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.plan.Row;
import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.run.Inputs;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.run.Past;
import io.incremental.nifi.run.Window;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Relation;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Asks the logs of the bundle's own tables upstream whether old rows have changed. If the rows that their loads have
 * written are just those that are new from the frontier on, none has. Otherwise every range must be compared.
 */
public final class UpstreamCheck {
    /** Below the slots of the ledger's own rows. */
    private static final long SLOT = -2;

    private final RunContext context;
    private final Inputs inputs;
    private final Description source;
    private final Map<String, String> lastChanges = new HashMap<>();
    private final Map<String, String> pending = new TreeMap<>();
    private final Map<Relation, Columns> columns = new HashMap<>();
    private boolean readable = true;
    private boolean changed;

    /** What one branch is to store, and whether all its ranges must be compared first. */
    record Verdict(Map<String, Past.Seen> seen, boolean compareAll) {}

    public UpstreamCheck(final RunContext context, final Inputs inputs, final Description source) {
        this.context = context;
        this.inputs = inputs;
        this.source = source;
    }

    /** For a source outside the warehouse. */
    public static UpstreamCheck none(final RunContext context, final Description table) {
        return new UpstreamCheck(context, Inputs.NONE, table);
    }

    /** Reads the ledger. The logs are read in the same statement, so that an idle run needs no other. */
    List<RangeLedger.Entry> readWith(final RangeLedger ledger, final PastCheck.Feed feed) {
        if (inputs.tables().isEmpty()) {
            return ledger.read(feed.name());
        }
        final Relation whole = Objects.requireNonNullElse(inputs.whole(), source.name());
        final List<String> queries = inputs.tables().stream()
                .map(table -> {
                    final UpstreamLog log = new UpstreamLog(context, table);
                    return "SELECT %s, %s, %d, NULL, NULL, %s"
                            .formatted(
                                    context.literal(table.id()),
                                    log.lastEntryUnlessOnlyInserts(log.followedUpTo(feed.log(), whole)),
                                    SLOT,
                                    log.lastChange());
                })
                .toList();
        final Optional<List<Row>> rows = UpstreamLog.ifReadable(context, () -> ledger.readWith(feed.name(), queries));
        readable = rows.isPresent();
        for (final Row row : rows.orElse(List.of())) {
            if (row.number(2) == SLOT) {
                lastChanges.put(row.text(0), row.text(5));
                Optional.ofNullable(row.optional(1)).ifPresent(time -> pending.put(row.text(0), time));
            }
        }
        return rows.map(ledger::entries).orElseGet(() -> ledger.read(feed.name()));
    }

    /** The new frontier is where the branch's ranges will end after the load. */
    Verdict check(final RangeLedger.Entry entry, final @Nullable String newFrontier) {
        final FeedState state = entry.state();
        final Map<String, Past.Seen> seen = new TreeMap<>();
        boolean compareAll = false;
        for (final Inputs.Table table : inputs.tables()) {
            if (!readable || !feeds(table, entry.suffix())) {
                continue;
            }
            final Past.Seen before = state.upstream().get(table.id());
            if (before != null
                    && before.lastChange().equals(lastChanges.get(table.id()))
                    && Objects.equals(newFrontier, state.frontier())) {
                seen.put(table.id(), before);
                continue;
            }
            final UpstreamLog.Changes now =
                    read(table, entry, before, newFrontier).orElse(null);
            if (now == null) {
                readable = false;
                continue;
            }
            seen.put(table.id(), new Past.Seen(now.lastChange(), now.counts().getLast()));
            compareAll |= state.frontier() != null && (before == null || !isAppend(table, before, now));
        }
        changed |= compareAll;
        return new Verdict(seen, compareAll);
    }

    /** Null where the load has to read the logs itself, or there are none. */
    Past.@Nullable Chain result() {
        return !readable
                ? new Past.Chain(false, Map.of())
                : lastChanges.isEmpty() ? null : new Past.Chain(changed, pending);
    }

    private static boolean isAppend(final Inputs.Table table, final Past.Seen before, final UpstreamLog.Changes now) {
        if (now.deleted() > 0 || now.reloaded() || now.pruned()) {
            return false;
        }
        return now.written() == 0 || (!table.joined() && now.counts().getFirst() - before.ahead() == now.written());
    }

    private static boolean feeds(final Inputs.Table table, final String branch) {
        return branch.isEmpty()
                || table.suffix().isEmpty()
                || branch.equals(table.suffix())
                || branch.startsWith(table.suffix() + "/");
    }

    /** Rows are counted in the table, where no query filters them, unless the watermark column is the query's own. */
    private Optional<UpstreamLog.Changes> read(
            final Inputs.Table table,
            final RangeLedger.Entry entry,
            final Past.@Nullable Seen before,
            final @Nullable String newFrontier) {
        final Column watermark = entry.state().watermark();
        final String branch = entry.suffix();
        final Columns own = columns.computeIfAbsent(
                table.name(),
                name -> name.equals(source.name())
                        ? source.columns()
                        : new Catalog(context, Lineage.NONE).describe(name).columns());
        final String inner = branch.startsWith(table.suffix() + "/")
                ? branch.substring(table.suffix().length() + 1)
                : branch;
        final String ofBranch = Branches.areIn(own) && !branch.isEmpty()
                ? "UPPER(COALESCE(SOURCE_SUFFIX, '')) IN (UPPER(%s), '')".formatted(context.literal(inner))
                : "TRUE";
        final boolean inTable = own.named(watermark.name())
                .filter(column -> column.kind() == watermark.kind())
                .isPresent();
        final String rows = inTable
                ? table.name() + " WHERE " + ofBranch
                : source.name() + " WHERE "
                        + (Branches.areIn(source.columns()) ? Branches.is(context.syntax(), branch) : "TRUE");
        final List<String> counts = Stream.of(entry.state().frontier(), newFrontier)
                .map(from -> from == null
                        ? "0"
                        : "(SELECT COUNT(*) FROM %s AND (%s OR %s IS NULL))"
                                .formatted(
                                        rows,
                                        WarehouseRanges.sql(context.dialect(), watermark)
                                                .within(new Window.Range(from, null)),
                                        watermark))
                .toList();
        final UpstreamLog log = new UpstreamLog(context, table);
        return UpstreamLog.ifReadable(
                context, () -> log.since(log.time(before == null ? "" : before.lastChange()), ofBranch, counts));
    }
}
