package io.incremental.nifi.patterns.foreach;

import io.incremental.nifi.error.Plural;
import io.incremental.nifi.patterns.Planner;
import io.incremental.nifi.patterns.Result;
import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.run.Item;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.run.Parameters;
import io.incremental.nifi.template.UserTemplate;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Lists a run's items. Equal items would be the same work under the same run id, so only the first is kept. */
public record ForEachPlanner(Function<RunContext, List<Map<String, String>>> source) implements Planner {
    public static ForEachPlanner ofQuery(final UserTemplate query, final Lineage lineage) {
        return new ForEachPlanner(context -> {
            final String sql = query.renderQuery(context.syntax(), context.variables(null, lineage.source()));
            return context.executor()
                    .ask(context.stage("List Items", "query/limit", Map.of("query", sql, "limit", Item.MAX_COUNT + 1)))
                    .asParameters();
        });
    }

    @Override
    public Result carryOut(final RunContext context, final Lineage lineage) {
        final List<Map<String, String>> listed = source.apply(context);
        Items.requireCount(listed.size());
        final List<Map<String, String>> items = listed.stream().distinct().toList();
        // A field that no run could carry fails the run here, before any item starts.
        items.forEach(item -> context.run().with(new Parameters(item)));
        if (items.size() < listed.size()) {
            context.warn(Plural.format(
                    listed.size() - items.size(),
                    "%d of %d items {repeats|repeat} an earlier one, and {was|were} left out.",
                    listed.size() - items.size(),
                    listed.size()));
        }
        context.inform("The number of items is %d.".formatted(items.size()));
        return Result.of(context, lineage).fanningOut(items);
    }
}
