package io.incremental.nifi.compare;

import io.incremental.nifi.bookkeeping.TableSql;
import io.incremental.nifi.catalog.Tables;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.load.LoadHooks;
import io.incremental.nifi.load.SourceRows;
import io.incremental.nifi.plan.AntiJoin;
import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.run.Load;
import io.incremental.nifi.run.RowCounts;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Kind;
import java.util.List;
import java.util.Optional;

/** The load that makes one part of a table equal to the staged rows of that part. */
final class PartLoad implements LoadHooks {
    private final RunContext context;
    private final Staging staging;
    private final Copy copy;
    private final OtherLoads others;
    private final String scope;
    private final String liveInScope;
    private long repeated;

    PartLoad(
            final RunContext context,
            final Staging staging,
            final Copy copy,
            final OtherLoads others,
            final Side table,
            final Part part) {
        this.context = context;
        this.staging = staging;
        this.copy = copy;
        this.others = others;
        this.scope = part.scope().of(table);
        this.liveInScope = table.filter(part.scope());
    }

    /** The staged rows, and as deletes the table's rows whose keys are not among them. */
    SourceRows rows() {
        final Original original = staging.original();
        final Columns key = original.key();
        if (key.isEmpty()) {
            return new SourceRows(staging.name().toString(), Optional.empty());
        }
        if (!original.enforcesKey() && new Tables(context).repeats(staging.name(), key)) {
            throw Failure.badData(
                    "%s has more than one row for a value of %s, so %s cannot be made equal to it by that key."
                            .formatted(original.label(), key, copy.name()),
                    "Remove the repeated rows from the source,"
                            + " or repair the table by another Business Key in CompareTables.");
        }
        final Columns columns = copy.shared();
        final String held = "(SELECT %s FROM %s WHERE %s)".formatted(columns, copy.name(), liveInScope);
        final String keys = "(SELECT %s FROM %s)".formatted(key.join(", ", this::asHeld), staging.name());
        final String gone = "(\n%s\n) AS gone".formatted(AntiJoin.select(context, held, columns, keys, key));
        return new SourceRows(staging.name().toString(), Optional.of(gone));
    }

    @Override
    public Optional<String> scope() {
        return Optional.of(scope);
    }

    /** A merge would leave both rows of a key that the table has twice. They go, and it inserts the source's. */
    @Override
    public void before() {
        others.requireNone();
        final Columns key = staging.original().key();
        if (key.isEmpty() || copy.keepsHistory()) {
            return;
        }
        final Columns held = key.with(key.list().stream().map(copy::held).toList());
        final String filter = "%1$s AND %2$s IN (SELECT %2$s FROM %3$s WHERE %1$s GROUP BY 1 HAVING COUNT(*) > 1)"
                .formatted(scope, context.ranges().fingerprint(held), copy.name());
        repeated = new TableSql(context, copy.name()).delete("Remove Repeated Keys", filter);
    }

    @Override
    public List<Load> reported(final List<Load> loads) {
        final RowCounts rows = Load.total(loads).plus(new RowCounts(0, 0, 0, repeated, 0));
        return List.of(new Load(copy.name().toString(), "", null, null, rows));
    }

    /** The proof comes before the commit, so a repair that fails it changes nothing. */
    @Override
    public void after(final List<Load> loads) {
        final Original original = staging.original();
        final Mismatch left =
                new RowComparison(context, original, copy, staging.name()).count("Check Repair", liveInScope);
        if (!left.isNone()) {
            throw Failure.badData(
                    "After the repair %s would still differ from %s, by %s."
                            .formatted(copy.name(), original.label(), left),
                    "Look for a trigger that changes the table's rows, or a collation that ignores case or accents.");
        }
    }

    private String asHeld(final Column column) {
        final boolean printed = copy.held(column).kind() == Kind.TEXT && column.kind() != Kind.TEXT;
        return printed ? context.expressions().asText(column, column.toString()) + " AS " + column : column.toString();
    }
}
