package io.incremental.nifi.snowflake;

import io.incremental.nifi.catalog.Catalog;
import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.catalog.ViewDdl;
import io.incremental.nifi.catalog.ViewStamp;
import io.incremental.nifi.dialect.Fault;
import io.incremental.nifi.plan.Busy;
import io.incremental.nifi.plan.Stage;
import io.incremental.nifi.plan.StageFailure;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.run.Json;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Digest;
import io.incremental.nifi.sql.Relation;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Replacing a view drops its policies, its tags and SECURE, so a view that has any is altered instead. Its stamp says
 * what the last run found, and for which query. That lets the next one check it and change the view in one call.
 */
final class SnowflakeViews implements ViewDdl {
    private static final String STAGE = "Create View";
    private static final Pattern STAR = Pattern.compile("(?<!\\()\\*");

    /** What the template view/protection says of a view. */
    private enum Guard {
        PLAIN,
        GOVERNED,
        SECURE
    }

    /** DDL commits at once, so the stamp must be part of the statement. */
    @Override
    public void define(
            final Warehouse warehouse,
            final Catalog catalog,
            final Description view,
            final String query,
            final ViewStamp stamp) {
        final String live = view.stamp().map(ViewStamp::definition).orElse("");
        // A star follows the columns of its table, although the query stays the same.
        final boolean mayChangeColumns =
                !live.endsWith(Digest.of(query)) || STAR.matcher(query).find();
        final Change change = new Change(warehouse, view.name(), query, stamp, mayChangeColumns);
        if (view.state() != Description.State.VIEW) {
            warehouse.executor().write(change.statement("view/create", Guard.PLAIN));
            return;
        }
        final Guard expected = guard(live.replaceFirst(" .*", "")).orElse(Guard.PLAIN);
        if (change.attempt(expected).flatMap(change::attempt).isPresent()) {
            throw new Busy("someone to finish changing the policies of " + view.name());
        }
    }

    private static Optional<Guard> guard(final String name) {
        return Arrays.stream(Guard.values())
                .filter(guard -> guard.name().equals(name))
                .findFirst();
    }

    private record Change(Warehouse warehouse, Relation view, String query, ViewStamp stamp, boolean mayChangeColumns) {
        /** Empty if the view was changed. Otherwise it is what was found in place of the expected. */
        Optional<Guard> attempt(final Guard expected) {
            if (expected != Guard.PLAIN && mayChangeColumns) {
                protection().requireColumnsKept(warehouse, view, this::wantedColumns);
            }
            try {
                return sendIf(expected, statement(expected == Guard.PLAIN ? "view/create" : "view/alter", expected));
            } catch (final StageFailure e) {
                if (expected == Guard.PLAIN || e.fault() != Fault.OTHER) {
                    throw e;
                }
                replace(expected, e);
                return Optional.empty();
            }
        }

        /** If Snowflake cannot parse the script, its two steps are sent on their own. */
        private Optional<Guard> sendIf(final Guard expected, final Stage change) {
            final String name = warehouse.literal(view.toString());
            final Map<String, ?> model = Map.of(
                    "name",
                    name,
                    "protection",
                    protectionIn("incr_ddl"),
                    "expected",
                    expected.name(),
                    "statement",
                    change.sql());
            try {
                return warehouse.readBack(STAGE, "view/guarded", model).stream()
                        .findFirst()
                        .flatMap(row -> guard(row.text(0)));
            } catch (final StageFailure e) {
                if (!e.isSyntaxError()) {
                    throw e;
                }
                warehouse.journal().forgetLastStage();
            }
            final String protection = protectionIn("GET_DDL('VIEW', %s)".formatted(name));
            final Guard found = Guard.valueOf(warehouse
                    .read("Read Policies", "catalog/value", Map.of("expression", protection))
                    .getFirst()
                    .text(0));
            if (found != expected) {
                return Optional.of(found);
            }
            warehouse.executor().write(change);
            return Optional.empty();
        }

        /** Only in a view does a name without a schema mean an object of the view's schema. */
        private List<Column> wantedColumns() {
            final Relation trial = warehouse.scratch(view, "TRIAL");
            warehouse.write("Try Query", "view/trial", Map.of("view", trial, "query", query));
            return warehouse.thenDrop(
                    List.of(warehouse.stage("Drop Trial View", "view/drop", Map.of("view", trial))),
                    () -> new Catalog(warehouse, Lineage.NONE).shape("SELECT * FROM " + trial));
        }

        private String protectionIn(final String ddl) {
            return warehouse.render("view/protection", Map.of("ddl", ddl));
        }

        private Protection protection() {
            return Protection.of(warehouse, "VIEW", List.of(view)).getFirst();
        }

        /** Altering cannot put columns in another order. */
        private void replace(final Guard guard, final StageFailure altering) {
            final Protection protection = protection();
            if (protection.forbidsReplacing()) {
                throw protection.refusal(view, altering);
            }
            warehouse.executor().write(statement("view/replace", guard));
        }

        Stage statement(final String template, final Guard guard) {
            return warehouse.stage(
                    STAGE,
                    template,
                    Map.of(
                            "view",
                            view,
                            "kind",
                            guard == Guard.SECURE ? "SECURE VIEW" : "VIEW",
                            "query",
                            query,
                            "comment",
                            warehouse.literal(Json.write(
                                    guard == Guard.PLAIN ? stamp : stamp.defining(guard + " " + Digest.of(query))))));
        }
    }
}
