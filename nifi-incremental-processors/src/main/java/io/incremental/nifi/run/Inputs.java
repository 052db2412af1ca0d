package io.incremental.nifi.run;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import io.incremental.nifi.sql.Digest;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.sql.Syntax;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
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

    /** Bounds the size of a stamp. */
    private static final int MAX_ALIASES = 100;

    /**
     * One of the bundle's tables.
     *
     * @param suffix the branch that its rows belong to; empty if no view has labelled them
     * @param queried whether its rows pass through SQL of the user's
     * @param joined whether that SQL reads another object first, so that a new row here may change old rows
     * @param rolling whether that SQL uses the clock, a parameter or the like, so that rows may leave it unchanged
     * @param aliases for each plain alias in that SQL, the column that it stands for
     */
    public record Table(
            Relation name,
            Relation log,
            String suffix,
            boolean queried,
            boolean joined,
            boolean rolling,

            @JsonInclude(JsonInclude.Include.NON_EMPTY) @JsonSetter(nulls = Nulls.AS_EMPTY)
            Map<String, String> aliases) {

        public Table {
            aliases = new TreeMap<>(aliases);
        }

        /** The column's own name, and then those that the queries give it. */
        public List<String> namesOf(final Syntax syntax, final String column) {
            final List<String> names = new ArrayList<>(List.of(column));
            for (int index = 0; index < names.size(); index++) {
                final String name = names.get(index);
                aliases.forEach((alias, of) -> {
                    if (syntax.sameName(of, name) && !names.contains(alias)) {
                        names.add(alias);
                    }
                });
            }
            return names;
        }
        /** Tells it from a view's other tables, and is fit to be stored. */
        public String id() {
            return Digest.of(String.join(".", name.identity()), suffix);
        }
    }

    public static Inputs of(final Relation table, final Relation log) {
        return new Inputs(
                List.of(new Table(table, log, "", false, false, false, Map.of())), List.of(), List.of(), null);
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
                table.rolling,
                table.aliases));
    }

    public Inputs queried(final boolean joined, final boolean rolling, final Map<String, String> aliases) {
        return with(table -> {
            final Map<String, String> all = new TreeMap<>(table.aliases);
            aliases.entrySet().stream().limit(MAX_ALIASES).forEach(pair -> all.put(pair.getKey(), pair.getValue()));
            return new Table(
                    table.name, table.log, table.suffix, true, table.joined || joined, table.rolling || rolling, all);
        });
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
