package io.incremental.nifi.load;

import io.incremental.nifi.bookkeeping.Bookkeeping;
import io.incremental.nifi.bookkeeping.ChosenTypes;
import io.incremental.nifi.bookkeeping.LoadLog;
import io.incremental.nifi.bulk.BulkPath;
import io.incremental.nifi.bulk.BulkWriter;
import io.incremental.nifi.bulk.ColumnNames;
import io.incremental.nifi.bulk.Unfit;
import io.incremental.nifi.catalog.Catalog;
import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.catalog.ViewDdl;
import io.incremental.nifi.dialect.Fault;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.plan.StageFailure;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.source.Fallback;
import io.incremental.nifi.source.SourceColumn;
import io.incremental.nifi.source.SourceDatabase;
import io.incremental.nifi.source.SourceTable;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Kind;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.sql.Times;
import io.incremental.nifi.sql.ValueType;
import java.sql.Connection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Gives a column a type that holds all its values, where the usual one does not: text for a zero date or a number of 50
 * digits, and a number for a boolean that holds 2. The source is searched for such values before a column is created,
 * and after one has made a load fail. Other runs pay nothing.
 */
public final class FallbackTypes {
    private static final String CONVERT = "table/convert-column";

    private final RunContext context;
    private final Supplier<Connection> sourcePool;
    private final DriftPolicy drift;
    private @Nullable Attempt attempt;

    /** The candidates are the fallbacks that the load did not use. */
    private record Attempt(
            SourceTable origin,
            Relation table,
            List<Fallback> candidates,
            Predicate<String> orders,
            List<SourceColumn> key) {}

    /** An instance serves one table. */
    public FallbackTypes(final RunContext context, final Supplier<Connection> sourcePool, final DriftPolicy drift) {
        this.context = context;
        this.sourcePool = sourcePool;
        this.drift = drift;
    }

    /**
     * Runs a load, and runs it again if it failed on a value for which a column could be changed. The load must open
     * the source and describe the table itself, and call {@link #fit}.
     */
    public <T> T retrying(final Supplier<T> load) {
        try {
            return load.get();
        } catch (final Failure | StageFailure e) {
            if (!isAboutAValue(e) || drift != DriftPolicy.ADD_AND_WIDEN || !changeColumns()) {
                throw e;
            }
        }
        return load.get();
    }

    /** The source's table as it has to be read for the warehouse's table, of which every column is loaded. */
    public SourceTable fit(final SourceDatabase source, final SourceTable origin, final Description table) {
        return fit(source, origin, table, origin.columns(), name -> false, List.of());
    }

    /** The same for some columns. The predicate knows the names of the watermark and the versions. */
    public SourceTable fit(
            final SourceDatabase source,
            final SourceTable origin,
            final Description table,
            final List<SourceColumn> chosen,
            final Predicate<String> orders,
            final List<SourceColumn> key) {
        final List<Fallback> candidates = chosen.stream()
                .flatMap(column -> source.fallback(column).stream())
                .filter(fallback ->
                        fallback.keepsOrder() || !orders.test(fallback.column().name()))
                .toList();
        final List<Fallback> unseen = candidates.stream()
                .filter(fallback -> held(table, fallback).isEmpty())
                .filter(fallback -> !table.exists() || drift == DriftPolicy.ADD_AND_WIDEN)
                .toList();
        final List<Fallback> found = context.onWritten(() -> source.needed(origin, unseen), List::of);
        for (final Fallback fallback : found) {
            final Column column = column(table, fallback);
            record(table.name(), column);
            context.inform("The column %s of %s is %s, because %s has values that its usual type cannot hold."
                    .formatted(column, table.name(), column.type(), origin.label()));
        }
        final List<Fallback> used =
                Stream.concat(found.stream(), inUse(table, candidates).stream()).toList();
        attempt = new Attempt(
                origin,
                table.name(),
                candidates.stream().filter(fallback -> !used.contains(fallback)).toList(),
                orders,
                key);
        return with(origin, used);
    }

    /** The source's table as it is read for the columns that the table has. It neither searches nor writes. */
    public SourceTable asHeld(final SourceDatabase source, final SourceTable origin, final Description table) {
        final List<Fallback> candidates = origin.columns().stream()
                .flatMap(column -> source.fallback(column).stream())
                .toList();
        return with(origin, inUse(table, candidates));
    }

    private static SourceTable with(final SourceTable origin, final List<Fallback> used) {
        return origin.with(column -> used.stream()
                .map(Fallback::column)
                .filter(other -> other.name().equals(column.name()))
                .findFirst()
                .orElse(column));
    }

    /**
     * A text column that the user declared gets its values as the warehouse prints them, so only recorded ones count.
     */
    private List<Fallback> inUse(final Description table, final List<Fallback> candidates) {
        final List<Fallback> alike = candidates.stream()
                .filter(fallback -> held(table, fallback)
                        .filter(column -> holds(column, fallback))
                        .isPresent())
                .toList();
        final ChosenTypes types = new ChosenTypes(context, table.name());
        if (alike.isEmpty() || !describe(types.name()).exists()) {
            return List.of();
        }
        final Columns recorded = types.among(table.columns());
        return alike.stream()
                .filter(fallback -> held(table, fallback).filter(recorded::has).isPresent())
                .toList();
    }

    private static boolean isAboutAValue(final RuntimeException failure) {
        return failure instanceof StageFailure refused
                ? refused.fault() == Fault.OTHER && refused.stage().equals(BulkWriter.STAGE)
                : failure.getCause() instanceof Unfit;
    }

    /** False if the source has no value that another type would hold. */
    private boolean changeColumns() {
        final Attempt failed = attempt;
        if (failed == null || failed.candidates().isEmpty()) {
            return false;
        }
        final List<Fallback> needed;
        try (SourceDatabase source = new SourceDatabase(context, sourcePool.get())) {
            needed = source.needed(failed.origin(), failed.candidates());
        }
        for (final Fallback fallback : needed) {
            final Description table = describe(failed.table());
            held(table, fallback).ifPresent(column -> change(failed, table, column, fallback));
        }
        return !needed.isEmpty();
    }

    private void change(final Attempt failed, final Description table, final Column held, final Fallback fallback) {
        if (holds(held, fallback)) {
            record(table.name(), held);
            return;
        }
        final Column wanted = column(table, fallback);
        if (!context.offers(CONVERT) || failed.orders().test(fallback.column().name())) {
            throw Failure.columnMismatch(
                    "The column %s of %s is %s, and %s now has a value that only %s can hold."
                            .formatted(
                                    held,
                                    table.name(),
                                    held.type(),
                                    failed.origin().label(),
                                    wanted.type()),
                    "Correct the value, or drop the table so that the next run loads it with that type.");
        }
        final Relation loaded = Bookkeeping.LOADED.of(context, table.name());
        // Fingerprints of the old type match no row. The next load takes them anew from the table.
        final boolean forgets = describe(loaded).exists()
                && (failed.key().isEmpty()
                        || failed.key().stream()
                                .anyMatch(part ->
                                        part.name().equals(fallback.column().name())));
        new LoadLog(context, table.name()).locked(() -> {
            if (forgets) {
                context.write("Drop Table", "table/drop", Map.of("table", loaded));
            }
            Stream.of(Bookkeeping.DELETES, Bookkeeping.VERSIONS, Bookkeeping.MISSING)
                    .forEach(kind -> convert(kind.of(context, table.name()), wanted));
            convert(table.name(), wanted);
            record(table.name(), wanted);
            return wanted;
        });
        context.warn("Changed the column %s of %s from %s to %s, because %s has a value that needs it.%s"
                .formatted(
                        held,
                        table.name(),
                        held.type(),
                        wanted.type(),
                        failed.origin().label(),
                        forgets ? " If you have erased rows from the table, erase them again." : ""));
    }

    /** The values must read as the source prints them, or every row would count as changed. */
    private void convert(final Relation table, final Column wanted) {
        describe(table)
                .columns()
                .named(wanted.name())
                .filter(held -> held.kind() != wanted.kind())
                .ifPresent(held -> {
                    final String value = wanted.kind() == Kind.NUMBER
                            ? "CAST(%s AS INTEGER)".formatted(held)
                            : held.kind() == Kind.TIMESTAMP_TZ
                                    ? "CAST(%s AT TIME ZONE 'UTC' AS VARCHAR) || '%s'".formatted(held, Times.UTC)
                                    : Fallback.trimmed("CAST(%s AS VARCHAR)".formatted(held));
                    final Map<String, ?> model = Map.of("table", table, "column", wanted, "value", value);
                    ViewDdl.of(context.dialect())
                            .changeTable(context, table, () -> context.write("Convert Column", CONVERT, model));
                });
    }

    private void record(final Relation table, final Column column) {
        final ChosenTypes types = new ChosenTypes(context, table);
        types.record(
                new Columns(context.syntax(), List.of(column)),
                describe(types.name()).exists());
    }

    private static boolean holds(final Column held, final Fallback fallback) {
        return held.kind() == fallback.column().family().kind();
    }

    private Optional<Column> held(final Description table, final Fallback fallback) {
        return table.columns().named(column(table, fallback).name());
    }

    private Column column(final Description table, final Fallback fallback) {
        final String name = ColumnNames.match(
                        List.of(fallback.column().name()), table.columns(), BulkPath.of(context.dialect()), "")
                .getFirst();
        return context.types()
                .column(
                        name,
                        context.types().spelling(ValueType.of(fallback.column().family())));
    }

    private Description describe(final Relation table) {
        return new Catalog(context, Lineage.NONE).describe(table);
    }
}
