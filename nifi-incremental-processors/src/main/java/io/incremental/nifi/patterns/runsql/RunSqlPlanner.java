package io.incremental.nifi.patterns.runsql;

import io.incremental.nifi.patterns.Planner;
import io.incremental.nifi.patterns.Result;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.run.Parameters;
import io.incremental.nifi.run.Run;
import io.incremental.nifi.sql.ObjectName;
import io.incremental.nifi.sql.Relation;
import java.util.List;

public record RunSqlPlanner(RunSqlSpec spec) implements Planner {
    @Override
    public Result carryOut(final Warehouse warehouse, final Lineage lineage) {
        final ObjectName named = spec.table();
        final Relation table = named == null ? null : warehouse.resolve(named);
        final Parameters found = new UserStages(warehouse, lineage, spec, table).send();
        final Run run = warehouse.run().with(found);
        if (table == null) {
            return new Result(run, lineage, List.of());
        }
        final Lineage next = lineage.producing(table, Lineage.Feed.PLAIN);
        return new Result(
                run,
                warehouse.executor().onWritten(() -> next, () -> next.with(new Lineage.Planned(table, List.of()))),
                List.of());
    }
}
