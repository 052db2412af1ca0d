package io.incremental.nifi.load;

import io.incremental.nifi.bookkeeping.Bookkeeping;
import io.incremental.nifi.bookkeeping.Layout;
import io.incremental.nifi.bookkeeping.TableSql;
import io.incremental.nifi.catalog.Catalog;
import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.catalog.Indexes;
import io.incremental.nifi.dialect.KeyMatch;
import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.plan.SemiJoin;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Folding;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.sql.SystemColumn;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * Completes changes that carry only some columns, before they are compared with the table. A column keeps the value of
 * the newest change that had it. With versions, a bookkeeping table remembers which columns each change had, so that a
 * change that arrives late still sets the columns that no newer one has.
 */
public final class PartialRows {
    /** Stands for all the columns that the table began with. Rows from before a later one was added do not have it. */
    private static final String ALL = "*";

    private final RunContext context;
    private final LoadPlan plan;
    private final Relation stage;
    private final Columns supplied;
    private final Columns original;
    private final Columns late;
    private final Columns key;
    private final Columns versions;
    private final Relation memory;
    private final boolean history;
    private final Optional<ChangeSet> copy;

    PartialRows(final RunContext context, final LoadPlan plan, final Supply supply) {
        this.context = context;
        this.plan = plan;
        this.stage = plan.request().source();
        this.supplied = supply.columns();
        this.original = original(plan.tables(), supplied);
        this.late = (plan.request().rules().history() ? carried(plan.tables()) : data(plan.tables()))
                .plus(plan.batch().columns())
                .without(original);
        this.key = plan.key();
        this.versions = plan.versions().filter(supplied::has).without(key);
        this.memory = Bookkeeping.FIELDS.of(context, plan.request().table());
        this.history = plan.request().rules().history() && !versions.isEmpty();
        final Relation table = plan.request().table();
        // A reload and a respelling change the table between the copy and its use.
        final boolean copies = !context.dialect().transactionalDdl()
                && plan.merge().isPresent()
                && !plan.createsTable()
                && plan.reload().isEmpty()
                && key.list().stream().map(supply::folding).allMatch(Folding.EXACT::equals);
        this.copy = copies
                ? Optional.of(ChangeSet.ofQuery(context, table, "HELD_ROWS", copying(table.toString())))
                : Optional.empty();
    }

    /** The first of the two fields that end a partial row. The second is the row's number, from 1. */
    public static String given(final Columns present, final Columns original) {
        final boolean whole = original.without(present).isEmpty();
        return (whole ? ALL : "")
                + (whole ? present.without(original) : present)
                        .list().stream().map(PartialRows::label).sorted().collect(Collectors.joining());
    }

    /** The columns that the table began with, or begins with now. */
    public static Columns original(final LoadTables tables, final Columns supplied) {
        final Columns first = supplied.with(tables.table().columns().list().stream()
                .takeWhile(column -> !column.name().equalsIgnoreCase(SystemColumn.LOAD_SEQUENCE.name()))
                .toList());
        return tables.table().exists() ? data(tables).filter(first::has) : supplied;
    }

    /** The columns that a table's history has from earlier changes, and that each new version must carry on. */
    public static Columns carried(final LoadTables tables) {
        final Columns held = tables.table().columns();
        return held.filter(tables.versions().columns()::has).without(Dating.column(held.syntax()));
    }

    /** The columns that changes may have given the table. */
    public static Columns data(final LoadTables tables) {
        return tables.table()
                .columns()
                .filter(column -> !column.name()
                        .matches("(?i)LOAD_SEQUENCE|IS_DELETED|IS_CURRENT|(?:START|END|VERSION)_TIME|LAST_LIVE_.*"));
    }

    /** The columns of the scratch table. */
    Columns staged() {
        return supplied.plus(new Layout(context.syntax())
                .text("INCR_GIVEN")
                .number("INCR_LINE")
                .columns());
    }

    /** The table's rows for the keys that change. Four look-ups need them, and without an index each is a scan. */
    Optional<ChangeSet> copy() {
        return copy;
    }

    void define() {
        if (!versions.isEmpty()) {
            final Description held = new Catalog(context, Lineage.NONE).describe(memory);
            BookkeepingTable.fit(context, held, held.exists() ? key.plus(versions) : remembered());
        }
    }

    /** Replaces the scratch table's rows by whole ones. Call it under the table's lock. */
    void complete() {
        plan.operations().ifPresent(codes -> codes.requireKnown(context, stage.toString(), stage.toString()));
        copy.ifPresent(held -> {
            final String batch = "(\n%s\n)".formatted(plan.batch().select());
            final String around = KeyBounds.around(context, held.table(), key, batch + " AS batch");
            final String query = copying(SemiJoin.select(context, around, batch, key) + " AS held");
            context.executor().write(held.stage("Copy Held Rows", "changes/fill", Map.of("query", query)));
        });
        final TableSql rows = new TableSql(context, stage);
        final Columns columns = supplied.filter(plan.tableColumns()::has)
                .plus(key.with(
                        plan.operations().map(Operations::column).stream().toList()));
        final Map<String, Object> model = new HashMap<>();
        model.put("columns", columns);
        model.put("key", key);
        model.put("given", columns.list().stream().map(this::isGiven).toList());
        model.put("history", history);
        model.put(
                "whole",
                context.literal(ALL
                        + late.list().stream().map(PartialRows::label).sorted().collect(Collectors.joining())));
        model.put("versions", ordering().oldestFirst());
        model.put("order", versions.isEmpty() ? "INCR_LINE" : ordering().oldestFirst() + ", INCR_DELETED, INCR_LINE");
        model.put("changes", changes(columns));
        context.executor().write(rows.inserting("Complete Rows", columns, context.render("partial/fill", model)));
        if (!versions.isEmpty()) {
            remember();
        }
        rows.delete("Remove Partial Rows", "INCR_LINE IS NOT NULL");
    }

    /** It names the columns, because another load may add one after the copy's table was made. */
    private String copying(final String rows) {
        return "SELECT %s FROM %s".formatted(plan.tableColumns(), rows);
    }

    /** The new changes, and those that the table has had for their keys, whose INCR_LINE is 0. */
    private String changes(final Columns columns) {
        final String incoming =
                "SELECT %s, INCR_GIVEN, %s AS INCR_DELETED, INCR_LINE FROM %s".formatted(columns, isDelete(), stage);
        final String held = held(columns);
        if (versions.isEmpty()) {
            return "%s\nUNION ALL\nSELECT %s, INCR_GIVEN, INCR_DELETED, 0 FROM %s AS h"
                    .formatted(incoming, columns, held);
        }
        final String known = SemiJoin.select(context, memory.toString(), stage.toString(), key);
        final String own =
                "%s\nUNION ALL\nSELECT %s, COALESCE(m.INCR_GIVEN, h.INCR_GIVEN), h.INCR_DELETED, 0 FROM %s AS h"
                                .formatted(incoming, columns.of("h"), held)
                        + " LEFT JOIN %s AS m ON %s".formatted(known, same(key.plus(versions), "h", "m"));
        if (history) {
            return own;
        }
        // A row has the values of its older changes in all the columns that no newer one has set.
        return "%s\nUNION ALL\nSELECT %s, m.INCR_GIVEN, m.INCR_DELETED, 0 FROM %s AS h JOIN %s AS m ON %s AND %s"
                .formatted(
                        own,
                        columns.join(", ", column -> column.of(versions.has(column) ? "m" : "h")),
                        held,
                        known,
                        same(key, "h", "m"),
                        ordering().older("m", "h"));
    }

    /** The table's rows, or with a history its versions, for the keys that change. */
    private String held(final Columns columns) {
        final Relation from =
                history ? plan.tables().versions().name() : plan.request().table();
        final String deleted = history
                ? "INCR_IS_DELETED"
                : SystemColumn.IS_DELETED
                        .in(plan.tableColumns().without(plan.batch().columns()))
                        .map(Column::toString)
                        .orElse("FALSE");
        final String current = plan.request().rules().history() ? "IS_CURRENT" : "TRUE";
        final String values = columns.join(
                ", ",
                column -> plan.batch().columns().has(column)
                        ? column.toString()
                        : "CAST(%s AS %s) AS %s"
                                .formatted(
                                        column.type().equalsIgnoreCase("BOOLEAN") ? deleted : "NULL",
                                        column.type(),
                                        column));
        // Unless a change is remembered for it, a row has a later column if it has a value there.
        final String given = late.list().stream()
                .sorted(Comparator.comparing(PartialRows::label))
                .map(column -> " || CASE WHEN %s IS NULL THEN '' ELSE %s END"
                        .formatted(column, context.literal(label(column))))
                .collect(Collectors.joining("", context.literal(ALL), ""));
        return "(SELECT %s, %s AS INCR_GIVEN, CASE WHEN %s THEN 1 ELSE 0 END AS INCR_DELETED FROM %s AS whole WHERE %s)"
                .formatted(
                        values,
                        given,
                        deleted,
                        copy.map(rows -> rows.scratch().toString())
                                .orElseGet(() -> SemiJoin.select(context, from.toString(), stage.toString(), key)),
                        history ? "INCR_STEP = 0" : current);
    }

    private void remember() {
        final Columns change = key.plus(versions);
        final TableSql sql = new TableSql(context, memory);
        final String known = SemiJoin.select(context, memory.toString(), stage.toString(), key);
        final String incoming = "SELECT %s, INCR_GIVEN, %s AS INCR_DELETED FROM %s WHERE INCR_LINE IS NOT NULL"
                .formatted(change, isDelete(), stage);
        final String all = "%s\nUNION ALL\nSELECT %s, h.INCR_GIVEN, h.INCR_DELETED FROM %s AS h"
                        .formatted(incoming, change.of("h"), held(change))
                + " LEFT JOIN %s AS m ON %s WHERE m.INCR_GIVEN IS NULL".formatted(known, same(change, "h", "m"));
        context.executor()
                .write(sql.inserting(
                        "Remember Fields",
                        remembered(),
                        "SELECT * FROM (%s) AS listed EXCEPT SELECT %s FROM %s AS m"
                                .formatted(all, remembered(), known)));
        if (!history) {
            final String outdated =
                    "(SELECT DISTINCT %s, m.INCR_GIVEN FROM %s AS m JOIN %s AS n ON %s AND %s AND %s) AS o"
                            .formatted(
                                    change.of("m"),
                                    known,
                                    known,
                                    same(key, "m", "n"),
                                    ordering().older("m", "n"),
                                    "(n.INCR_DELETED = 1 OR (n.INCR_GIVEN = m.INCR_GIVEN AND m.INCR_DELETED = 0)%s)"
                                            .formatted(late.isEmpty() ? " OR n.INCR_GIVEN = '*'" : ""));
            for (final KeyMatch match : context.expressions().keyMatches(key)) {
                context.write(
                        "Forget Outdated Fields",
                        "partial/forget",
                        Map.of(
                                "memory",
                                memory,
                                "outdated",
                                outdated,
                                "match",
                                match,
                                "version",
                                KeyMatch.nullSafe(versions)));
            }
        }
        Indexes.of(context, memory).maintain(List.of(new Indexes.Need(key, true)), 0);
    }

    private Columns remembered() {
        return key.plus(versions)
                .plus(new Layout(context.syntax())
                        .text("INCR_GIVEN")
                        .number("INCR_DELETED")
                        .columns());
    }

    private String isGiven(final Column column) {
        final boolean always = versions.has(column)
                || plan.operations()
                        .filter(codes -> codes.column().name().equals(column.name()))
                        .isPresent();
        return always
                ? "TRUE"
                : "%sPOSITION(%s IN INCR_GIVEN) > 0"
                        .formatted(
                                original.has(column) ? "INCR_GIVEN LIKE '*%' OR " : "", context.literal(label(column)));
    }

    private String isDelete() {
        return plan.operations().map(Operations::isDelete).orElse("0");
    }

    private String same(final Columns columns, final String left, final String right) {
        return context.expressions().hashedMatch(columns).on(left, right);
    }

    private Versions ordering() {
        return new Versions(context.expressions(), versions);
    }

    /** No label is part of another. */
    private static String label(final Column column) {
        return "<" + URLEncoder.encode(column.name().toLowerCase(Locale.ROOT), StandardCharsets.UTF_8) + ">";
    }
}
