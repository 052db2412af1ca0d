package io.incremental.nifi.run;

import io.incremental.nifi.sql.Digest;
import io.incremental.nifi.sql.Relation;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a view reads, also through other views. It is kept in the view's stamp, so that other jobs know it too.
 *
 * @param tables those that this bundle loads
 * @param selecting the views that select branches by suffix, which may include this one
 * @param hidden the suffixes of the branches that this view itself leaves out at present
 * @param whole for rows that came through an incremental window, the source that the window is a part of
 */
public record Inputs(
        List<Table> tables,
        List<Relation> selecting,
        List<String> hidden,
        @Nullable Relation whole) {
    public static final Inputs NONE = new Inputs(List.of(), List.of(), List.of(), null);

    /**
     * One of the bundle's tables.
     *
     * @param suffix the branch that its rows belong to; empty if no view has labelled them
     * @param queried whether its rows pass through SQL of the user's
     * @param joined whether that SQL reads another object first, so that a new row here may change old rows
     * @param rolling whether that SQL uses the clock or a parameter, so that rows may leave it unchanged
     */
    public record Table(Relation name, Relation log, String suffix, boolean queried, boolean joined, boolean rolling) {
        /** Tells it from a view's other tables, and is fit to be stored. */
        public String id() {
            return Digest.of(String.join(".", name.identity()), suffix);
        }
    }

    public static Inputs of(final Relation table, final Relation log) {
        return new Inputs(List.of(new Table(table, log, "", false, false, false)), List.of(), List.of(), null);
    }

    /** For a view over all of these. */
    public static Inputs union(final List<Inputs> all) {
        final List<Relation> wholes = all.stream()
                .flatMap(inputs -> Stream.ofNullable(inputs.whole))
                .distinct()
                .toList();
        final Map<String, Table> tables = new LinkedHashMap<>();
        all.forEach(inputs -> inputs.tables.forEach(
                table -> tables.merge(table.id(), table, (first, next) -> next.joined ? next : first)));
        return new Inputs(
                List.copyOf(tables.values()),
                all.stream()
                        .flatMap(inputs -> inputs.selecting.stream())
                        .distinct()
                        .toList(),
                List.of(),
                wholes.size() == 1 ? wholes.getFirst() : null);
    }

    public Inputs labelled(final String label) {
        return with(table -> new Table(
                table.name,
                table.log,
                Lineage.Label.nest(label, table.suffix),
                table.queried,
                table.joined,
                table.rolling));
    }

    public Inputs queried(final boolean joined, final boolean rolling) {
        return with(table ->
                new Table(table.name, table.log, table.suffix, true, table.joined || joined, table.rolling || rolling));
    }

    public Inputs selectedBy(final Relation view, final List<String> leftOut) {
        return new Inputs(
                tables,
                Stream.concat(selecting.stream(), Stream.of(view)).distinct().toList(),
                leftOut,
                whole);
    }

    public Inputs throughWindow(final Relation source) {
        return new Inputs(tables, selecting, List.of(), whole == null ? source : whole);
    }

    private Inputs with(final UnaryOperator<Table> change) {
        return new Inputs(tables.stream().map(change).toList(), selecting, hidden, whole);
    }
}
