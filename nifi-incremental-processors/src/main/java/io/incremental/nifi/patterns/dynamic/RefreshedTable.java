package io.incremental.nifi.patterns.dynamic;

import io.incremental.nifi.bookkeeping.BookkeepingSchema;
import io.incremental.nifi.bookkeeping.LoadLog;
import io.incremental.nifi.bookkeeping.RunViews;
import io.incremental.nifi.bookkeeping.TableSql;
import io.incremental.nifi.bookkeeping.TableWrite;
import io.incremental.nifi.capture.Captures;
import io.incremental.nifi.catalog.Catalog;
import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.catalog.Indexes;
import io.incremental.nifi.catalog.Tables;
import io.incremental.nifi.dialect.Clock;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.late.ReloadParameters;
import io.incremental.nifi.patterns.OtherSelections;
import io.incremental.nifi.plan.Busy;
import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.query.NotIncremental;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.run.Load;
import io.incremental.nifi.run.Phase;
import io.incremental.nifi.run.RowCounts;
import io.incremental.nifi.run.RunError;
import io.incremental.nifi.schedule.RefreshPolicy;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Digest;
import io.incremental.nifi.sql.Relation;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** An ordinary table that each run refreshes. Its columns, rows, captured changes and log change in one transaction. */
final class RefreshedTable implements DeclaredTable {
    private final RunContext context;
    private final Lineage lineage;
    private final Catalog catalog;
    private final Relation table;
    private final RefreshPolicy policy;
    private final LoadLog log;
    private final ChangedKeys changedKeys;
    private final OnDemand onDemand;

    RefreshedTable(final RunContext context, final Lineage lineage, final Relation table, final RefreshPolicy policy) {
        this.context = context;
        this.lineage = lineage;
        this.catalog = new Catalog(context, lineage);
        this.table = table;
        this.policy = policy;
        this.log = new LoadLog(context, table);
        this.changedKeys = new ChangedKeys(context, table);
        this.onDemand = new OnDemand(context, table);
    }

    /** The definition as the warehouse sees it. */
    private record Shaped(Definition definition, String select, Columns columns, String digest, boolean known) {}

    @Override
    public List<Load> keep(final Definition definition, final OtherSelections selections) {
        final Shaped shaped = shape(definition);
        final List<Description> found = catalog.describe(List.of(), table, log.name(), onDemand.name());
        final Optional<String> inForce = DeclaredTable.digestOf(found.getFirst());
        final boolean same = inForce.equals(Optional.of(shaped.digest()));
        final boolean hasLog = found.get(1).exists();
        final Refresh refresh = plan(shaped, same);
        final boolean running = context.run().phase() == Phase.RUN;
        if (!running && !same && inForce.isPresent() && selections.partial().isPresent()) {
            DeclaredTable.putOff(context, table, selections);
            return List.of();
        }
        if (!running && same) {
            if (hasLog) {
                declare(definition, found.getLast());
            }
            return List.of();
        }
        if (!hasLog) {
            log.create();
        }
        declare(definition, found.getLast());
        final Optional<String> reloaded =
                Optional.of("the run reloads it").filter(reason -> new ReloadParameters(context, table).apply());
        final boolean wanted = running
                ? !same || !hasLog || reloaded.isPresent() || isStale()
                : policy.fillOnCreate() || inForce.isPresent();
        if (wanted) {
            context.onWritten(() -> refreshInputs(shaped, Set.of(table)));
        }
        final Optional<String> missed = wanted || running ? refresh.prepare(log) : Optional.empty();
        final String key = running ? context.workKey(shaped.digest(), table.toString()) : shaped.digest();
        final TableWrite write = new TableWrite(context, log, key);
        return orInFull(failed -> {
            final TableWrite.Steps steps = () -> {
                final Optional<String> redefined = define(shaped).or(() -> reloaded);
                return wanted || (running && redefined.isPresent())
                        ? refresh(shaped, refresh, redefined.or(() -> missed).or(() -> failed), selections)
                        : result(RowCounts.ZERO, false);
            };
            return running ? write.once(steps) : write.always(steps);
        });
    }

    private Shaped shape(final Definition definition) {
        final String select = definition.select();
        final List<Column> shape = catalog.shape(select);
        final Columns columns = shape.isEmpty() ? definition.columns() : new Columns(context.syntax(), shape);
        final String digest = Digest.of(select, columns.join(", ", column -> column + " " + column.type()));
        return new Shaped(definition, select, columns, digest, !shape.isEmpty());
    }

    /** @param inForce whether the table has this definition already, so that its size says what a refresh costs */
    private Refresh plan(final Shaped shaped, final boolean inForce) {
        final Definition definition = shaped.definition();
        if (policy.method() == RefreshPolicy.Method.FULL) {
            return new KeyedRefresh(changedKeys, definition, Optional.of("Refresh Mode is Full"));
        }
        if (definition.keyed()) {
            return changedKeys
                    .obstacle(definition)
                    .map(reason -> inFull(definition, reason))
                    .orElseGet(() -> new KeyedRefresh(changedKeys, definition, Optional.empty()));
        }
        if (context.dialect().extension(Captures.class).isEmpty()) {
            return inFull(definition, "changes cannot be captured on this warehouse");
        }
        if (!shaped.known()) {
            return new KeyedRefresh(changedKeys, definition, Optional.of("its sources do not exist yet"));
        }
        final boolean weighed = inForce && policy.method() == RefreshPolicy.Method.AUTO;
        final String cheaper = "that is cheaper than a search of its far larger sources for changes";
        // The tables that it names may settle this, which saves analysing the query.
        if (weighed && QueryRefresh.isDearerThanFull(context, definition.input().namedTables(), table)) {
            return inFull(definition, cheaper);
        }
        try {
            final QueryRefresh refresh = QueryRefresh.of(context, table, definition, shaped.columns());
            return weighed && refresh.isDearerThanFull() ? inFull(definition, cheaper) : refresh;
        } catch (final NotIncremental e) {
            return inFull(definition, e.reason());
        }
    }

    private Refresh inFull(final Definition definition, final String obstacle) {
        if (policy.method() == RefreshPolicy.Method.INCREMENTAL) {
            throw Failure.unsupported(
                    "%s cannot be refreshed incrementally, because %s.".formatted(table, obstacle),
                    "Set Refresh Mode to Auto.");
        }
        return new KeyedRefresh(changedKeys, definition, Optional.of(obstacle));
    }

    /** A failed statement spoils the transaction, so the full refresh that follows needs a new one. */
    private List<Load> orInFull(final Function<Optional<String>, List<Load>> write) {
        try {
            return write.apply(Optional.empty());
        } catch (final ChangesNotFollowed e) {
            context.journal().forgetLastStage();
            return write.apply(
                    Optional.of("its changes could not be followed: " + RunError.tidy(String.valueOf(e.getMessage()))));
        }
    }

    private void declare(final Definition definition, final Description declared) {
        final OnDemand.Stored stored = new OnDemand.Stored(definition.declaration(), policy.method());
        if (policy.followsReaders() ? !onDemand.stored().equals(Optional.of(stored)) : declared.exists()) {
            log.locked(() -> {
                if (policy.followsReaders()) {
                    onDemand.declare(stored);
                } else {
                    onDemand.drop();
                }
                return stored;
            });
        }
    }

    /** Refreshes the tables that this one reads and whose Target Lag is DOWNSTREAM, each after those that it reads. */
    private void refreshInputs(final Shaped shaped, final Set<Relation> readers) {
        for (final Relation input :
                OnDemand.candidates(context, table, shaped.definition().input().named())) {
            if (!readers.contains(input)) {
                new BookkeepingSchema(context, input).find();
                new OnDemand(context, input).stored().ifPresent(stored -> {
                    final RefreshPolicy own = new RefreshPolicy(null, stored.method(), true, null, List.of());
                    new RefreshedTable(context, lineage, input, own)
                            .refreshFor(stored.declaration(), table, shaped.digest(), readers);
                });
            }
        }
    }

    private void refreshFor(
            final Declaration declaration, final Relation reader, final String digest, final Set<Relation> readers) {
        final Definition definition =
                declaration.definition(context, lineage, table).orElse(null);
        if (definition == null) {
            context.warn("%s was not refreshed for %s, because its input names other objects on this connection."
                    .formatted(table, reader));
            return;
        }
        final OtherSelections selections = definition.input().selections(lineage);
        selections.requireAll(context, "%s would lose the rows of the others".formatted(table));
        final Shaped shaped = shape(definition);
        final Refresh refresh = plan(shaped, catalog.lookUp(table).exists());
        refreshInputs(shaped, Stream.concat(readers.stream(), Stream.of(table)).collect(Collectors.toSet()));
        log.create();
        final Optional<String> missed = refresh.prepare(log);
        orInFull(failed -> new TableWrite(context, log, shaped.digest()).always(() -> {
            if (!onDemand.stored().map(OnDemand.Stored::declaration).equals(Optional.of(declaration))) {
                throw new Busy("a new look at %s, whose definition has just changed".formatted(table));
            }
            onDemand.enrol(reader, digest);
            return refresh(shaped, refresh, define(shaped).or(() -> missed).or(() -> failed), selections);
        }));
    }

    @Override
    public void undeploy(final boolean evenWithRows) {
        DeclaredTable.digestOf(catalog.lookUp(table));
        context.define(table, () -> {
            changedKeys.stop();
            QueryRefresh.stop(context, table);
            onDemand.drop();
            new Tables(context).undeploy(table, List.of(log.name()), evenWithRows);
        });
    }

    /** Gives the table the definition's columns. If it was not yet defined so, says why the refresh must be full. */
    private Optional<String> define(final Shaped shaped) {
        // Another run may have defined it while this one waited for the lock.
        final Description found = catalog.lookUp(table);
        if (DeclaredTable.digestOf(found).equals(Optional.of(shaped.digest()))) {
            return Optional.empty();
        }

        if (found.exists()) {
            DeclaredTable.warnOfRebuild(context, table, "definition");
            new TableShape(context, catalog, table).reshape(shaped.select(), shaped.columns());
        } else {
            new TableShape(context, catalog, table).create(shaped.select(), shaped.columns());
        }
        new TableSql(context, table).stamp("Stamp Table", shaped.digest());
        return Optional.of(found.exists() ? "its definition changed" : "it is new");
    }

    private boolean isStale() {
        if (policy.followsReaders() && onDemand.hasReaders()) {
            context.inform("%s is refreshed with the dynamic tables that read it, so it was not refreshed now."
                    .formatted(table));
            return false;
        }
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

    private TableWrite.Result refresh(
            final Shaped shaped,
            final Refresh refresh,
            final Optional<String> whyRebuilt,
            final OtherSelections selections) {
        final Definition definition = shaped.definition();
        final boolean onlyPlanned =
                context.onWritten(() -> false, () -> !catalog.lookUp(table).exists());
        final boolean empty = onlyPlanned || !new Tables(context).hasRows(table);
        // A query may well give no rows, and in Query mode a table that someone has emptied counts as edited.
        final Optional<String> outdated =
                whyRebuilt.or(() -> Optional.of("it was empty").filter(reason -> empty && definition.keyed()));
        if (context.offers("index/favour")) {
            context.write("Favour Indexes", "index/favour", Map.of());
        }
        final Difference difference = new Difference(context, table, shaped.columns(), definition);
        final Refresh.Outcome outcome = refresh.carryOut(difference, outdated, () -> {
            definition.requireKnownOperations(definition.input().from());
            return empty ? difference.fill() : difference.apply(shaped.select(), Optional.empty());
        });
        final String tense = context.onWritten(() -> "was", () -> "will be");
        final String how = outcome.whyFull()
                .map(reason -> "in full, because " + reason)
                .orElse("incrementally, for the "
                        + (definition.keyed() ? "keys that changed" : "rows that changes touch"));
        context.inform("%s %s refreshed %s.".formatted(table, tense, how));

        final RowCounts rows = outcome.rows();
        if (definition.keyed()) {
            final Columns indexed = shaped.columns().filter(definition.key()::has);
            Indexes.of(context, table).maintain(List.of(new Indexes.Need(indexed, true)), rows.changed());
        }
        new RunViews(context, catalog)
                .requireUnchanged(selections.watchedBy(lineage).views());
        // A table with a lag needs the time of each refresh, even of one that changed nothing.
        return result(rows, rows.changed() > 0 || policy.age().isPresent());
    }

    private TableWrite.Result result(final RowCounts rows, final boolean logged) {
        final List<Load> loads = List.of(new Load(table.toString(), "", null, null, rows));
        return new TableWrite.Result(loads, logged, Optional.of(log.lockedAt()), List.of());
    }
}
