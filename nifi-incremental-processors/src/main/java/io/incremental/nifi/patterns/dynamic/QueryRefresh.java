package io.incremental.nifi.patterns.dynamic;

import io.incremental.nifi.bookkeeping.LoadLog;
import io.incremental.nifi.capture.Captures;
import io.incremental.nifi.capture.ChangeCapture;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.query.Analysis;
import io.incremental.nifi.query.NotIncremental;
import io.incremental.nifi.query.Schema;
import io.incremental.nifi.query.Totals;
import io.incremental.nifi.run.RowCounts;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Digest;
import io.incremental.nifi.sql.Relation;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.nifi.components.ConfigVerificationResult.Outcome;

/** A refresh in Query mode, of the rows that the sources' changes can touch. */
final class QueryRefresh implements Refresh {
    private final Warehouse warehouse;
    private final Relation table;
    private final Analysis analysis;
    private final Captures captures;
    private final String digest;

    private QueryRefresh(
            final Warehouse warehouse, final Relation table, final Analysis analysis, final String select) {
        this.warehouse = warehouse;
        this.table = table;
        this.analysis = analysis;
        this.captures = Captures.of(warehouse.dialect());
        this.digest = Digest.of(
                select,
                analysis.schema().digest(),
                analysis.totals().map(Totals::toString).orElse(""));
    }

    /** @throws NotIncremental if every refresh must be full */
    static QueryRefresh of(
            final Warehouse warehouse, final Relation table, final Definition definition, final Columns columns) {
        final List<Column> queried = definition.withoutSurrogateKey(columns).list();
        final Analysis analysis =
                Analysis.of(new Schema(warehouse, table), definition.input().select(), queried);
        analysis.sources().stream()
                .flatMap(source -> new SharedCapture(warehouse, table, source.identity()).obstacle().stream())
                .findFirst()
                .or(() -> Captures.of(warehouse.dialect())
                        .obstacle(warehouse, table)
                        .map(text -> "it " + text))
                .ifPresent(reason -> {
                    throw new NotIncremental(reason);
                });
        return new QueryRefresh(warehouse, table, analysis, definition.select());
    }

    /** Ends the table's following of its sources, if it follows any. */
    static void stop(final Warehouse warehouse, final Relation table) {
        QueryProgress.read(warehouse, table).ifPresent(progress -> {
            progress.identities().forEach(source -> new SharedCapture(warehouse, table, source).leave());
            DividerChoice.dropIndex(warehouse, table);
            RunningTotals.drop(warehouse, table);
            Captures.of(warehouse.dialect()).drop(warehouse, edits(warehouse, table));
            warehouse.write("Drop Side Table", "table/drop", Map.of("table", QueryProgress.name(warehouse, table)));
        });
    }

    /** Whether finding the changes would cost more than a full refresh. */
    boolean isDearerThanFull() {
        return isDearerThanFull(warehouse, analysis.sources(), table);
    }

    /** @param sources some or all of the table's */
    static boolean isDearerThanFull(final Warehouse warehouse, final List<Relation> sources, final Relation table) {
        return Captures.of(warehouse.dialect()).scansSources()
                && RefreshCost.of(warehouse, sources, table).isScanDearerThanFull();
    }

    /** Each source has a short transaction of its own, so that its writers and other readers do not wait for long. */
    @Override
    public Optional<String> prepare(final LoadLog log) {
        if (captures.seesOneSnapshot()) {
            return Optional.empty();
        }
        return warehouse.onWritten(
                () -> {
                    final QueryProgress progress = log.locked(this::enrol);
                    Optional<String> passedOver = Optional.empty();
                    for (final Relation source : analysis.sources()) {
                        if (!warehouse.inTransaction(() -> collect(source, progress))) {
                            passedOver = Optional.of(CatchUp.muchChanged(source));
                        }
                    }
                    return passedOver;
                },
                Optional::empty);
    }

    @Override
    public Outcome carryOut(
            final Difference difference, final Optional<String> outdated, final Supplier<RowCounts> full) {
        new ChangedKeys(warehouse, table).stop();
        return warehouse.onWritten(() -> refresh(difference, outdated, full), () -> {
            analysis.sources().forEach(source -> capture(source).plan(analysis, source));
            // Which rows are touched is known only once the changes are taken, so a dry run lists the whole query.
            return new Outcome(full.get(), outdated);
        });
    }

    private Outcome refresh(
            final Difference difference, final Optional<String> outdated, final Supplier<RowCounts> full) {
        final QueryProgress before = enrol();
        final Map<Relation, SharedCapture.Position> positions = new LinkedHashMap<>();
        for (final Relation source : analysis.sources()) {
            if (captures.seesOneSnapshot()) {
                collect(source, before);
            }
            positions.put(source, capture(source).position(before.cursor(source)));
        }
        final ChangeCapture watch = captures.watch(warehouse, table, edits(warehouse, table));
        final boolean edited = watch.tableWasEdited();
        final Optional<String> stale = outdated.or(() -> whyMissed(before, positions))
                .or(() -> Optional.of("something else may have written to it").filter(reason -> edited));

        final Supplier<RowCounts> anew = () -> {
            RunningTotals.drop(warehouse, table);
            final RowCounts rows = full.get();
            watch.seal();
            return rows;
        };
        final Outcome outcome;
        final Optional<DividerChoice> choice;
        if (stale.isPresent()) {
            outcome = new Outcome(anew.get(), stale);
            choice = DividerChoice.make(warehouse, table, analysis, before);
        } else {
            choice = DividerChoice.remembered(analysis, before)
                    .or(() -> DividerChoice.make(warehouse, table, analysis, before));
            outcome = new CatchUp(difference, analysis, before, positions, watch, anew)
                    .refresh(choice.map(DividerChoice::divider));
        }
        // A change that came after the positions were read is followed once more next time, which does no harm.
        final QueryProgress after = new QueryProgress(
                digest,
                choice.map(chosen -> chosen.divider().column().name()).orElse(""),
                choice.filter(DividerChoice::settled).isPresent(),
                positions.entrySet().stream()
                        .map(entry -> new QueryProgress.Followed(
                                entry.getKey().identity(), entry.getValue().head()))
                        .toList());
        if (!after.equals(before)) {
            after.update(warehouse, table);
        }
        return outcome;
    }

    private Optional<String> whyMissed(
            final QueryProgress before, final Map<Relation, SharedCapture.Position> positions) {
        if (!before.digest().isEmpty() && !before.digest().equals(digest)) {
            return Optional.of("its query, a view that it reads, a source's columns or a setting changed");
        }
        return positions.entrySet().stream()
                .filter(entry -> !entry.getValue().complete())
                .findFirst()
                .map(entry -> "not all changes to %s were captured".formatted(entry.getKey()));
    }

    /** Lists the sources before they get a capture, so that Undeploy finds it even if no refresh succeeds. */
    private QueryProgress enrol() {
        final QueryProgress found = QueryProgress.read(warehouse, table).orElse(QueryProgress.NONE);
        final List<List<String>> wanted =
                analysis.sources().stream().map(Relation::identity).toList();
        if (found.identities().equals(wanted)) {
            return found;
        }
        found.identities().stream()
                .filter(source -> !wanted.contains(source))
                .forEach(source -> new SharedCapture(warehouse, table, source).leave());
        final QueryProgress enrolled = new QueryProgress(
                found.digest(),
                found.divider(),
                found.settled(),
                wanted.stream()
                        .map(source -> new QueryProgress.Followed(source, null))
                        .toList());
        enrolled.write(warehouse, table);
        return enrolled;
    }

    private boolean collect(final Relation source, final QueryProgress progress) {
        return capture(source)
                .collect(
                        analysis,
                        source,
                        progress.cursor(source),
                        pending -> RefreshCost.countIfCheap(
                                        warehouse,
                                        pending.toString(),
                                        () -> RefreshCost.of(warehouse, analysis.sources(), table))
                                .isEmpty());
    }

    private SharedCapture capture(final Relation source) {
        return new SharedCapture(warehouse, table, source.identity());
    }

    private static Relation edits(final Warehouse warehouse, final Relation table) {
        return warehouse.bookkeepingStem(table).derived(warehouse.syntax(), "EDITS");
    }
}
