package io.incremental.nifi.patterns.incremental;

import io.incremental.nifi.bookkeeping.Bookkeeping;
import io.incremental.nifi.bookkeeping.TableSql;
import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.late.Branches;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.sql.Relation;
import java.util.Comparator;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * Rewrites SOURCE_SUFFIX in a table or one of its bookkeeping tables.
 *
 * @param moves the new label for each earlier one, changed or not
 */
record LabelMoves(Warehouse warehouse, Relation source, Relation table, Map<String, String> moves) {
    static Set<String> labelsIn(final Warehouse warehouse, final Description found) {
        return Branches.areIn(found.columns())
                ? Branches.of(warehouse, found.name().toString()).collect(Collectors.toCollection(TreeSet::new))
                : Set.of();
    }

    void move(final Description found) {
        if (moves.entrySet().stream().allMatch(move -> move.getKey().equals(move.getValue()))) {
            return;
        }
        final Map<String, String> changes = new TreeMap<>();
        labelsIn(warehouse, found).forEach(label -> changes.put(label, moved(label)));
        changes.entrySet().removeIf(change -> change.getKey().equals(change.getValue()));
        if (changes.isEmpty()) {
            return;
        }
        // The log writes an empty label where the rows have NULL, and its lock row has NULL.
        final boolean isLog = found.name().equals(Bookkeeping.LOADS.of(warehouse, table));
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
            changes.forEach((from, to) -> warehouse.inform(
                    "The rows of %s that had the label '%s' now have '%s'.".formatted(table, from, to)));
        }
    }

    String moved(final String label) {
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
                && new TableSql(warehouse, source).anyRow("Compare Branches", Branches.is(warehouse.syntax(), nested));
        return shortened ? nested : target;
    }
}
