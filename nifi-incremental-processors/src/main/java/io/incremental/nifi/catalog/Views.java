package io.incremental.nifi.catalog;

import io.incremental.nifi.bookkeeping.SequenceTable;
import io.incremental.nifi.dialect.Fault;
import io.incremental.nifi.dialect.Trait;
import io.incremental.nifi.error.ErrorCode;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.plan.Busy;
import io.incremental.nifi.plan.Stage;
import io.incremental.nifi.plan.StageFailure;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.run.Json;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.run.Run;
import io.incremental.nifi.run.Ticket;
import io.incremental.nifi.run.Window;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Digest;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.template.UserStage;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Defines and drops views, and keeps runs that share a view from changing it under each other. */
public final class Views {
    private final Warehouse warehouse;
    private final Catalog catalog;

    public Views(final Warehouse warehouse, final Catalog catalog) {
        this.warehouse = warehouse;
        this.catalog = catalog;
    }

    public Lineage.View replace(
            final Description view, final String query, final String digest, final @Nullable Window window) {
        final ViewStamp stamp = ViewStamp.of(warehouse.run(), digest, window);
        claim(view, digest, () -> {
            if (warehouse.dialect().has(Trait.BOUND_VIEWS) && !warehouse.run().dryRun()) {
                defineIfChanged(view, query, stamp);
            } else {
                define(view, query, comment(stamp));
            }
        });
        return new Lineage.View(view.name(), digest);
    }

    /** Replacing a view needs all its readers gone, and stamping it does not. */
    private void defineIfChanged(final Description view, final String query, final ViewStamp stamp) {
        final ViewDefinitions definitions = new ViewDefinitions(warehouse);
        final String definition = definitions.unchanged(view, query).orElseGet(() -> {
            create(view, query, comment(stamp));
            return definitions.of(view.name(), query);
        });
        stamp(view.name(), comment(stamp.defining(definition)));
    }

    void define(final Description view, final String query, final String comment) {
        create(view, query, comment);
        if (warehouse.dialect().has(Trait.TRANSACTIONAL_DDL)) {
            stamp(view.name(), comment);
        }
    }

    /** Lets the user's own stages define the view. Its stamp shows whether this run has sent them already. */
    public Lineage.View replace(final Description view, final List<UserStage> stages) {
        final String digest = Digest.of(stages.stream().map(UserStage::sql).toArray(String[]::new));
        final boolean replayed = view.stamp()
                .filter(stamp -> stamp.runId().equals(warehouse.run().id())
                        && stamp.digest().equals(digest))
                .isPresent();
        if (!replayed) {
            claim(view, digest, () -> {
                stages.forEach(warehouse::defineView);
                if (!warehouse.run().dryRun() && catalog.lookUp(view.name()).state() != Description.State.VIEW) {
                    throw new Failure(
                            ErrorCode.MISSING_OBJECT,
                            "Override Create SQL left no view named %s.".formatted(view.name()),
                            "Create the view as $this. If only the Deploy phase creates it, deploy the job first.");
                }
                stamp(view.name(), comment(ViewStamp.of(warehouse.run(), digest, null)));
            });
        }
        return new Lineage.View(view.name(), digest);
    }

    public void drop(final Relation name) {
        warehouse.define(name, () -> {
            final Description view = catalog.lookUp(name);
            view.requireNot(Description.State.TABLE, "View Name");
            if (view.exists()) {
                requireOwnReaders(name);
                warehouse.write("Drop View", "view/drop", Map.of("view", name));
            }
        });
    }

    /** Where a drop takes the object's readers with it, they must all be views that a run makes again. */
    public void requireOwnReaders(final Relation name) {
        if (!warehouse.dialect().has(Trait.BOUND_VIEWS)) {
            return;
        }
        final List<String> foreign =
                warehouse
                        .read("Find Readers", "view/readers", Map.of("name", warehouse.literal(name.toString())))
                        .stream()
                        .filter(reader ->
                                ViewStamp.parse(warehouse, reader.text(1)).isEmpty())
                        .map(reader -> reader.text(0))
                        .toList();
        if (!foreign.isEmpty()) {
            throw new Failure(
                    ErrorCode.STATEMENT_FAILED,
                    "%s cannot be dropped, because %s depends on it.".formatted(name, String.join(" and ", foreign)),
                    "Drop that first.");
        }
    }

    /** For a user's statement, which depends on the run's views only if it names one of them. */
    public void requireUnchanged(final List<Lineage.View> views, final String sql) {
        final String upperCase = sql.toUpperCase(Locale.ROOT);
        if (views.stream()
                .anyMatch(view -> upperCase.contains(view.name().name().toUpperCase(Locale.ROOT)))) {
            requireUnchanged(views);
        }
    }

    /**
     * Call it after reading the views: it fails if what was read may have been another run's selection.
     *
     * @return the stamps that the views have now; none in a dry run
     */
    public Map<Relation, ViewStamp> requireUnchanged(final List<Lineage.View> views) {
        final Map<Relation, ViewStamp> stamps = new HashMap<>();
        if (views.isEmpty() || warehouse.run().dryRun()) {
            return stamps;
        }
        final List<Optional<ViewStamp>> now =
                catalog.stampsOfViews(views.stream().map(Lineage.View::name).toList(), "Check Views");
        for (int index = 0; index < views.size(); index++) {
            final Lineage.View view = views.get(index);
            now.get(index).ifPresent(stamp -> stamps.put(view.name(), stamp));
            final Optional<ViewStamp> other =
                    now.get(index).filter(stamp -> !stamp.digest().equals(view.digest()));
            if (other.filter(stamp -> stamp.runId().equals(warehouse.run().id()))
                    .isPresent()) {
                throw new Failure(
                        ErrorCode.VIEW_REPLACED,
                        ("Another item or branch of this run gave %s a different definition before this"
                                        + " one could read it.")
                                .formatted(view.name()),
                        "Give each its own View Name, such as STG_${incremental.param.item}, and start a new run.");
            }
            if (other.isPresent()) {
                final Ticket own = warehouse.run().ticket();
                if (own != null) {
                    // A run that has expired lost its views to the next one, as it should.
                    SequenceTable.of(warehouse, own).requireOpen("");
                }
                throw new Failure(
                        ErrorCode.VIEW_REPLACED,
                        "Another run gave %s a different definition before this run could load it."
                                .formatted(view.name()),
                        "Start the run again. Put LoadSequence before the views, so that runs that share"
                                + " them take turns.");
            }
        }
        return stamps;
    }

    private void claim(final Description view, final String digest, final Runnable ddl) {
        view.requireNot(Description.State.TABLE, "View Name");
        final Run run = warehouse.run();
        final Optional<ViewStamp> rival = view.stamp()
                .filter(stamp ->
                        !stamp.runId().equals(run.id()) && !stamp.digest().equals(digest));
        // An expired run's window holds all that the table needs too, and asking is a round trip.
        final boolean harmless = warehouse.dialect().has(Trait.COSTLY_STATEMENTS)
                && view.stamp()
                        .filter(stamp ->
                                stamp.window() != null && stamp.digest().equals(digest))
                        .isPresent();
        if (!run.dryRun() && !harmless) {
            requireTurn(view.name(), rival.orElse(null));
        }
        warehouse.define(view.name(), () -> {
            if (warehouse.dialect().has(Trait.TRANSACTIONAL_DDL) && !run.dryRun()) {
                final Optional<ViewStamp> latest =
                        catalog.stampsOfViews(List.of(view.name()), "Look Up").getFirst();
                if (!latest.equals(view.stamp())
                        && latest.filter(stamp -> !stamp.digest().equals(digest))
                                .isPresent()) {
                    throw new Busy("another run that has just defined " + view.name());
                }
            }
            ddl.run();
        });
    }

    private void requireTurn(final Relation view, final @Nullable ViewStamp rival) {
        final Ticket own = warehouse.run().ticket();
        final Ticket other = rival == null ? null : rival.ticket();
        final List<String> open = new ArrayList<>();
        if (own != null) {
            open.addAll(SequenceTable.of(warehouse, own).requireOpen(rival == null ? "" : rival.runId()));
        }
        if (rival == null || other == null) {
            return;
        }
        if (own == null || !own.table().equals(other.table())) {
            final SequenceTable table = SequenceTable.of(warehouse, other);
            if (catalog.lookUp(table.name()).exists()) {
                open.addAll(table.liveAmong(rival.runId()));
            }
        }
        if (open.contains(rival.runId())) {
            throw new Busy("run %d (%s) to finish with %s".formatted(other.number(), rival.runId(), view));
        }
    }

    private void create(final Description view, final String query, final String comment) {
        final Stage create = createStage(view.name(), query, comment);
        if (!warehouse.dialect().has(Trait.BOUND_VIEWS)
                || !view.exists()
                || warehouse.run().dryRun()) {
            warehouse.executor().write(create);
            return;
        }
        if (keepsColumns(view.columns().list(), catalog.shape(query)) && tryWrite(create)) {
            return;
        }
        final Relation successor = view.name().companion(warehouse.syntax(), "NEXT");
        warehouse.executor().write(createStage(successor, query, comment));
        final Map<String, String> names = Map.of(
                "view", warehouse.literal(view.name().toString()),
                "successor", warehouse.literal(successor.toString()),
                "retired",
                        warehouse.literal(
                                view.name().companion(warehouse.syntax(), "OLD").name()));
        warehouse.write("Name Views", "view/name-swap", names);
        warehouse.write("Reshape View", "view/swap", Map.of());
        warehouse
                .journal()
                .inform("The columns of %s changed. It keeps its grants and readers.".formatted(view.name()));
    }

    private static boolean keepsColumns(final List<Column> before, final List<Column> after) {
        return before.size() <= after.size()
                && IntStream.range(0, before.size())
                        .allMatch(index ->
                                before.get(index).name().equals(after.get(index).name()));
    }

    /** A changed type or collation shows only when the warehouse refuses the statement. */
    private boolean tryWrite(final Stage create) {
        warehouse.executor().write(new Stage("Set Savepoint", "SAVEPOINT incremental_view"));
        try {
            warehouse.executor().write(create);
            return true;
        } catch (final StageFailure e) {
            if (e.fault() != Fault.VIEW_SHAPE) {
                throw e;
            }
            warehouse.journal().forgetLastStage();
            warehouse.executor().write(new Stage("Return To Savepoint", "ROLLBACK TO SAVEPOINT incremental_view"));
            return false;
        }
    }

    private Stage createStage(final Relation name, final String query, final String comment) {
        return warehouse.stage("Create View", "view/create", Map.of("view", name, "query", query, "comment", comment));
    }

    private void stamp(final Relation name, final String comment) {
        warehouse.write("Stamp View", "view/comment", Map.of("view", name, "comment", comment));
    }

    private String comment(final ViewStamp stamp) {
        return warehouse.literal(Json.write(stamp));
    }
}
