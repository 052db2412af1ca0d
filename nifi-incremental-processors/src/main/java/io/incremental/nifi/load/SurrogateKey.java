package io.incremental.nifi.load;

import io.incremental.nifi.bookkeeping.TableSql;
import io.incremental.nifi.catalog.Tables;
import io.incremental.nifi.checksum.Checksums;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Family;
import io.incremental.nifi.sql.Identifier;
import io.incremental.nifi.sql.Kind;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.sql.Syntax;
import io.incremental.nifi.sql.SystemColumn;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * A column that identifies a key, or in a history a version of it. Its value is a hash of the row's own values, so it
 * is the same after a reload and on every warehouse. Users store these values, so the formula is permanent.
 *
 * @param start a history's START_TIME; none in any other table
 * @param ties the columns that tell apart the rows of a history that start at the same time
 */
public record SurrogateKey(Warehouse warehouse, Column column, Columns key, Optional<Column> start, Columns ties) {
    /** 128 bits. Half as many would give two keys one value in a large table. */
    private static final int DIGITS = 32;

    private static final int SAMPLE_ROWS = 100;

    public static Column column(final Syntax syntax, final Identifier name) {
        return new Column(name.fold(syntax), "VARCHAR", Kind.TEXT);
    }

    /** Takes a history's version columns, and none for any other table. */
    public static SurrogateKey of(
            final Warehouse warehouse, final Column column, final Columns key, final Columns versions) {
        final Optional<Column> start =
                versions.list().stream().findFirst().map(first -> SystemColumn.START_TIME.like(key.syntax(), first));
        final SurrogateKey surrogate = new SurrogateKey(
                warehouse,
                column,
                key,
                start,
                versions.with(versions.list().stream().skip(1).toList()));
        // A key of a type that cannot be hashed fails here, before anything is written.
        surrogate.value(Column::toString, false);
        return surrogate;
    }

    /**
     * The value for a row, as SQL. Of a key's rows that start at one time, all but the last also end then. The last
     * one is identified by its start alone, so that a change to an untracked column leaves its value as it is.
     *
     * @param flagged whether the row has IS_DELETED
     */
    public String value(final Function<Column, String> row, final boolean flagged) {
        if (start.isEmpty()) {
            return hash(texts(key, row));
        }
        final List<String> version = texts(key.plus(start.get()), row);
        final List<String> tied = new ArrayList<>(version);
        tied.addAll(texts(ties, row));
        final String flag = row.apply(SystemColumn.IS_DELETED.column(key.syntax()));
        tied.add(flagged ? "CASE WHEN %s THEN '1' ELSE '0' END".formatted(flag) : "'0'");
        return "CASE WHEN %s THEN %s ELSE %s END".formatted(endsAtOnce(row), hash(tied), hash(version));
    }

    /** Whether some rows lack their value, or the table's values come from another key. */
    boolean isOutdated(final Relation table, final boolean flagged) {
        return new Tables(warehouse).anyRowOnceWritten("Look For Surrogate Keys", table.toString(), column + " IS NULL")
                || sampleDiffers(table, flagged);
    }

    /**
     * Gives their values to the rows that another processor wrote, or that are older than the column.
     *
     * @param redefined whether the key may have changed, so that every row must be checked
     */
    void complete(final Relation table, final boolean flagged, final boolean redefined) {
        if (!redefined && !sampleDiffers(table, flagged)) {
            update(table, flagged, column + " IS NULL");
            return;
        }
        final String foreign = "LENGTH(%1$s) <> %2$d OR LTRIM(%1$s, '0123456789abcdef') <> ''"
                .formatted(warehouse.expressions().exact(column, column.toString()), DIGITS);
        if (new Tables(warehouse).anyRowOnceWritten("Check Surrogate Keys", table.toString(), foreign)) {
            throw taken(table);
        }
        update(table, flagged, "TRUE");
    }

    /** Follows deletes that have closed rows of a history, and may have added rows for themselves. */
    public void afterDeletes(final Relation table, final boolean flagged) {
        if (start.isPresent()) {
            update(table, flagged, "(%s IS NULL OR %s)".formatted(column, endsAtOnce(Column::toString)));
        }
    }

    Failure taken(final Relation table) {
        return Failure.columnMismatch(
                "Surrogate Key names %s, a column of %s that holds other values.".formatted(column, table),
                "Choose another name, or drop that column.");
    }

    private boolean sampleDiffers(final Relation table, final boolean flagged) {
        final String sample =
                "(SELECT * FROM %s WHERE %s IS NOT NULL LIMIT %d) AS sampled".formatted(table, column, SAMPLE_ROWS);
        return new Tables(warehouse)
                .anyRowOnceWritten("Sample Surrogate Keys", sample, column + " <> " + value(Column::toString, flagged));
    }

    private void update(final Relation table, final boolean flagged, final String filter) {
        final String value = value(Column::toString, flagged);
        new TableSql(warehouse, table)
                .update(
                        "Fill Surrogate Keys",
                        column + " = " + value,
                        "%s AND %s IS DISTINCT FROM %s".formatted(filter, column, value));
    }

    private String endsAtOnce(final Function<Column, String> row) {
        return "(%s IS NOT DISTINCT FROM %s) AND NOT %s"
                .formatted(
                        row.apply(SystemColumn.END_TIME.column(key.syntax())),
                        row.apply(start.orElseThrow()),
                        row.apply(SystemColumn.IS_CURRENT.column(key.syntax())));
    }

    private String hash(final List<String> texts) {
        return "LEFT(%s, %d)".formatted(checksums().digest(texts).orElseThrow(this::unsupported), DIGITS);
    }

    private List<String> texts(final Columns columns, final Function<Column, String> row) {
        return columns.list().stream().map(part -> text(part, row.apply(part))).toList();
    }

    private String text(final Column part, final String value) {
        final Checksums checksums = checksums();
        return warehouse
                .types()
                .parse(part.type())
                .filter(type -> type.family() != Family.JSON)
                .flatMap(type -> type.family() == Family.REAL
                        ? checksums.realAsDouble(value).map(checksums::floating)
                        : checksums.text(value, type))
                .orElseThrow(() -> Failure.unsupported(
                        "Surrogate Key cannot be computed from %s, because warehouses write its type %s differently."
                                .formatted(part, part.type()),
                        "Cast that column to text in a query upstream."));
    }

    private Checksums checksums() {
        return warehouse.dialect().extension(Checksums.class).orElseThrow(this::unsupported);
    }

    private Failure unsupported() {
        return Failure.unsupported(
                "Surrogate Key cannot be computed on %s."
                        .formatted(warehouse.dialect().product()),
                "Clear it.");
    }
}
