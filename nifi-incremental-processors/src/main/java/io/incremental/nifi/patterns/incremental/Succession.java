package io.incremental.nifi.patterns.incremental;

import io.incremental.nifi.bookkeeping.BranchTable;
import io.incremental.nifi.bookkeeping.BranchTable.Entry;
import io.incremental.nifi.catalog.Catalog;
import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.sql.ObjectName;
import io.incremental.nifi.sql.Relation;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Decides which source each loaded branch belongs to from now on, and under which label. A name cannot tell a renamed
 * source from another one that took its place, so their rows decide.
 */
final class Succession {
    private final Warehouse warehouse;
    private final BranchTable branches;
    private final Description table;
    private final Set<String> loaded;
    private final Optional<Overlap> overlap;
    private final BooleanSupplier keyed;
    private final List<Entry> unlisted = new ArrayList<>();
    private final List<Entry> entries = new ArrayList<>();
    private final Map<String, String> moves = new TreeMap<>();

    /**
     * @param entries what the branch table holds from now on
     * @param moves the new label for each earlier one, changed or not
     */
    record Outcome(List<Entry> entries, Map<String, String> moves) {}

    /**
     * @param loaded the labels that the table's rows have
     * @param overlap empty where there are no watermarks
     * @param keyed whether the table is known to have a key, so that loading rows again doubles none
     */
    Succession(
            final Warehouse warehouse,
            final BranchTable branches,
            final Description table,
            final Set<String> loaded,
            final Optional<Overlap> overlap,
            final BooleanSupplier keyed) {
        this.warehouse = warehouse;
        this.branches = branches;
        this.table = table;
        this.loaded = loaded;
        this.overlap = overlap;
        this.keyed = keyed;
    }

    /** Each of the wanted entries says whether the run reads its source. */
    Outcome decide(final List<Entry> known, final Map<Entry, Boolean> wanted) {
        unlisted.addAll(known);
        final List<Entry> newcomers = new ArrayList<>();
        for (final Entry entry : wanted.keySet()) {
            known.stream()
                    .filter(earlier -> earlier.source().equals(entry.source()))
                    .findFirst()
                    .ifPresentOrElse(earlier -> carry(earlier, entry, known), () -> newcomers.add(entry));
        }
        unlisted.removeIf(entry -> !hasRows(entry.suffix()));
        // Rows from before the branch table belong to the source that has their label now.
        for (final Entry entry : List.copyOf(newcomers)) {
            if (hasRows(entry.suffix()) && known.stream().noneMatch(other -> covers(other.suffix(), entry.suffix()))) {
                newcomers.remove(entry);
                carry(entry, entry, known);
            }
        }
        final String view = wanted.keySet().iterator().next().view();
        loaded.stream()
                .filter(label -> Stream.concat(known.stream().map(Entry::suffix), moves.keySet().stream())
                        .noneMatch(owned -> covers(owned, label)))
                .forEach(label -> unlisted.add(new Entry(label, "", known.isEmpty() ? view : "")));
        final List<Entry> leaving = unlisted.stream()
                .filter(entry -> entry.view().equals(view)
                        || (!entry.source().isEmpty() && sourceOf(entry).isEmpty()))
                .toList();
        inherit(leaving, newcomers, wanted, known);
        final Set<String> taken = wanted.keySet().stream().map(Entry::suffix).collect(Collectors.toSet());
        for (final Entry entry : unlisted) {
            final boolean displaced = leaving.contains(entry) && taken.contains(entry.suffix());
            final Entry kept = displaced ? entry.labelled(freeLabel(entry, taken)) : entry;
            moves.putIfAbsent(entry.suffix(), kept.suffix());
            if (!kept.source().isEmpty() || known.contains(entry) || displaced) {
                entries.add(kept);
            }
        }
        return new Outcome(entries, moves);
    }

    private void inherit(
            final List<Entry> leaving,
            final List<Entry> newcomers,
            final Map<Entry, Boolean> wanted,
            final List<Entry> known) {
        // One whose rows this run cannot see is decided by the first run that selects it.
        final List<Entry> visible = newcomers.stream()
                .filter(entry -> leaving.isEmpty() || wanted.getOrDefault(entry, false))
                .toList();
        for (final Entry entry : visible) {
            leaving.stream()
                    .filter(unlisted::contains)
                    .filter(earlier -> !earlier.source().isEmpty() || !known.contains(earlier))
                    .filter(earlier -> continues(earlier, entry))
                    .findFirst()
                    .ifPresent(earlier -> carry(earlier, entry, known));
        }
        for (final Entry entry : visible) {
            if (!entries.contains(entry)) {
                leaving.stream()
                        .filter(earlier ->
                                unlisted.contains(earlier) && !earlier.source().isEmpty())
                        .forEach(earlier -> requireApart(earlier, entry));
                entries.add(entry);
            }
        }
    }

    private boolean continues(final Entry earlier, final Entry entry) {
        final boolean sameLabel = earlier.suffix().equals(entry.suffix());
        if (overlap.isEmpty() || (sameLabel && !overlap.get().reaches(earlier.suffix(), entry.suffix()))) {
            return sameLabel;
        }
        // While the earlier source exists, equal rows in another may be rows of their own.
        return (sameLabel || sourceOf(earlier).isEmpty()) && overlap.get().continues(earlier.suffix(), entry.suffix());
    }

    private void requireApart(final Entry earlier, final Entry entry) {
        final boolean doubtful = overlap.map(rows -> sourceOf(earlier)
                        .map(source -> rows.sharesRows(earlier.suffix(), entry.suffix())
                                || rows.copies(source, entry.suffix()))
                        .orElseGet(() -> rows.sharesWatermarks(earlier.suffix(), entry.suffix())))
                .orElse(false);
        if (doubtful && !keyed.getAsBoolean()) {
            throw Failure.invalidSetting(
                    "%s has rows from %s, which is no longer a source, and the new source %s may hold the same ones."
                            .formatted(table.name(), earlier.source(), entry.source()),
                    "If it is the same source under a new name, carry its branch over: %s; If it is another one: %s;"
                            .formatted(
                                    branches.reassignment(earlier, entry.source()),
                                    branches.reassignment(earlier, "")));
        }
    }

    private void carry(final Entry earlier, final Entry entry, final List<Entry> known) {
        final boolean shared = known.stream()
                .anyMatch(other -> !other.equals(earlier) && other.suffix().equals(earlier.suffix()));
        if (shared && !earlier.suffix().equals(entry.suffix()) && hasRows(earlier.suffix())) {
            throw Failure.invalidSetting(
                    "The label of %s changed from %s to %s, and its rows in %s share the old one with another view's."
                            .formatted(entry.source(), earlier.suffix(), entry.suffix(), table.name()),
                    "Change it back, or update SOURCE_SUFFIX yourself, in those rows and in the source's row of %s."
                            .formatted(branches.name()));
        }
        unlisted.remove(earlier);
        entries.add(entry);
        if (hasRows(earlier.suffix()) || !hasRows(entry.suffix())) {
            moves.put(earlier.suffix(), entry.suffix());
        }
    }

    private String freeLabel(final Entry entry, final Set<String> taken) {
        final String name = entry.source().isEmpty()
                ? entry.suffix()
                : path(entry).getLast().name().toUpperCase(Locale.ROOT);
        final String label = Stream.concat(
                        Stream.of(name), Stream.iterate(2, n -> n + 1).map(n -> name + "_" + n))
                .filter(candidate -> !taken.contains(candidate) && !hasRows(candidate))
                .findFirst()
                .orElseThrow();
        taken.add(label);
        return label;
    }

    /** The source, if it is still there. */
    private Optional<Description> sourceOf(final Entry entry) {
        return Optional.of(entry)
                .filter(named -> !named.source().isEmpty())
                .map(named -> new Catalog(warehouse, Lineage.NONE)
                        .describe(path(named).getLast()))
                .filter(Description::exists);
    }

    private List<Relation> path(final Entry entry) {
        return ObjectName.parseList(entry.source()).stream()
                .map(warehouse::resolve)
                .toList();
    }

    private boolean hasRows(final String suffix) {
        return loaded.stream().anyMatch(label -> covers(suffix, label));
    }

    /** A source that has branches of its own gives labels such as A/X. */
    static boolean covers(final String suffix, final String label) {
        return label.equals(suffix) || label.startsWith(suffix + "/");
    }
}
