package io.incremental.nifi.patterns.dynamic;

import io.incremental.nifi.bookkeeping.LoadLog;
import io.incremental.nifi.bookkeeping.RunViews;
import io.incremental.nifi.bookkeeping.TableSql;
import io.incremental.nifi.bookkeeping.TableWrite;
import io.incremental.nifi.catalog.Catalog;
import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.catalog.Indexes;
import io.incremental.nifi.catalog.Tables;
import io.incremental.nifi.catalog.ViewDdl;
import io.incremental.nifi.dialect.Clock;
import io.incremental.nifi.late.ReloadParameters;
import io.incremental.nifi.patterns.OtherSelections;
import io.incremental.nifi.plan.Executor;
import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.plan.Stage;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.run.Load;
import io.incremental.nifi.run.Phase;
import io.incremental.nifi.run.RowCounts;
import io.incremental.nifi.schedule.RefreshPolicy;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Digest;
import io.incremental.nifi.sql.Relation;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** An ordinary table that each run refreshes. Its columns, rows, captured changes and log change in one transaction. */
final class RefreshedTable implements DeclaredTable {
    private final RunContext context;
    private final Lineage lineage;
    private final Catalog catalog;
    private final Relation table;
    private final RefreshPolicy policy;
    private final LoadLog log;
    private final ChangedKeys changedKeys;

    RefreshedTable(final RunContext context, final Lineage lineage, final Relation table, final RefreshPolicy policy) {
        this.context = context;
        this.lineage = lineage;
        this.catalog = new Catalog(context, lineage);
        this.table = table;
        this.policy = policy;
        this.log = new LoadLog(context, table);
        this.changedKeys = new ChangedKeys(context, table, policy.method());
    }

    @Override
    public List<Load> keep(final Definition definition, final OtherSelections selections) {
        final String select = definition.select();
        final List<Column> shape = catalog.shape(select);
        final Columns columns = shape.isEmpty() ? definition.columns() : new Columns(context.syntax(), shape);
        final String digest = Digest.of(select, columns.join(", ", column -> column + " " + column.type()));
        final List<Description> found = catalog.describe(List.of(), table, log.name());
        final Optional<String> inForce = DeclaredTable.digestOf(found.getFirst());
        final Optional<String> obstacle = changedKeys.obstacle(definition);
        final boolean running = context.run().phase() == Phase.RUN;
        if (!running && inForce.equals(Optional.of(digest))) {
            return List.of();
        }
        if (!running && inForce.isPresent() && selections.partial().isPresent()) {
            DeclaredTable.putOff(context, table, selections);
            return List.of();
        }
        if (!found.getLast().exists()) {
            log.create();
        }
        final Optional<String> missed = obstacle.isEmpty() && (running || policy.fillOnCreate() || inForce.isPresent())
                ? changedKeys.installAhead(definition, log)
                : Optional.empty();
        final Optional<String> reloaded =
                Optional.of("the run reloads it").filter(reason -> new ReloadParameters(context, table).apply());
        final TableWrite.Steps steps = () -> {
            final Optional<String> redefined = define(select, columns, digest).or(() -> reloaded);
            final boolean due = running
                    ? redefined.isPresent() || !found.getLast().exists() || isStale()
                    : policy.fillOnCreate() || inForce.isPresent();
            final RowCounts rows =
                    due ? refresh(definition, columns, obstacle, redefined.or(() -> missed)) : RowCounts.ZERO;
            if (due) {
                new RunViews(context, catalog)
                        .requireUnchanged(selections.watchedBy(lineage).views());
            }
            // A table with a lag needs the time of each refresh, even of one that changed nothing.
            final boolean logged = due && (rows.changed() > 0 || policy.age().isPresent());
            final List<Load> loads = List.of(new Load(table.toString(), "", null, null, rows));
            return new TableWrite.Result(loads, logged, Optional.of(log.lockedAt()), List.of());
        };
        final TableWrite write =
                new TableWrite(context, log, running ? context.workKey(digest, table.toString()) : digest);
        return running ? write.once(steps) : write.always(steps);
    }

    @Override
    public void undeploy(final boolean evenWithRows) {
        DeclaredTable.digestOf(catalog.lookUp(table));
        context.define(table, () -> {
            changedKeys.stop();
            new Tables(context).undeploy(table, List.of(log.name()), evenWithRows);
        });
    }

    /** Gives the table the definition's columns. If it was not yet defined so, says why the refresh must be full. */
    private Optional<String> define(final String select, final Columns columns, final String digest) {
        // Another run may have defined it while this one waited for the lock.
        final Description found = catalog.lookUp(table);
        if (DeclaredTable.digestOf(found).equals(Optional.of(digest))) {
            return Optional.empty();
        }

        if (found.exists()) {
            DeclaredTable.warnOfRebuild(context, table, "definition");
            reshape(select, columns);
        } else {
            create(select, columns);
        }
        new TableSql(context, table).stamp("Stamp Table", digest);
        return Optional.of(found.exists() ? "its definition changed" : "it is new");
    }

    private void create(final String select, final Columns columns) {
        new Tables(context).createLike("Create Table", table, columns, "*", "(\n" + select + "\n) AS declared");
    }

    /** Values may be lost, so a full refresh must follow in the same transaction. */
    private void reshape(final String select, final Columns wanted) {
        final Columns held = wanted.with(catalog.shape("SELECT * FROM " + table));
        if (held.equals(wanted)) {
            return;
        }
        if (!context.offers("refresh/retype-column")) {
            context.write("Drop Table", "table/drop", Map.of("table", table));
            create(select, wanted);
            return;
        }
        // In place, so that the table keeps its grants, its indexes and the views that read it.
        for (final Column column : held.without(wanted).list()) {
            new Tables(context).dropColumn(table, column);
            context.informOfSchemaChange(table, "Dropped the column %s of %s.".formatted(column, table));
        }
        for (final Column column : wanted.list()) {
            if (!held.has(column)) {
                new Tables(context).addColumn(table, column);
                context.informOfSchemaChange(
                        table, "Added the column %s %s to %s.".formatted(column, column.type(), table));
            } else if (!held.list().contains(column)) {
                final Stage retype = context.stage(
                        "Change Column Type", "refresh/retype-column", Map.of("table", table, "column", column));
                ViewDdl.of(context.dialect())
                        .changeTable(context, table, () -> context.executor().write(retype));
            }
        }
    }

    private boolean isStale() {
        final Optional<Duration> age = policy.age();
        if (age.isEmpty()) {
            return true;
        }
        final Clock clock = context.clock();
        final String seconds = String.valueOf(age.get().toSeconds());
        final String fresh = clock.plusSeconds("COMPLETE_TS", seconds) + " > " + clock.now();
        final Tables all = new Tables(context);
        if (!all.anyRow("Check Lag", log.name().toString(), fresh) || !all.hasRows(table)) {
            return true;
        }
        context.inform("%s is within its Target Lag, so it was not refreshed.".formatted(table));
        return false;
    }

    private RowCounts refresh(
            final Definition definition,
            final Columns columns,
            final Optional<String> obstacle,
            final Optional<String> whyRebuilt) {
        final Executor executor = context.executor();
        final boolean onlyPlanned =
                executor.onWritten(() -> false, () -> !catalog.lookUp(table).exists());
        final boolean empty = onlyPlanned || !new Tables(context).hasRows(table);
        final Optional<String> outdated = whyRebuilt.or(() -> empty ? Optional.of("it was empty") : Optional.empty());
        if (context.offers("index/favour")) {
            context.write("Favour Indexes", "index/favour", Map.of());
        }
        final Difference difference = new Difference(context, table, columns, definition);
        final Optional<String> whyFull = changedKeys.prepare(definition, obstacle, outdated);
        final RowCounts rows;
        if (whyFull.isPresent()) {
            definition.requireKnownOperations(definition.input().from());
            rows = empty ? difference.fill() : difference.apply(definition.select(), Optional.empty());
        } else {
            rows = changedKeys.refresh(definition, difference);
        }
        if (obstacle.isEmpty() && (whyFull.isPresent() || rows.changed() > 0)) {
            changedKeys.seal(definition);
        }
        final String tense = executor.onWritten(() -> "was", () -> "will be");
        final String how =
                whyFull.map(reason -> "in full, because " + reason).orElse("incrementally, for the keys that changed");
        context.inform("%s %s refreshed %s.".formatted(table, tense, how));

        if (definition.keyed()) {
            final Columns indexed = columns.filter(definition.key()::has);
            Indexes.of(context, table).maintain(List.of(new Indexes.Need(indexed, true)), rows.changed());
        }
        return rows;
    }
}
