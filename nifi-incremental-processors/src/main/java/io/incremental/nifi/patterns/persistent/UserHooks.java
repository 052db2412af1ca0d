package io.incremental.nifi.patterns.persistent;

import io.incremental.nifi.error.Failure;
import io.incremental.nifi.load.LoadHooks;
import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.run.Load;
import io.incremental.nifi.run.Phase;
import io.incremental.nifi.template.UserStage;
import io.incremental.nifi.template.UserTemplate;
import io.incremental.nifi.template.Variables;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Pre-SQL and Post-SQL. */
record UserHooks(RunContext context, List<UserStage> pre, List<UserStage> post) implements LoadHooks {
    private static final Set<String> TRANSACTION_CONTROL =
            Set.of("BEGIN", "START", "COMMIT", "END", "ROLLBACK", "ABORT");
    private static final Set<String> DML =
            Set.of("SELECT", "WITH", "INSERT", "UPDATE", "DELETE", "MERGE", "TRUNCATE", "CALL");

    static LoadHooks of(final RunContext context, final PersistentStageSpec spec, final Variables variables) {
        final List<UserStage> pre = stages(context, spec.preSql(), variables);
        final List<UserStage> post = stages(context, spec.postSql(), variables);
        return pre.isEmpty() && post.isEmpty() ? NONE : new UserHooks(context, pre, post);
    }

    @Override
    public boolean mayChangeRows() {
        return true;
    }

    @Override
    public void before() {
        pre.forEach(stage -> context.executor().writeForUser(stage, false));
    }

    @Override
    public void after(final List<Load> loads) {
        post.forEach(stage -> context.executor().writeForUser(stage, false));
    }

    /** A stage that a run sends may change rows, so Deploy and Undeploy send only the stages that are theirs alone. */
    private static List<UserStage> stages(
            final RunContext context, final @Nullable UserTemplate template, final Variables variables) {
        final Phase phase = context.run().phase();
        final List<UserStage> stages = template == null ? List.of() : template.render(context.syntax(), variables);
        return stages.stream()
                .filter(stage ->
                        stage.runsIn(phase.label()) && (phase == Phase.RUN || !stage.runsIn(Phase.RUN.label())))
                .map(stage -> phase == Phase.RUN ? insideTransaction(context, stage) : stage)
                .toList();
    }

    private static UserStage insideTransaction(final RunContext context, final UserStage stage) {
        final String keyword = stage.firstKeyword();
        if (TRANSACTION_CONTROL.contains(keyword) || !(context.dialect().transactionalDdl() || DML.contains(keyword))) {
            throw Failure.invalidTemplate(
                    "The stage %s starts with %s, which could end the load's transaction."
                            .formatted(Failure.excerpt(stage.name()), Failure.excerpt(keyword)),
                    "Remove it, or limit it to the Deploy phase with #stage('Name', 'Deploy').");
        }
        return stage;
    }
}
