package io.incremental.nifi.patterns.sqltest;

import io.incremental.nifi.load.quality.TestSuite;
import io.incremental.nifi.load.quality.Tested;
import io.incremental.nifi.patterns.Planner;
import io.incremental.nifi.patterns.Result;
import io.incremental.nifi.patterns.Sources;
import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.run.Phase;
import io.incremental.nifi.sql.ObjectName;
import io.incremental.nifi.sql.Relation;
import org.jspecify.annotations.Nullable;

public record SqlTestPlanner(TestSuite tests, @Nullable ObjectName source) implements Planner {
    @Override
    public Result carryOut(final RunContext context, final Lineage lineage) {
        if (context.run().phase() == Phase.RUN) {
            final Relation table = source == null ? lineage.source() : context.resolve(source);
            tests.run(
                    new Tested(
                            context,
                            lineage,
                            () -> table == null ? Sources.resolve(context, lineage, null, "Source") : table),
                    table);
        }
        return Result.of(context, lineage);
    }
}
