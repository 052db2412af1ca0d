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
import io.incremental.nifi.sql.Relation;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Replacing a view drops its policies, its tags and SECURE, so a view that has any is altered instead. Its stamp says
 * what the last run found, which lets the next one check that and change the view in one call.
 */
final class SnowflakeViews implements ViewDdl {
    private static final String STAGE = "Create View";

    private enum Guard {
        PLAIN,
        GOVERNED,
        SECURE;

        /** By the same rule as the template view/guarded. */
        static Guard in(final String ddl) {
            final String text = ddl.toUpperCase(Locale.ROOT);
            if (text.startsWith("CREATE OR REPLACE SECURE ")) {
                return SECURE;
            }
            return Stream.of(" POLICY ", "WITH TAG", "WITH DATA METRIC").anyMatch(text::contains) ? GOVERNED : PLAIN;
        }
    }

    /** DDL commits at once, so the stamp must be part of the statement. */
    @Override
    public void define(
            final Warehouse warehouse,
            final Catalog catalog,
            final Description view,
            final String query,
            final ViewStamp stamp) {
        final Change change = new Change(warehouse, view.name(), query, stamp);
        if (view.state() != Description.State.VIEW) {
            warehouse.executor().write(change.statement("view/create", Guard.PLAIN));
            return;
        }
        final Guard expected = view.stamp()
                .map(ViewStamp::definition)
                .flatMap(SnowflakeViews::guard)
                .orElse(Guard.PLAIN);
        if (change.attempt(expected).flatMap(change::attempt).isPresent()) {
            throw new Busy("someone to finish changing the policies of " + view.name());
        }
    }

    private static Optional<Guard> guard(final String name) {
        return Arrays.stream(Guard.values())
                .filter(guard -> guard.name().equals(name))
                .findFirst();
    }

    private record Change(Warehouse warehouse, Relation view, String query, ViewStamp stamp) {
        /** Empty if the view was changed. Otherwise it is what was found in place of the expected. */
        Optional<Guard> attempt(final Guard expected) {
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
            final Map<String, ?> model = Map.of("name", name, "expected", expected.name(), "statement", change.sql());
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
            final Guard found = Guard.in(warehouse
                    .read("Read Policies", "catalog/ddl", Map.of("kind", "'VIEW'", "objects", List.of(name)))
                    .getFirst()
                    .text(0));
            if (found != expected) {
                return Optional.of(found);
            }
            warehouse.executor().write(change);
            return Optional.empty();
        }

        /** Altering cannot put columns in another order. */
        private void replace(final Guard guard, final StageFailure altering) {
            final Protection protection =
                    Protection.of(warehouse, "VIEW", List.of(view)).getFirst();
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
                            warehouse.literal(
                                    Json.write(guard == Guard.PLAIN ? stamp : stamp.defining(guard.name())))));
        }
    }
}
