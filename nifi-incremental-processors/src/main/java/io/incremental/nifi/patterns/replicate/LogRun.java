package io.incremental.nifi.patterns.replicate;

import io.incremental.nifi.bookkeeping.LogPositions;
import io.incremental.nifi.bookkeeping.TableSql;
import io.incremental.nifi.catalog.Catalog;
import io.incremental.nifi.changelog.ChangeLog;
import io.incremental.nifi.changelog.Changes;
import io.incremental.nifi.changelog.Unreadable;
import io.incremental.nifi.compare.KnownChanges;
import io.incremental.nifi.dialect.Fault;
import io.incremental.nifi.error.ErrorCode;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.error.Plural;
import io.incremental.nifi.late.ReloadParameters;
import io.incremental.nifi.plan.Busy;
import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.plan.Stage;
import io.incremental.nifi.plan.StageFailure;
import io.incremental.nifi.run.Json;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.run.RowCounts;
import io.incremental.nifi.sql.Digest;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * One run that reads the log. It fixes an end, reads up to there, and gives each copy the last change of each key. A
 * copy that the log cannot bring that far is compared instead, after the end was fixed. It may then hold later changes
 * too, but the next run reads those again, so no gap opens between the two.
 */
final class LogRun {
    private static final int TABLES_PER_QUERY = 200;

    private final Replication replication;
    private final RunContext context;
    private final ChangeLog log;
    private final String name;
    private final LogPositions positions;
    /** The position of each copy that the log can bring up to date. It leaves when it is at the end, or is compared. */
    private final Map<ReplicatedTable, String> starts = new ConcurrentHashMap<>();

    private String end = "";

    LogRun(final Replication replication, final ChangeLog log, final String name) {
        this.replication = replication;
        this.context = replication.context();
        this.log = log;
        this.name = name;
        this.positions = LogMethod.positions(context, replication);
    }

    static void warnOfFormerLogs(
            final RunContext context, final Collection<LogPositions.Entry> entries, final String name) {
        entries.stream()
                .map(LogPositions.Entry::log)
                .filter(former -> !former.equals(name))
                .distinct()
                .forEach(former ->
                        context.warn(("These copies were fed from the log under the name %s. If the source has a"
                                        + " slot and a publication of that name which no other flow"
                                        + " reads, drop them: the slot fills its disk.")
                                .formatted(former)));
    }

    void carryOut() {
        final Map<String, LogPositions.Entry> stored = prepare();
        end = log.end();
        findStarts(stored);
        try (Changes changes = new Changes()) {
            read(changes);
            final Map<Boolean, List<ReplicatedTable>> byWork = replication.tables().stream()
                    .collect(Collectors.partitioningBy(table -> needsComparing(table, changes)
                            || changes.of(table.name()).isPresent()));
            moveIdle(byWork.getOrDefault(false, List.of()));
            final List<ReplicatedTable> changed = byWork.getOrDefault(true, List.of());
            // A table that the log has followed so far has no change that it would withhold.
            final Set<String> fresh = changed.stream()
                    .filter(table -> !starts.containsKey(table) && shape(table).isPresent())
                    .map(ReplicatedTable::name)
                    .collect(Collectors.toSet());
            final Set<String> unsettled = fresh.isEmpty() ? Set.of() : log.unsettled(fresh);
            replication.forEach(changed, (own, table) -> {
                if (needsComparing(table, changes) || !apply(own, table, changes)) {
                    changes.reasonToCompare(table.name())
                            .ifPresent(reason -> own.inform(
                                    "%s is compared with its source, because %s.".formatted(table.target(), reason)));
                    compare(own, table, !unsettled.contains(table.name()));
                }
            });
        }
        // A table that met a passing fault keeps its place. One that failed for good is compared, and holds up no log.
        log.confirm(starts.values().stream().min(log.order()).orElse(end));
    }

    /** Positions are forgotten before a slot is made, so that none is ever taken for a place in the new one. */
    private Map<String, LogPositions.Entry> prepare() {
        final boolean exists =
                new Catalog(context, Lineage.NONE).lookUp(positions.name()).exists();
        final Map<String, LogPositions.Entry> stored = new HashMap<>(exists ? positions.read() : Map.of());
        final Set<String> copies = replication.tables().stream()
                .map(table -> table.target().name())
                .collect(Collectors.toSet());
        warnOfFormerLogs(
                context,
                stored.values().stream()
                        .filter(entry -> copies.contains(entry.table()))
                        .toList(),
                name);
        stored.values().removeIf(entry -> !entry.log().equals(name));
        if (stored.isEmpty()) {
            log.requireLogin();
        }
        if (!exists) {
            positions.create();
        }
        if (!log.isKept() && !stored.isEmpty()) {
            context.warn(("The source has lost the slot %s, or the log that it held. It"
                            + " gets a new one, and every table is compared.")
                    .formatted(name));
            positions.forget(List.copyOf(stored.keySet()));
            stored.clear();
        }
        log.keep();
        return stored;
    }

    private void findStarts(final Map<String, LogPositions.Entry> stored) {
        final List<ReplicatedTable> placed = new ArrayList<>();
        int lost = 0;
        for (final ReplicatedTable table : replication.tables()) {
            final LogPositions.Entry entry = stored.get(table.target().name());
            if (entry == null
                    || isComparing(entry.position())
                    || new ReloadParameters(context, table.target()).fullReload()) {
                continue;
            }
            if (!log.reaches(entry.position())) {
                lost++;
            } else if (shape(table).filter(entry.shape()::equals).isPresent()) {
                placed.add(table);
                starts.put(table, entry.position());
            }
        }
        if (lost > 0) {
            context.warn(("The source's log no longer reaches back to the position of"
                            + " %d tables, so they are compared. Have the"
                            + " source keep its log for longer, and give no two processors the same Log Name.")
                    .formatted(lost));
        }
        for (int first = 0; first < placed.size(); first += TABLES_PER_QUERY) {
            dropEmptied(placed.subList(first, Math.min(placed.size(), first + TABLES_PER_QUERY)), stored);
        }
    }

    /** A copy that someone has emptied or dropped is loaded afresh. */
    private void dropEmptied(final List<ReplicatedTable> tables, final Map<String, LogPositions.Entry> stored) {
        final String query = IntStream.range(0, tables.size())
                .mapToObj(index -> "SELECT %d WHERE %s"
                        .formatted(index, TableSql.isEmpty(tables.get(index).target())))
                .collect(Collectors.joining("\nUNION ALL "));
        try {
            context.executor().read(new Stage("Look For Emptied Copies", query)).stream()
                    .map(row -> tables.get((int) row.number(0)))
                    .filter(table -> Objects.requireNonNull(
                                    stored.get(table.target().name()))
                            .hasRows())
                    .forEach(starts::remove);
        } catch (final StageFailure e) {
            if (e.mayPass()) {
                throw e;
            }
            if (tables.size() == 1) {
                starts.remove(tables.getFirst());
            } else {
                dropEmptied(tables.subList(0, tables.size() / 2), stored);
                dropEmptied(tables.subList(tables.size() / 2, tables.size()), stored);
            }
        }
    }

    private void read(final Changes changes) {
        final Optional<String> from = starts.values().stream().min(log.order());
        if (from.isEmpty()) {
            return;
        }
        try {
            log.read(
                    from.get(),
                    starts.entrySet().stream()
                            .collect(Collectors.toMap(start -> start.getKey().name(), Map.Entry::getValue)),
                    changes);
        } catch (final Unreadable | StageFailure e) {
            if (e instanceof StageFailure refused && refused.fault() != Fault.TIMEOUT) {
                throw e;
            }
            context.warn("The source's log could not be read from %s, so every table is compared: %s"
                    .formatted(from.get(), e.getMessage()));
            starts.clear();
            return;
        }
        final String age = changes.oldest()
                .map(time -> ", of which the oldest was made %d seconds ago"
                        .formatted(Math.max(
                                0, Duration.between(time, Instant.now()).toSeconds())))
                .orElse("");
        context.inform(Plural.format(
                changes.count(),
                "Read %d {change|changes} from the log%s. %s",
                changes.count(),
                age,
                log.lag(from.get())));
    }

    private boolean needsComparing(final ReplicatedTable table, final Changes changes) {
        return !starts.containsKey(table)
                || changes.reasonToCompare(table.name()).isPresent();
    }

    private void moveIdle(final List<ReplicatedTable> tables) {
        tables.stream()
                .filter(table -> !end.equals(starts.get(table)))
                .collect(Collectors.groupingBy(
                        table -> starts.getOrDefault(table, ""),
                        Collectors.mapping(table -> table.target().name(), Collectors.toList())))
                .forEach((from, names) -> positions.moveUnchanged(names, from, end));
        tables.forEach(starts::remove);
        tables.forEach(replication::succeed);
    }

    /** False if the table has to be compared after all. That also tells what is wrong with it, if anything is. */
    private boolean apply(final RunContext own, final ReplicatedTable table, final Changes changes) {
        final Runnable storePosition = () -> {
            if (!LogMethod.positions(own, replication).move(table.target(), starts.getOrDefault(table, ""), end)) {
                throw new Busy("a new look at %s, which another run has loaded".formatted(table.target()));
            }
        };
        try {
            final Optional<RowCounts> counts = replication.withSource(own, table, (source, origin, repair) -> {
                final LoggedRows rows = new LoggedRows(
                        source,
                        origin,
                        changes.of(table.name()).orElseThrow(),
                        column -> log.decoder(table.name(), column));
                return repair.apply(new KnownChanges(rows::sendRows, rows::sendGoneKeys, storePosition));
            });
            counts.ifPresent(rows -> {
                starts.remove(table);
                replication.count(table, rows);
            });
            return counts.isPresent();
        } catch (final LoggedRows.Unsuited e) {
            own.inform("%s is compared with its source, because %s.".formatted(table.target(), e.getMessage()));
        } catch (final Failure | StageFailure e) {
            final boolean passing = e instanceof StageFailure refused
                    ? refused.fault() == Fault.TRANSIENT
                    : ((Failure) e).code() == ErrorCode.TRANSIENT;
            if (passing) {
                throw e;
            }
            own.inform("%s is compared with its source, because its changes could not be loaded: %s"
                    .formatted(table.target(), e.getMessage()));
        }
        return false;
    }

    /** While it is compared, a copy has no position, so that no other run applies older changes to it. */
    private void compare(final RunContext own, final ReplicatedTable table, final boolean settled) {
        final LogPositions mine = LogMethod.positions(own, replication);
        final String claim = "comparing " + UUID.randomUUID();
        final Optional<String> shape = shape(table);
        mine.replace(new LogPositions.Entry(table.target().name(), name, claim, shape.orElse(""), false));
        starts.remove(table);
        replication.makeEqual(own, table);
        if (!settled) {
            own.inform("A transaction in the source has been writing %s for a while, so the next run compares it again."
                    .formatted(table.name()));
        } else if (shape.isPresent()) {
            mine.move(table.target(), claim, end);
        }
    }

    private Optional<String> shape(final ReplicatedTable table) {
        return log.shape(table.name())
                .map(shape -> Digest.of(
                        shape, table.name(), Json.write(replication.spec().keeping())));
    }

    private static boolean isComparing(final String position) {
        return position.isEmpty() || position.startsWith("comparing ");
    }
}
