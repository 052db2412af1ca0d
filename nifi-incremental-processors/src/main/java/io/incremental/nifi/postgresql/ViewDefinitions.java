package io.incremental.nifi.postgresql;

import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.catalog.ViewStamp;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.sql.Digest;
import io.incremental.nifi.sql.Relation;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Tells whether defining a view again would change it, where a view is bound to what it reads. The same query is not
 * enough: its table may have been renamed and replaced, or someone may have replaced the view.
 */
record ViewDefinitions(Warehouse warehouse) {
    /** What a query leaves to be filled in when the view is made: lists of columns, and the time. */
    private static final Pattern OPEN_ENDED =
            Pattern.compile("(?i)\\*|\\b(?:NATURAL|TABLE|now|today|tomorrow|yesterday)\\b");

    /** A digest of the query, and of the view that it has just made. */
    String of(final Relation view, final String query) {
        return Digest.of(query, read(view));
    }

    /** That digest, if the view is what the query would make now. */
    Optional<String> unchanged(final Description view, final String query) {
        return view.stamp().map(ViewStamp::definition).filter(stamped -> {
            final String present = read(view.name());
            return stamped.equals(Digest.of(query, present))
                    && (!OPEN_ENDED.matcher(query).find() || present.equals(tryOut(view.name(), query)));
        });
    }

    private String tryOut(final Relation view, final String query) {
        final Relation trial = warehouse.scratch(view, "VIEW");
        warehouse.write("Try View", "view/create", Map.of("view", trial, "query", query));
        final String definition = read(trial);
        warehouse.write("Drop Trial View", "view/drop", Map.of("view", trial));
        return definition;
    }

    private String read(final Relation view) {
        return warehouse
                .read("Read View", "view/definition", Map.of("name", warehouse.literal(view.toString())))
                .getFirst()
                .text(0);
    }
}
