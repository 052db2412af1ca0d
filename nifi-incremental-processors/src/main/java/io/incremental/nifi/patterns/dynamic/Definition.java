package io.incremental.nifi.patterns.dynamic;

import io.incremental.nifi.error.Failure;
import io.incremental.nifi.load.DeleteRules;
import io.incremental.nifi.load.HistoryQuery;
import io.incremental.nifi.load.LoadRules;
import io.incremental.nifi.load.Operations;
import io.incremental.nifi.load.Ranking;
import io.incremental.nifi.load.SurrogateKey;
import io.incremental.nifi.load.Versions;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Identifier;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.sql.SystemColumn;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The SELECT that declares a dynamic table. It uses window functions and subqueries in FROM only, which Snowflake can
 * refresh incrementally.
 */
final class Definition {
    private final Warehouse warehouse;
    private final Input input;
    private final DynamicTableSpec.Mode mode;
    private final LoadRules rules;
    private final DeleteRules deletes;
    private final Columns data;
    private final Columns key;
    private final Versions versions;
    private final Columns content;
    private final Columns tracked;
    private final Optional<Operations> operations;
    private final Optional<SurrogateKey> surrogate;

    /** @param typed whether to ask the warehouse which types the transforms give */
    Definition(
            final Warehouse warehouse,
            final DynamicTableSpec.Mode mode,
            final LoadRules rules,
            final Input input,
            final boolean typed) {
        this.warehouse = warehouse;
        this.input = input;
        this.rules = rules;
        final Relation owner = input.owner();
        this.mode = mode;
        deletes = rules.deletes();
        data = keyed() ? input.columns(typed) : new Columns(warehouse.syntax(), List.of());
        key = keyed() ? data.require(rules.key(), "Business Key", owner) : data;
        versions = new Versions(
                warehouse.expressions(),
                data.require(rules.versions(), "Version Columns", owner).without(key));
        operations = Optional.ofNullable(deletes.operation())
                .map(name -> new Operations(data.require(name, "Operation Column", owner), deletes, data.syntax()));
        content = data.without(key).without(versions.columns()).without(operationColumn());
        tracked = rules.tracked().isEmpty()
                ? content.without(SystemColumn.LOAD_SEQUENCE.column(data.syntax()))
                        .without(SystemColumn.SOURCE_SUFFIX.column(data.syntax()))
                : data.require(rules.tracked(), "Tracked Columns", owner);
        if (keyed()) {
            requireUsable();
        }
        surrogate = Optional.ofNullable(rules.surrogateKey()).map(name -> surrogateKey(name, rules.key()));
    }

    Input input() {
        return input;
    }

    boolean keyed() {
        return mode != DynamicTableSpec.Mode.QUERY;
    }

    Columns key() {
        return key;
    }

    /** The columns by which a deleted and an inserted row count as one update. None in Query mode. */
    Columns identity() {
        return mode == DynamicTableSpec.Mode.HISTORY ? key.plus(SystemColumn.START_TIME.column(data.syntax())) : key;
    }

    /** The table's columns. A transform may give one another type. */
    Columns columns() {
        return surrogate.map(added -> ownColumns().plus(added.column())).orElseGet(this::ownColumns);
    }

    Columns withoutSurrogateKey(final Columns columns) {
        return surrogate.map(added -> columns.without(added.column())).orElse(columns);
    }

    Declaration declaration() {
        return Declaration.of(mode, rules, input);
    }

    private Columns ownColumns() {
        return keyed() ? data.without(added()).plus(added()) : input.kept();
    }

    String select() {
        return keyed() ? select(input.from()) : withSurrogateKey(input.select());
    }

    /** The rows of those keys whose changes are in the FROM item. */
    String select(final String from) {
        final boolean history = mode == DynamicTableSpec.Mode.HISTORY;
        final Columns retained = deletes.retain() ? content : data.with(List.of());
        final String newest = warehouse.render(
                "dynamic/newest",
                Map.of(
                        "input", input.select(from),
                        "columns", data.without(history ? data.with(List.of()) : retained),
                        "retained", history ? List.of() : retained.list(),
                        "isDelete", operations.map(Operations::isDelete).orElse(""),
                        "ranking",
                                Ranking.newest(
                                        history ? key.plus(versions.columns()) : key, versions, data.without(key))));
        final String rows = history
                ? new HistoryQuery(data, key, versions, tracked, retained, deletes.soft())
                        .over(warehouse, "(\n" + newest + "\n)", false)
                : newest;
        final Column flag = SystemColumn.IS_DELETED.column(data.syntax());
        return withSurrogateKey(warehouse.render(
                "dynamic/rows",
                Map.of(
                        "rows", rows,
                        "columns", deletes.soft() ? ownColumns().without(flag) : ownColumns(),
                        "flag", deletes.soft() ? flag.toString() : "")));
    }

    void requireKnownOperations(final String from) {
        operations.ifPresent(codes -> codes.requireKnown(
                warehouse,
                "(\n%s\n) AS changes".formatted(input.select(from)),
                input.owner().toString()));
    }

    String withSurrogateKey(final String select) {
        return surrogate
                .map(added -> "SELECT keyed.*, %s AS %s\nFROM (\n%s\n) AS keyed"
                        .formatted(added.value(Column::toString, keyed() && deletes.soft()), added.column(), select))
                .orElse(select);
    }

    private SurrogateKey surrogateKey(final Identifier name, final List<Identifier> keyNames) {
        final Column column = SurrogateKey.column(warehouse.syntax(), name);
        if (keyNames.isEmpty()) {
            throw Failure.invalidSetting(
                    "Surrogate Key identifies a key, and this table has none.",
                    "Set Business Key, or clear Surrogate Key.");
        }
        if (ownColumns().has(column)) {
            throw Failure.columnMismatch(
                    "Surrogate Key names %s, which the table has already.".formatted(column), "Choose a new name.");
        }
        return SurrogateKey.of(
                warehouse,
                column,
                keyed() ? key : input.columns(true).require(keyNames, "Business Key", input.owner()),
                mode == DynamicTableSpec.Mode.HISTORY ? versions.columns() : data.with(List.of()));
    }

    private Columns operationColumn() {
        return data.with(operations.map(Operations::column).stream().toList());
    }

    private Columns added() {
        final Columns history =
                mode == DynamicTableSpec.Mode.HISTORY ? HistoryQuery.columns(versions.columns()) : data.with(List.of());
        return deletes.soft() ? history.plus(SystemColumn.IS_DELETED.column(data.syntax())) : history;
    }

    private void requireUsable() {
        if (key.isEmpty() || versions.columns().isEmpty()) {
            throw Failure.invalidSetting(
                    "History and Current need a key, and apart from it the time or number of each change.",
                    "Set Business Key and Version Columns to different columns.");
        }
        final Columns clashing = added().filter(data::has).without(operationColumn());
        if (!clashing.isEmpty()) {
            throw Failure.columnMismatch(
                    "The input has the column %s, which this table computes itself.".formatted(clashing),
                    "Leave it out with Columns, or rename it in Query.");
        }
    }
}
