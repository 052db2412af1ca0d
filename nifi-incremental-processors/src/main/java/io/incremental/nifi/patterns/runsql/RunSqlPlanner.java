package io.incremental.nifi.patterns.runsql;

import io.incremental.nifi.patterns.Planner;
import io.incremental.nifi.patterns.Result;
import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.run.Parameters;
import io.incremental.nifi.run.Run;
import io.incremental.nifi.sql.ObjectName;
import io.incremental.nifi.sql.Relation;
import java.util.List;

public record RunSqlPlanner(RunSqlSpec spec) implements Planner {
    @Override
    public Result carryOut(final RunContext context, final Lineage lineage) {
        final ObjectName named = spec.table();
        final Relation table = named == null ? null : context.resolve(named);
        final Parameters found = new UserStages(context, lineage, spec, table).send();
        final Run run = context.run().with(found);
        if (table == null) {
            return new Result(run, lineage, List.of());
        }
        final Lineage next = lineage.producing(table, Lineage.Feed.PLAIN);
        return new Result(
                run, context.onWritten(() -> next, () -> next.with(new Lineage.Planned(table, List.of()))), List.of());
    }
}
