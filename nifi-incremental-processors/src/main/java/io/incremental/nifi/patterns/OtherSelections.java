package io.incremental.nifi.patterns;

import io.incremental.nifi.catalog.Catalog;
import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.catalog.ViewStamp;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.run.Inputs;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.run.Logic;
import io.incremental.nifi.run.Phase;
import io.incremental.nifi.sql.Relation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * The views behind a source whose branches another run has selected. Rows that such a view leaves out have not left
 * the source.
 *
 * @param views those views as they are now, to be checked again once they have been read
 * @param partial one of them that leaves branches out
 */
public record OtherSelections(List<Lineage.View> views, Optional<Relation> partial) {
    public static final OtherSelections NONE = new OtherSelections(List.of(), Optional.empty());
    /** The objects that are described already need no second look. A deploy selects nothing itself. */
    public static OtherSelections behind(
            final RunContext context, final Lineage lineage, final Inputs inputs, final List<Description> described) {
        final List<Relation> names = inputs.selecting().stream()
                .filter(name -> context.run().phase() == Phase.DEPLOY
                        || lineage.views().stream()
                                .noneMatch(view -> view.name().equals(name)))
                .toList();
        final Map<Relation, Optional<ViewStamp>> stamps = new HashMap<>();
        described.forEach(object -> stamps.put(object.name(), object.stamp()));
        final List<Relation> unknown =
                names.stream().filter(name -> !stamps.containsKey(name)).toList();
        if (!unknown.isEmpty()) {
            final List<Optional<ViewStamp>> found = new Catalog(context, lineage).stampsOfViews(unknown, "Look Up");
            IntStream.range(0, unknown.size()).forEach(index -> stamps.put(unknown.get(index), found.get(index)));
        }

        final List<Lineage.View> views = new ArrayList<>();
        final List<Relation> partial = new ArrayList<>();
        for (final Relation name : names) {
            stamps.getOrDefault(name, Optional.empty()).ifPresent(stamp -> {
                views.add(new Lineage.View(name, stamp.digest(), Lineage.Feed.PLAIN, Logic.UNKNOWN));
                if (!Objects.requireNonNullElse(stamp.inputs(), Inputs.NONE)
                        .hidden()
                        .isEmpty()) {
                    partial.add(name);
                }
            });
        }
        return new OtherSelections(views, partial.stream().findFirst());
    }

    /** What a run knows about the source's rows, and that branches may be missing. */
    public Lineage.Feed in(final RunContext context, final Lineage.Feed feed) {
        return partial.isEmpty() || context.run().phase() != Phase.RUN
                ? feed
                : new Lineage.Feed(
                        List.of(),
                        feed.distinct(),
                        feed.windowed(),
                        true,
                        feed.labels(),
                        feed.origins(),
                        feed.queried());
    }

    /** The lineage for a reader that must fail if one of the views changes while it reads. */
    public Lineage watchedBy(final Lineage lineage) {
        Lineage watching = lineage;
        for (final Lineage.View view : views) {
            watching = watching.with(view);
        }
        return watching;
    }

    /** Fails a run that needs every branch. The consequence completes a sentence. */
    public void requireAll(final RunContext context, final String consequence) {
        if (partial.isPresent() && context.run().phase() == Phase.RUN) {
            throw Failure.badData(
                    "%s selects by suffix, and does not show all of its branches at present, so %s."
                            .formatted(partial.get(), consequence),
                    "Run the job that defines it for all branches first,"
                            + " or read a RunView that has no Filter By Source Suffix.");
        }
    }
}
