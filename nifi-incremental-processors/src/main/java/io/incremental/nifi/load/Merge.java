package io.incremental.nifi.load;

import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.sql.Syntax;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Keeps the newest version of each key.
 *
 * @param replaced the condition that the held row t gives way to any version; empty if none does
 */
public record Merge(
        Warehouse warehouse,
        Relation table,
        Batch batch,
        Columns key,
        Versions versions,
        Deletes deletes,
        String replaced) {
    /** Those that merge/classify selects beside the batch's and the table's. */
    private static final int OWN_COLUMNS = 3;

    /** A literal, a whole name, or one of the held row's columns. */
    private static final Pattern QUOTED = Pattern.compile("'[^']*'|(?:\\bt\\.)?(?:\"[^\"]*\")+");

    /**
     * What becomes of a deleted key.
     *
     * @param flag the table's column that flags a deleted row, if it has one
     * @param soft whether a delete sets the flag instead of removing the row
     * @param ordered whether versions decide between the batch and the table, where a delete wins a tie; if not, the
     *     batch wins
     * @param tombstones the deletes that the table's own rows do not show
     * @param retained the columns that keep their last values when the row is flagged
     */
    public record Deletes(
            Optional<Column> flag,
            boolean soft,
            boolean ordered,
            Optional<Remembered> tombstones,
            Optional<Columns> retained) {}

    /**
     * Remembered deletes, which the conditions call d.
     *
     * @param rows SQL that can follow JOIN, with at most one row for a key
     * @param lapsed the condition, never NULL, under which d gives way to a row that is read again; empty if never
     * @param gaps whether each is a gap after a version that the table holds, and not a key that it has lost
     */
    public record Remembered(String rows, String lapsed, boolean gaps) {}

    /** On a flagged row, this column holds the version of the retained values, so that a late update can be ranked. */
    public static Column lastLive(final Syntax syntax, final Column version) {
        return version.renamed(syntax.fold("LAST_LIVE_") + version.name());
    }

    /** The columns that the merge writes. */
    public Columns columns() {
        return deletes.flag().map(carried()::plus).orElse(carried());
    }

    ChangeMask mask() {
        return ChangeMask.of(warehouse, carried().without(key));
    }

    /** The query that gives each row of the batch its action. */
    public String classify() {
        return classifyAgainst(table.toString());
    }

    /** @param heldRows what can follow FROM to give the table's rows, or at least those with the batch's keys */
    String classifyAgainst(final String heldRows) {
        return classify(true, columns(), mask().expression(warehouse.dialect(), "b", "t"), heldRows);
    }

    /**
     * The same for each key's newest row alone, with the table's values for that key under the names of {@link #held}.
     * It has no named subquery, which PostgreSQL would compute whole for a reader who asks for one key.
     */
    public String classifyNewest(final Columns tableColumns) {
        return classify(
                false,
                tableColumns,
                tableColumns.join(", ", column -> column.of("t") + " AS " + held(tableColumns, column)),
                table.toString());
    }

    public static String held(final Columns tableColumns, final Column column) {
        return "INCR_HELD_" + tableColumns.list().indexOf(column);
    }

    private String first(final Ranking ranking, final String rank) {
        return "(\n%s\n)"
                .formatted(warehouse.render(
                        "merge/first",
                        Map.of("batch", batch.select(), "columns", batch.columns(), "ranking", ranking, "rank", rank)));
    }

    private Ranking ranking() {
        return Ranking.newest(
                key,
                versions,
                batch.columns()
                        .with(batch.watermark().stream().toList())
                        .plus(batch.columns())
                        .without(key));
    }

    private String classify(
            final boolean everyRow, final Columns tableColumns, final String more, final String heldRows) {
        final Columns values = carried().without(key);
        // The branch is no part of a row's content, but a row from before there were branches gets one.
        final String differs = versions.differ(
                        batch.suffix().map(values::without).orElse(values), "b", "t")
                + batch.suffix()
                        .map(suffix -> " OR (%s IS NULL AND %s IS NOT NULL)".formatted(suffix.of("t"), suffix.of("b")))
                        .orElse("");
        final Map<String, Object> model =
                new HashMap<>(Map.of("everyRow", everyRow, "tableColumns", tableColumns, "more", more));
        model.put("ranked", everyRow ? "INCR_RANKED" : first(ranking(), "INCR_RANK"));
        model.put("rankedLive", everyRow ? "INCR_RANKED" : first(ranking().liveFirst(), "INCR_LIVE_RANK"));
        model.put("table", heldRows);
        model.put("batch", batch);
        model.put("ranking", ranking());
        model.put("columns", carried());
        model.put("address", warehouse.expressions().rowAddress(columns()).orElse("TRUE"));
        model.put("matches", warehouse.expressions().keyMatches(key));
        model.put("flag", deletes.flag().map(Column::toString).orElse(""));
        model.put("flagged", flagged());
        model.put("soft", deletes.soft());
        model.put("tombstones", deletes.tombstones().map(Remembered::rows).orElse(""));
        model.put("stillDeleted", stillDeleted());
        model.put("returns", returns());
        model.put(
                "unknownKeyDeleted",
                deletes.soft()
                        ? Action.INSERT_FLAGGED
                        : deletes.tombstones().isPresent() ? Action.REMEMBER : Action.SKIP);
        model.put("loses", loses());
        model.put("reloaded", replaced.contains(Reload.RELOADED));
        model.put("differs", differs);
        final List<String> inner =
                new ArrayList<>(deletes.retained().map(this::retaining).orElse(List.of()));
        // A table that is too wide for both rows in one select list is joined once more.
        final boolean handedOn = !inner.isEmpty()
                && inner.size() + tableColumns.list().size() + OWN_COLUMNS
                        <= warehouse.expressions().mostSelected();
        if (handedOn) {
            final Map<String, String> names = new HashMap<>();
            for (final Column column : tableColumns.list()) {
                final String name = held(tableColumns, column);
                inner.add(column.of("t") + " AS " + name);
                names.put(warehouse.syntax().canonical(column.of("t")), "b." + name);
            }
            for (final String outer : List.of("more", "flagged", "returns", "loses", "differs")) {
                model.compute(outer, (any, sql) -> renamed(String.valueOf(sql), names));
            }
        }
        model.put("handedOn", handedOn);
        model.put("retaining", inner);
        return warehouse.render("merge/classify", model);
    }

    private String renamed(final String sql, final Map<String, String> names) {
        return QUOTED.matcher(sql)
                .replaceAll(found -> Matcher.quoteReplacement(
                        names.getOrDefault(warehouse.syntax().canonical(found.group()), found.group())));
    }

    private Columns carried() {
        return deletes.retained().isEmpty()
                ? batch.columns()
                : batch.columns()
                        .plus(key.with(versions.columns().list().stream()
                                .map(this::lastLive)
                                .toList()));
    }

    private Column lastLive(final Column version) {
        return lastLive(warehouse.syntax(), version);
    }

    private String flagged() {
        return deletes.flag()
                .map(flag -> "COALESCE(%s, FALSE)".formatted(flag.of("t")))
                .orElse("FALSE");
    }

    private String stillDeleted() {
        return deletes.tombstones()
                .filter(remembered -> !remembered.gaps())
                .map(remembered -> "d.INCR_DELETED_TS IS NOT NULL AND NOT " + versions.older("d", "b")
                        + (remembered.lapsed().isEmpty() ? "" : " AND NOT " + remembered.lapsed()))
                .orElse("");
    }

    /** When a row that a key list flagged or closed is back, though its version is no newer. */
    private String returns() {
        final Remembered remembered = deletes.tombstones().orElse(null);
        if (remembered == null
                || remembered.lapsed().isEmpty()
                || deletes.flag().isEmpty()) {
            return "";
        }
        final String read = "b.INCR_DELETED = 0 AND " + remembered.lapsed();
        if (remembered.gaps()) {
            return read;
        }
        return "%s AND %s AND NOT %s%s"
                .formatted(
                        read,
                        flagged(),
                        versions.older("d", "t"),
                        deletes.retained().isPresent() ? " AND NOT " + versions.older("b", "t") : "");
    }

    private String loses() {
        return unlessReplaced(isOlder());
    }

    private String unlessReplaced(final String older) {
        return replaced.isEmpty() ? older : "(%s AND NOT COALESCE(%s, FALSE))".formatted(older, replaced);
    }

    private String isOlder() {
        final String older = deletes.ordered() ? versions.older("b", "t") : "FALSE";
        return deletes.ordered() && deletes.flag().isPresent()
                ? "(%s OR (%s AND b.INCR_DELETED = 0 AND NOT %s))".formatted(older, flagged(), versions.older("t", "b"))
                : older;
    }

    /**
     * The select list of a key's winning row when values are retained. The newest change gives the version, and the
     * newest change that is not a delete, l in the query, gives the values.
     */
    private List<String> retaining(final Columns retained) {
        final String heldWins = "b.INCR_RANK = 1 AND t.INCR_ROW IS NOT NULL AND " + loses()
                + (returns().isEmpty() ? "" : " AND NOT (%s)".formatted(returns()));
        final String deleted = "CASE WHEN %s THEN CASE WHEN %s THEN 1 ELSE 0 END ELSE b.INCR_DELETED END"
                .formatted(heldWins, flagged());
        final Function<Column, String> heldLive = version -> "CASE WHEN %s THEN %s ELSE %s END"
                .formatted(flagged(), lastLive(version).of("t"), version.of("t"));
        final String fresh = "l.INCR_LIVE_RANK = 1 AND NOT "
                + unlessReplaced(deletes.ordered() ? versions.older(version -> version.of("l"), heldLive) : "FALSE");
        final List<String> list = new ArrayList<>();
        for (final Column column : batch.columns().list()) {
            final String value = retained.has(column)
                    ? "CASE WHEN %s THEN %s ELSE %s END".formatted(fresh, column.of("l"), column.of("t"))
                    : "CASE WHEN %s THEN %s ELSE %s END".formatted(heldWins, column.of("t"), column.of("b"));
            list.add((key.has(column) ? column.of("b") : value) + " AS " + column);
        }
        for (final Column version : versions.columns().list()) {
            list.add("CASE WHEN %s = 0 THEN NULL WHEN %s THEN %s ELSE %s END AS %s"
                    .formatted(deleted, fresh, version.of("l"), heldLive.apply(version), lastLive(version)));
        }
        list.add("CASE WHEN b.INCR_DELETED IS NOT NULL THEN %s END AS INCR_DELETED".formatted(deleted));
        return list;
    }
}
