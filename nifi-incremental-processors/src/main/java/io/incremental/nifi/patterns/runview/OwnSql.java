package io.incremental.nifi.patterns.runview;

import io.incremental.nifi.catalog.Catalog;
import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.patterns.InputSearch;
import io.incremental.nifi.patterns.NamedObjects;
import io.incremental.nifi.patterns.Sources;
import io.incremental.nifi.patterns.ViewScope;
import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.run.BranchSelection;
import io.incremental.nifi.run.Inputs;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.run.Logic;
import io.incremental.nifi.run.Phase;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.template.UserTemplate;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What is known about a view that the user's own SQL defines. */
record OwnSql(Description view, UserTemplate template, Logic logic, Inputs inputs, Deriving deriving) {
    private static final String RUN_VALUES = "parameters|run";
    /** The SQL is the template as this run rendered it. */
    static OwnSql read(
            final RunContext context,
            final Lineage lineage,
            final Relation view,
            final @Nullable Relation source,
            final UserTemplate template,
            final String sql) {
        final Catalog catalog = new Catalog(context, lineage);
        final ViewScope scope = new ViewScope(context, view);
        // The source counts wherever the query names it.
        final List<Relation> names = Stream.concat(
                        scope.candidatesIn(sql).stream(),
                        Stream.ofNullable(source).filter(name -> name.isNamedIn(sql) && !name.equals(view)))
                .distinct()
                .toList();
        final InputSearch search = new InputSearch(context, catalog, lineage, names);
        final List<Description> found =
                catalog.lookUp(Stream.concat(Stream.of(view), names.stream()).toList(), "Look Up");
        final List<Description> read = Stream.concat(
                        scope.readBy(sql, found).stream(),
                        found.stream().skip(1).filter(object -> object.name().equals(source)))
                .distinct()
                .toList();
        Sources.noteRead(context, read);

        final Stream<Logic> ofViews = lineage.views().stream()
                .filter(other -> !other.name().equals(view) && other.name().isNamedIn(sql))
                .map(Lineage.View::logic);
        final Stream<Logic> ofSource = read.stream()
                .filter(object -> object.name().equals(source))
                .map(object -> Sources.logic(lineage, object));
        final Logic logic = Logic.of(
                view,
                Optional.of(template.digest()),
                Stream.concat(ofViews, ofSource).toList());

        // Only the SQL knows its branches, so ALL stands for whichever it leaves out.
        final boolean all = context.run().phase() == Phase.RUN
                && context.run().parameters().selection().suffixes().isEmpty();
        final Inputs inputs =
                search.ofQuery(scope, sql, read, template.mentions(RUN_VALUES + "|" + NamedObjects.CLOCK));
        return new OwnSql(
                found.getFirst(),
                template,
                logic,
                template.mentions(BranchSelection.PARAMETER)
                        ? inputs.selectedBy(view, all ? List.of() : List.of(BranchSelection.ALL))
                        : inputs,
                new Deriving(context, view, read));
    }

    /** Whether the SQL can give other rows although no table has changed. */
    boolean varies() {
        return template.mentions(RUN_VALUES + "|" + NamedObjects.CLOCK);
    }

    boolean selectsBySuffix() {
        return inputs.selecting().contains(view.name());
    }

    /** Whether the view holds rows that a run's values chose, and that a deploy's values would replace. */
    boolean isLiveWithOtherValues(final String digest) {
        return view.stamp()
                .filter(stamp -> !stamp.digest().equals(digest))
                .filter(stamp -> selectsBySuffix()
                        || (template.mentions(RUN_VALUES)
                                && logic.changedSince(Objects.requireNonNullElse(stamp.logic(), Logic.UNKNOWN))
                                        .isEmpty()))
                .isPresent();
    }
}
