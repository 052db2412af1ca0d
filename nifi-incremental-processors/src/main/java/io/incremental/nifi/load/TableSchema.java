package io.incremental.nifi.load;

import io.incremental.nifi.bookkeeping.TableSql;
import io.incremental.nifi.catalog.Catalog;
import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.catalog.TableDdl;
import io.incremental.nifi.catalog.Tables;
import io.incremental.nifi.error.ErrorCode;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Identifier;
import io.incremental.nifi.sql.Kind;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.sql.SystemColumn;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

/** Fits a table to its source under Schema Drift: which columns are added or widened, and the DDL for that. */
public final class TableSchema {
    private final Warehouse warehouse;
    private final Description table;
    private final Relation source;
    private final Columns incoming;
    private final Columns system;
    private final Loader loader;
    private final List<Column> loaded = new ArrayList<>();
    private final List<Column> added = new ArrayList<>();
    private final List<Column> widened = new ArrayList<>();
    private final List<Column> rounded = new ArrayList<>();

    /** Fails here, before anything is written, if the policy or the types forbid the load. */
    TableSchema(
            final Warehouse warehouse,
            final Description table,
            final Relation source,
            final Columns incoming,
            final Columns system,
            final DriftPolicy policy,
            final Loader loader) {
        this.warehouse = warehouse;
        this.loader = loader;
        this.table = table;
        this.source = source;
        this.incoming = incoming;
        this.system = system;
        if (!table.exists()) {
            loaded.addAll(incoming.list());
            return;
        }
        system.list().forEach(this::fitOwn);
        incoming.list().forEach(column -> fit(column, policy));
        for (final Column column :
                table.columns().without(incoming).without(system).list()) {
            refuseIf(policy == DriftPolicy.FAIL, "%s no longer has the column %s".formatted(source, column));
            warehouse.inform("%s has no column %s. %s keeps it, and new rows leave it empty."
                    .formatted(source, column, table.name()));
        }
    }

    /** The columns that get the source's values, with the table's types. */
    Columns loaded() {
        return incoming.with(loaded);
    }

    /** Some of the source's columns, with the table's types. It fails if Schema Drift has left one out. */
    Columns asLoaded(final Columns columns) {
        final List<Identifier> names = columns.list().stream()
                .map(column -> Identifier.exact(column.name()))
                .toList();
        return loaded().require(names, "A key, version or watermark", table.name());
    }

    /** As text, 10 comes before 9, so newer rows would count as older. */
    void requireSameOrder(final Columns ordering) {
        requireUnrounded(ordering);
        for (final Column held : loaded().filter(ordering::has).list()) {
            final Column own = incoming.named(held.name()).orElseThrow();
            if (held.kind() == Kind.TEXT && (own.kind().isNumeric() || own.kind() == Kind.TIMESTAMP_TZ)) {
                throw Failure.columnMismatch(
                        "The version or watermark %s is %s in %s and text in %s, where it would sort differently."
                                .formatted(held, own.type(), source, table.name()),
                        "Give the table's column the source's type.");
            }
        }
    }

    /** Rounded keys would merge rows, and rounded versions would tie. Schema Drift cannot allow that. */
    void requireUnrounded(final Columns identifying) {
        for (final Column held : rounded) {
            if (identifying.has(held)) {
                throw Failure.columnMismatch(
                        "The key, version or watermark %s is %s in %s, which may round the values of %s."
                                .formatted(held, held.type(), table.name(), source),
                        loader.roundingRemedy());
            }
        }
    }

    /** The columns that the table gained after it was made, and that its older rows therefore lack. */
    Columns late() {
        return table.exists()
                ? loaded().filter(late(table.columns().plus(incoming.with(added)))::has)
                : incoming.with(List.of());
    }

    /** The same among all columns of a table. */
    static Columns late(final Columns all) {
        return all.with(all.list().stream()
                .dropWhile(column -> !column.name().equalsIgnoreCase(SystemColumn.LOAD_SEQUENCE.name()))
                .skip(1)
                .toList());
    }

    /** The select list that reads the source's rows as the table will hold them. */
    String projection(final UnaryOperator<Column> inSource) {
        return loaded().join(", ", column -> {
            final Column own = inSource.apply(incoming.named(column.name()).orElseThrow());
            if (own.type().equalsIgnoreCase(column.type())) {
                return as(own, column);
            }
            // The insert checks a text's length, where a cast would cut it short.
            if (own.kind() == Kind.TEXT && column.kind() == Kind.TEXT) {
                final String text = warehouse.expressions().asHeldText(column, own.toString());
                return text.equals(own.toString()) ? as(own, column) : text + " AS " + column;
            }
            return column.kind() == Kind.TEXT
                    ? warehouse.expressions().asText(own, own.toString()) + " AS " + column
                    : "CAST(%s AS %s) AS %s".formatted(own, column.type(), column);
        });
    }

    void create(final UnaryOperator<Column> inSource) {
        final String copied = incoming.join(", ", column -> as(inSource.apply(column), column));
        TableDdl.of(warehouse.dialect())
                .createTarget(
                        warehouse,
                        table.name(),
                        incoming.plus(system),
                        system.isEmpty() ? copied : copied + ", " + system.asNulls(),
                        source.toString());
    }

    /** Gives a table that may hold rows the column IS_DELETED. */
    public static void addFlag(final Warehouse warehouse, final Relation table) {
        final Column flag = SystemColumn.IS_DELETED.column(warehouse.syntax());
        new Tables(warehouse).addColumn(table, flag);
        new TableSql(warehouse, table).update("Mark Rows As Not Deleted", flag + " = FALSE", flag + " IS NULL");
    }

    void alter() {
        if (!widened.isEmpty()) {
            requireTypesAsPlanned();
        }
        for (final Column column : added) {
            if (system.has(column) && column.equals(SystemColumn.IS_DELETED.column(warehouse.syntax()))) {
                addFlag(warehouse, table.name());
            } else {
                new Tables(warehouse).addColumn(table.name(), column);
            }
            warehouse.informOfSchemaChange(
                    table.name(), "Added the column %s %s to %s.".formatted(column, column.type(), table.name()));
        }
        for (final Column column : widened) {
            final String before =
                    table.columns().named(column.name()).orElseThrow().type();
            new Tables(warehouse).widen(table.name(), column);
            warehouse.informOfSchemaChange(
                    table.name(),
                    "Widened the column %s of %s from %s to %s."
                            .formatted(column, table.name(), before, column.type()));
        }
    }

    private static String as(final Column own, final Column column) {
        return own.name().equals(column.name()) ? own.toString() : own + " AS " + column;
    }

    /** The load's own columns are added whatever the policy, and those that copy a version grow with it. */
    private void fitOwn(final Column column) {
        final Column held = table.columns().named(column.name()).orElse(null);
        if (held == null) {
            added.add(column);
        } else if (!column.name().equalsIgnoreCase(SystemColumn.LOAD_SEQUENCE.name())) {
            new Widening(warehouse.dialect())
                    .toHold(held, column)
                    .filter(type -> !type.equals(held.type()))
                    .ifPresent(type -> widened.add(new Column(held.name(), type, column.kind())));
        }
    }

    private void fit(final Column column, final DriftPolicy policy) {
        final Column held = table.columns().named(column.name()).orElse(null);
        if (held == null) {
            final boolean ours = column.name().equalsIgnoreCase(SystemColumn.SOURCE_SUFFIX.name());
            refuseIf(policy == DriftPolicy.FAIL && !ours, "%s has the new column %s".formatted(source, column));
            if (policy == DriftPolicy.IGNORE && !ours) {
                warehouse.inform("Ignored the new column %s of %s.".formatted(column, source));
            } else {
                added.add(column);
                loaded.add(column);
            }
            return;
        }
        final String type =
                new Widening(warehouse.dialect()).toHold(held, column).orElse(null);
        final String change = "The column %s is %s in %s and %s in %s"
                .formatted(column, column.type(), source, held.type(), table.name());
        if (held.type().equals(type)) {
            loaded.add(held);
        } else if (policy == DriftPolicy.IGNORE) {
            warehouse.inform(change + ". Its values are converted to the table's type.");
            loaded.add(held);
            if (Widening.mayRound(held, column)) {
                rounded.add(held);
            }
        } else if (type == null) {
            throw Failure.columnMismatch(change + ", which cannot be widened to hold it.", loader.typeRemedy());
        } else {
            refuseIf(policy == DriftPolicy.FAIL, change);
            final Column wider = new Column(held.name(), type, warehouse.types().kindOf(type));
            widened.add(wider);
            loaded.add(wider);
        }
    }

    /** The plan was made before the lock was taken, and another load may have widened the column further since. */
    private void requireTypesAsPlanned() {
        final Columns now =
                new Catalog(warehouse, Lineage.NONE).describe(table.name()).columns();
        for (final Column column : widened) {
            final Column held = now.named(column.name()).orElse(column);
            if (!table.columns().list().contains(held) && !held.type().equalsIgnoreCase(column.type())) {
                throw new Failure(
                        ErrorCode.TRANSIENT,
                        "Another load has just changed the column %s of %s.".formatted(column, table.name()),
                        "Send the flow file again.");
            }
        }
    }

    private void refuseIf(final boolean refused, final String change) {
        if (refused) {
            throw Failure.columnMismatch(
                    change + ", and Schema Drift is Fail.",
                    "Change %s to match, or choose another Schema Drift.".formatted(table.name()));
        }
    }
}
