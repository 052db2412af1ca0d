package io.incremental.nifi.patterns.incremental;

import io.incremental.nifi.bookkeeping.Bookkeeping;
import io.incremental.nifi.bookkeeping.BranchTable;
import io.incremental.nifi.bookkeeping.BranchTable.Entry;
import io.incremental.nifi.bookkeeping.LoadLog;
import io.incremental.nifi.bookkeeping.RunViews;
import io.incremental.nifi.bookkeeping.SequenceTable;
import io.incremental.nifi.bookkeeping.TableSql;
import io.incremental.nifi.catalog.Catalog;
import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.catalog.Tables;
import io.incremental.nifi.late.Branches;
import io.incremental.nifi.load.LoadTables;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.run.Phase;
import io.incremental.nifi.run.Ticket;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Identifier;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.sql.Syntax;
import io.incremental.nifi.sql.SystemColumn;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * Updates SOURCE_SUFFIX in the loaded rows when the labels of branches change, so that each source keeps its rows and
 * its watermark. It takes one transaction, under the table's lock.
 */
final class Relabelling {
    private final Warehouse warehouse;
    private final Lineage lineage;
    private final IncrementalLoadSpec spec;
    private final Description source;
    private final Relation table;
    private final BranchTable branches;
    private final LoadLog log;
    private final Catalog catalog;

    Relabelling(
            final Warehouse warehouse,
            final Lineage lineage,
            final IncrementalLoadSpec spec,
            final WindowTables tables) {
        this.warehouse = warehouse;
        this.lineage = lineage;
        this.spec = spec;
        this.source = tables.source();
        this.table = tables.table().name();
        this.branches = new BranchTable(warehouse, tables.branches());
        this.log = new LoadLog(warehouse, table);
        this.catalog = new Catalog(warehouse, lineage);
    }

    /** Says whether the table or its bookkeeping tables may have changed. */
    boolean carryOut(final Relation view, final Lineage.Feed feed) {
        final Map<Entry, Boolean> wanted = wanted(view, feed);
        if (warehouse.run().phase() != Phase.RUN || branches.holds(List.copyOf(wanted.keySet()))) {
            return false;
        }
        return warehouse.executor().onWritten(() -> carryOut(wanted), this::announce);
    }

    private boolean announce() {
        if (branches.exists()) {
            warehouse
                    .journal()
                    .inform("The branches of %s have changed. A real run first carries their rows over."
                            .formatted(table));
        }
        return false;
    }

    private boolean carryOut(final Map<Entry, Boolean> wanted) {
        final List<Description> found = labelledTables();
        final Description held = found.getFirst();
        held.requireNot(Description.State.VIEW, "Persistent Table");
        branches.open();
        final Supplier<List<Entry>> work = () -> relabel(found, wanted);
        if (held.exists()) {
            if (!found.getLast().exists()) {
                log.create();
            }
            found.forEach(this::makeRoomForLabels);
        }
        branches.stamp(held.exists() ? log.locked(work) : warehouse.inTransaction(work));
        return held.exists();
    }

    private Map<Entry, Boolean> wanted(final Relation view, final Lineage.Feed feed) {
        final Map<Entry, Boolean> wanted = new LinkedHashMap<>();
        final boolean labelled = Branches.areIn(source.columns());
        feed.labels().stream()
                .filter(label -> label.suffix().isEmpty() ? !labelled && branches.exists() : labelled)
                .forEach(label -> wanted.put(
                        new Entry(label.suffix(), stored(label.path()), stored(List.of(view))), label.selected()));
        return wanted;
    }

    private static String stored(final List<Relation> path) {
        return path.stream()
                .map(name -> new Relation(name.identity()).toString())
                .collect(Collectors.joining(", "));
    }

    /** The table, its versions, its batches, its deletes and its log. */
    private List<Description> labelledTables() {
        final Syntax syntax = warehouse.syntax();
        return catalog.describe(List.of(
                table,
                Bookkeeping.VERSIONS.of(syntax, table),
                Bookkeeping.BATCHES.of(syntax, table),
                Bookkeeping.DELETES.of(syntax, table),
                log.name()));
    }

    /** Adds SOURCE_SUFFIX to a table that had one source so far. The tombstones have it only as part of a key. */
    private void makeRoomForLabels(final Description found) {
        if (found.exists()
                && !Branches.areIn(found.columns())
                && Branches.areIn(source.columns())
                && !found.name().equals(Bookkeeping.DELETES.of(warehouse.syntax(), table))) {
            warehouse.define(
                    found.name(),
                    () -> new Tables(warehouse)
                            .addColumn(found.name(), SystemColumn.SOURCE_SUFFIX.column(warehouse.syntax())));
        }
    }

    private List<Entry> relabel(final List<Description> before, final Map<Entry, Boolean> wanted) {
        final List<Description> found = before.getFirst().exists() ? labelledTables() : before;
        final Description held = found.getFirst();
        final Succession.Outcome outcome = new Succession(
                        warehouse, branches, held, labelsIn(held), overlap(held), () -> isKeyed(found))
                .decide(branches.read(), wanted);
        if (held.exists()) {
            new RunViews(warehouse, catalog).requireUnchanged(lineage.views());
            final Ticket ticket = warehouse.run().ticket();
            if (ticket != null) {
                SequenceTable.of(warehouse, ticket).requireOpen("");
            }
            LoadTables.describe(warehouse, catalog, source.name(), table)
                    .departures(warehouse)
                    .relabelling(
                            label -> moved(label, outcome.moves()),
                            () -> found.forEach(each -> move(each, outcome.moves())));
        }
        branches.write(outcome.entries());
        return outcome.entries();
    }

    private Optional<Overlap> overlap(final Description held) {
        return Optional.ofNullable(spec.watermark()).flatMap(settings -> {
            final Column watermark = source.columns().require(settings.column(), "Watermark Column", source.name());
            return held.columns()
                    .find(Objects.requireNonNullElse(settings.persistentColumn(), Identifier.exact(watermark.name())))
                    .map(own -> new Overlap(warehouse, held, source, watermark, own));
        });
    }

    /** Only a load with a key keeps versions or updates a row. */
    private boolean isKeyed(final List<Description> found) {
        return found.get(1).exists()
                || new Tables(warehouse).anyRow("Look For Updates", log.name().toString(), "ROWS_UPDATED > 0");
    }

    private Set<String> labelsIn(final Description found) {
        return Branches.areIn(found.columns())
                ? Branches.of(warehouse, found.name().toString()).collect(Collectors.toCollection(TreeSet::new))
                : Set.of();
    }

    private void move(final Description found, final Map<String, String> moves) {
        if (moves.entrySet().stream().allMatch(move -> move.getKey().equals(move.getValue()))) {
            return;
        }
        final Map<String, String> changes = new TreeMap<>();
        labelsIn(found).forEach(label -> changes.put(label, moved(label, moves)));
        changes.entrySet().removeIf(change -> change.getKey().equals(change.getValue()));
        if (changes.isEmpty()) {
            return;
        }
        // The log writes an empty label where the rows have NULL, and its lock row has NULL.
        final boolean isLog = found.name().equals(log.name());
        final String label = isLog ? "SOURCE_SUFFIX" : "COALESCE(SOURCE_SUFFIX, '')";
        final String cases = changes.entrySet().stream()
                .map(change -> "WHEN %s THEN %s"
                        .formatted(
                                warehouse.literal(change.getKey()),
                                warehouse.literal(change.getValue().isEmpty() && !isLog ? null : change.getValue())))
                .collect(Collectors.joining(" "));
        final String old = changes.keySet().stream().map(warehouse::literal).collect(Collectors.joining(", "));
        new TableSql(warehouse, found.name())
                .update(
                        "Carry Branches Over",
                        "SOURCE_SUFFIX = CASE %s %s END".formatted(label, cases),
                        "%s IN (%s)".formatted(label, old));
        if (found.name().equals(table)) {
            changes.forEach((from, to) -> warehouse
                    .journal()
                    .inform("The rows of %s that had the label '%s' now have '%s'.".formatted(table, from, to)));
        }
    }

    private String moved(final String label, final Map<String, String> moves) {
        return moves.keySet().stream()
                .filter(suffix -> Succession.covers(suffix, label))
                .max(Comparator.comparingInt(String::length))
                .map(suffix -> {
                    final String target = moves.getOrDefault(suffix, suffix);
                    if (target.equals(suffix)) {
                        return label;
                    }
                    return label.equals(suffix)
                            ? ownBranch(suffix, target)
                            : Lineage.Label.nest(target, label.substring(suffix.length() + 1));
                })
                .orElse(label);
    }

    /** The label A may be short for A/A, the branch A of the source A. */
    private String ownBranch(final String suffix, final String target) {
        final String nested = Lineage.Label.nest(target, suffix);
        final boolean shortened = !suffix.isEmpty()
                && !target.isEmpty()
                && new TableSql(warehouse, source.name())
                        .anyRow("Compare Branches", Branches.is(warehouse.syntax(), nested));
        return shortened ? nested : target;
    }
}
