package io.incremental.nifi.patterns.dynamic;

import io.incremental.nifi.bookkeeping.Layout;
import io.incremental.nifi.bookkeeping.TableSql;
import io.incremental.nifi.capture.Captures;
import io.incremental.nifi.capture.ChangeCapture;
import io.incremental.nifi.capture.Subject;
import io.incremental.nifi.catalog.Catalog;
import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.catalog.Indexes;
import io.incremental.nifi.catalog.Tables;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.query.Analysis;
import io.incremental.nifi.run.Json;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Digest;
import io.incremental.nifi.sql.Relation;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Predicate;

/**
 * The changes to one source, for all tables of a schema whose queries read it. Whichever table refreshes first moves
 * them from the capture to a log, as a numbered batch. The log keeps a batch until every reader has had it.
 *
 * @param table the reader
 * @param source the source's identity
 */
record SharedCapture(Warehouse warehouse, Relation table, List<String> source) {
    /** The log may hold as many rows as the source, or else this many. */
    private static final long MIN_LOG_ROWS = 100_000;

    /** Leaves room for the longest ending, by which a list of a schema's tables knows these for bookkeeping. */
    private static final int STEM_BYTES = Relation.PORTABLE_NAME_BYTES - "__CHANGES_12345678__READERS".length();

    /**
     * Moves the captured changes to the log, or starts the capture. It holds a lock until the transaction ends.
     *
     * @param tooMany says whether a table of pending changes should be passed over
     * @return false if they were, and the reader must start over
     */
    boolean collect(
            final Analysis analysis,
            final Relation from,
            final Optional<Cursor> own,
            final Predicate<Relation> tooMany) {
        return warehouse.defining(name(), () -> {
            // The read keeps the source from being rewritten between the check of the capture and the move.
            new Tables(warehouse).hasRows(from);
            final List<Description> tables = new Catalog(warehouse, Lineage.NONE)
                    .describe(List.of(log()), readers().name());
            final Description log = tables.getFirst();
            final ChangeCapture capture = capture(analysis, from, log);
            if (!tables.getLast().exists()) {
                readers().create();
            }
            final Readers.Places places = readers().read();
            final Cursor head = places.head();
            if (head == null
                    || !log.columns()
                            .without(ownColumns())
                            .equals(capture.subject().key())
                    || !isIntact(capture)) {
                start(capture);
            } else if (!captures().seesOneSnapshot() && tooMany.test(name())) {
                passOver(capture, places, head);
                return false;
            } else {
                final Optional<Cursor> held = own.filter(places::cover);
                final boolean moved = move(capture, places, head, held);
                if (held.filter(at -> moved || at.batch() < head.batch()).isPresent()) {
                    index(analysis);
                }
            }
            return true;
        });
    }

    /** Why the reader cannot use the capture, which a table of another role may have started. */
    Optional<String> obstacle() {
        return captures()
                .obstacle(warehouse, readers().name())
                .map(text -> "the capture %s %s".formatted(name(), text));
    }

    /** Lists the statements that would start the capture, if it is missing. */
    void plan(final Analysis analysis, final Relation from) {
        final Catalog catalog = new Catalog(warehouse, Lineage.NONE);
        if (!catalog.lookUp(name()).exists()) {
            capture(analysis, from, catalog.describe(log())).install(false);
        }
    }

    /** The end of the log, and whether the log has every change after the reader's own cursor. */
    record Position(Cursor head, boolean complete) {}

    Position position(final Optional<Cursor> own) {
        final Readers.Places places = readers().read();
        return new Position(
                Objects.requireNonNullElse(places.head(), new Cursor("", 0)),
                own.filter(places::cover).isPresent());
    }

    /** Whether the capture has missed nothing up to now. */
    boolean isIntact(final Analysis analysis, final Relation from) {
        return isIntact(capture(analysis, from, new Catalog(warehouse, Lineage.NONE).describe(log())));
    }

    /** The query that gives the old and the new rows of all changes after a cursor, each with its INCR_CHANGE. */
    String changes(final Columns columns, final Cursor after) {
        final String logged = "%s WHERE INCR_BATCH > %d".formatted(select(columns, log()), after.batch());
        return captures().seesOneSnapshot() ? logged : logged + "\nUNION ALL\n" + select(columns, name());
    }

    /** The same up to a later cursor. The batches up to any cursor add up to one snapshot of the source. */
    String logged(final Columns columns, final Cursor after, final Cursor last) {
        return "%s WHERE INCR_BATCH > %d AND INCR_BATCH <= %d"
                .formatted(select(columns, log()), after.batch(), last.batch());
    }

    /** The last reader to leave takes the capture off its source. */
    void leave() {
        warehouse.define(name(), () -> {
            if (new Catalog(warehouse, Lineage.NONE).lookUp(readers().name()).exists()
                    && readers().leave()) {
                return;
            }
            captures().drop(warehouse, name());
            for (final Relation side : List.of(log(), readers().name())) {
                warehouse.write("Drop Side Table", "table/drop", Map.of("table", side));
            }
        });
    }

    private static String select(final Columns columns, final Relation changes) {
        return "SELECT INCR_CHANGE%s FROM %s".formatted(columns.isEmpty() ? "" : ", " + columns, changes);
    }

    private void start(final ChangeCapture capture) {
        final Subject subject = capture.subject();
        capture.install(false);
        warehouse.write("Drop Side Table", "table/drop", Map.of("table", log()));
        new Tables(warehouse)
                .createLike(
                        "Create Change Log",
                        log(),
                        ownColumns().plus(subject.key()),
                        ownColumns().asNulls() + ", " + subject.key(),
                        subject.source().toString());
        if (captures().scansSources()) {
            new TableSql(warehouse, log())
                    .stamp(
                            "Record Compared Columns",
                            Json.write(subject.columns().names()));
        }
        beginEpoch(0);
    }

    /**
     * Another reader may still gain by the changes, so they stay for it, unless none has come for them since this
     * reader last passed over them.
     */
    private void passOver(final ChangeCapture capture, final Readers.Places places, final Cursor head) {
        final Cursor passed = new Cursor("", head.batch());
        if (!passed.equals(places.held()) && places.followers().findAny().isPresent()) {
            readers().hold(passed);
        } else {
            capture.discard();
            beginEpoch(head.batch());
        }
    }

    private void beginEpoch(final long batch) {
        final Cursor head = new Cursor(UUID.randomUUID().toString(), batch);
        readers().moveHead(head);
        readers().hold(head);
    }

    /** For a reader that has batches to read. Totals take no join, so only other queries need fresh statistics. */
    private void index(final Analysis analysis) {
        final Columns batch = ownColumns().with(List.of(ownColumns().list().getFirst()));
        Indexes.of(warehouse, log())
                .maintain(
                        List.of(new Indexes.Need(batch, false)),
                        analysis.totals().isPresent() ? 0 : Long.MAX_VALUE);
    }

    /**
     * Says whether there were changes to move.
     *
     * @param own empty for a reader that must start over, which needs the log from now on
     */
    private boolean move(
            final ChangeCapture capture, final Readers.Places places, final Cursor before, final Optional<Cursor> own) {
        final long rows = capture.moveTo(log(), before.batch() + 1);
        final Cursor head = new Cursor(before.epoch(), before.batch() + (rows > 0 ? 1 : 0));
        final Cursor wanted = own.orElse(head);
        if (!wanted.equals(places.held())) {
            readers().hold(wanted);
        }
        if (rows > 0) {
            readers().moveHead(head);
            giveUpLaggards(capture.subject().source(), places, wanted, head);
        }
        if (rows > 0 || !wanted.equals(places.held())) {
            new TableSql(warehouse, log())
                    .delete("Prune Change Log", "INCR_BATCH <= " + readers().lastSpent(head.epoch()));
        }
        return rows > 0;
    }

    /** A table whose job has stopped, or whose refreshes fail, must not make the log grow for ever. */
    private void giveUpLaggards(final Relation from, final Readers.Places places, final Cursor own, final Cursor head) {
        if (own.batch() + 1 < head.batch()
                && outgrows(from, "INCR_BATCH > %d AND INCR_BATCH < %d".formatted(own.batch(), head.batch()))) {
            readers().giveUpBefore(head.batch() - 1);
            readers().hold(head);
        } else if (places.followers().anyMatch(other -> other.batch() < own.batch())
                && outgrows(from, "INCR_BATCH <= " + own.batch())) {
            readers().giveUpBefore(own.batch());
        }
    }

    private boolean outgrows(final Relation from, final String batches) {
        final long rows = new Tables(warehouse).count("%s WHERE %s".formatted(log(), batches));
        return rows > MIN_LOG_ROWS && !RowLimits.reaches(warehouse, from, rows);
    }

    private boolean isIntact(final ChangeCapture capture) {
        return capture.state() == ChangeCapture.State.INTACT
                && capture.incomplete()
                        .filter(missed -> new Tables(warehouse).anyRow("Check Storage", "(SELECT 1) AS one", missed))
                        .isEmpty();
    }

    /** The capture that serves this reader, and those for whom the log was made. */
    private ChangeCapture capture(final Analysis analysis, final Relation from, final Description log) {
        final Columns all = analysis.schema().columnsOf(from);
        final Columns wanted = all.filter(analysis.needed(from).plus(log.columns())::has);
        // A capture needs a column, even if it matters only that the source has changed.
        final Columns captured = wanted.isEmpty() ? all.with(List.of(all.list().getFirst())) : wanted;
        final List<String> compared = log.stamp()
                .flatMap(stamp -> Json.read(stamp.digest(), String[].class))
                .map(List::of)
                .orElse(List.of());
        final Columns read =
                analysis.read(from).plus(captured).plus(all.filter(column -> compared.contains(column.name())));
        return captures().openBounded(warehouse, new Subject(from, from, name(), all, captured, false), read);
    }

    private Captures captures() {
        return Captures.of(warehouse.dialect());
    }

    /** Those of the log, beside the captured ones. */
    private Columns ownColumns() {
        return new Layout(warehouse.syntax())
                .number("INCR_BATCH")
                .text("INCR_CHANGE")
                .columns();
    }

    /** The digest tells apart sources of one name in different schemas. */
    private Relation name() {
        String stem = source.getLast();
        while (Relation.bytes(stem) > STEM_BYTES) {
            stem = stem.substring(0, stem.offsetByCodePoints(stem.length(), -1));
        }
        return warehouse
                .bookkeepingStem(table)
                .sibling(warehouse.syntax(), stem)
                .derived(
                        warehouse.syntax(),
                        "CHANGES_" + Digest.of(Json.write(source)).substring(0, 8));
    }

    private Relation log() {
        return name().derived(warehouse.syntax(), "LOG");
    }

    private Readers readers() {
        return new Readers(warehouse, name().derived(warehouse.syntax(), "READERS"), Json.write(table.identity()));
    }
}
