package io.incremental.nifi.patterns;

import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.run.Lineage;

/** One processor's work for one run. A run, a dry run and the Verify button all go through it. */
public interface Planner {
    Result carryOut(RunContext context, Lineage lineage);
}
