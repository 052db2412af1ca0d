package io.incremental.nifi.patterns.runsql;

import io.incremental.nifi.bookkeeping.RunViews;
import io.incremental.nifi.bookkeeping.SequenceTable;
import io.incremental.nifi.bookkeeping.StageLog;
import io.incremental.nifi.catalog.Catalog;
import io.incremental.nifi.dialect.Fault;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.plan.StageFailure;
import io.incremental.nifi.run.Json;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.run.Parameters;
import io.incremental.nifi.run.Phase;
import io.incremental.nifi.run.RunNumber;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.template.UserStage;
import io.incremental.nifi.template.UserTemplate;
import io.incremental.nifi.template.Variables;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The stages of one phase, and the query whose row becomes parameters. */
final class UserStages {
    private static final String PARAMETER_STAGE = "Parameter Query";

    private final RunContext context;
    private final Lineage lineage;
    private final RunSqlSpec spec;
    private final Phase phase;
    private final boolean single;
    private final Map<UserStage, Handling> stages = new LinkedHashMap<>();
    private final Optional<String> query;
    private final StageLog log;

    /** The parameters as the log keeps them. */
    record Found(Map<String, String> parameters) {}

    UserStages(final RunContext context, final Lineage lineage, final RunSqlSpec spec, final @Nullable Relation table) {
        this.context = context;
        this.lineage = lineage;
        this.spec = spec;
        this.phase = context.run().phase();
        // Deploy and Undeploy are DDL, which not every warehouse can hold in a transaction.
        this.single = spec.singleTransaction()
                && (phase == Phase.RUN || context.dialect().transactionalDdl());
        this.log = new StageLog(context, context.resolve(spec.log()));
        final Variables variables = context.variables(table, lineage.source());
        this.query = Optional.ofNullable(spec.parameterQuery())
                .map(template -> template.renderQuery(context.syntax(), variables));
        final UserTemplate sql = spec.sql();
        for (final UserStage stage : sql == null ? List.<UserStage>of() : sql.render(context.syntax(), variables)) {
            // A stage that names no phase may change rows, which Deploy must not.
            if (phase == Phase.RUN
                    ? stage.runsIn(phase.label())
                    : stage.phases().contains(phase.label())) {
                stages.put(stage, Handling.of(context.dialect(), stage, single));
            }
        }
    }

    Parameters send() {
        if (phase == Phase.UNDEPLOY) {
            final Map<String, String> found = tryQuery();
            if (single) {
                context.inTransaction(() -> write(stages.keySet()));
            } else {
                write(stages.keySet());
            }
            log.undeploy(spec.dropWithRows());
            return new Parameters(found);
        }
        log.prepare();
        final RunNumber ticket = context.run().ticket();
        if (ticket != null && !spec.afterFinish()) {
            context.onWritten(() -> SequenceTable.of(context, ticket).requireOpen(""));
        }
        return new Parameters(
                phase == Phase.RUN ? context.onWritten(this::sendAndAsk, this::sendAndTry) : sendAndTry());
    }

    private Map<String, String> sendAndAsk() {
        return (single ? sendTogether(query) : sendEach(query))
                .flatMap(json -> Json.read(json, Found.class))
                .map(Found::parameters)
                .orElse(Map.of());
    }

    private Map<String, String> sendAndTry() {
        if (single) {
            sendTogether(Optional.empty());
        } else {
            sendEach(Optional.empty());
        }
        return tryQuery();
    }

    private Optional<String> sendTogether(final Optional<String> asked) {
        final String names = stages.keySet().stream().map(UserStage::name).collect(Collectors.joining(", "));
        final String sql = stages.keySet().stream().map(UserStage::sql).collect(Collectors.joining(";"));
        return Optional.of(
                log.atomically(key(names, sql + query.orElse("")), names.isEmpty() ? PARAMETER_STAGE : names, () -> {
                    write(stages.keySet());
                    return asked.map(this::requireRow).orElse("");
                }));
    }

    /** The row is logged too: later loads know a replay by their parameters, so those must come out the same. */
    private Optional<String> sendEach(final Optional<String> asked) {
        stages.forEach((stage, handling) -> {
            final String key = key(stage.name(), stage.sql());
            final Supplier<String> work = () -> write(List.of(stage));
            switch (handling) {
                case TRANSACTIONAL -> log.atomically(key, stage.name(), work);
                case ALONE -> log.once(key, stage.name(), work);
                case SESSION -> write(List.of(stage));
            }
        });
        return asked.map(sql -> log.atomically(key(PARAMETER_STAGE, sql), PARAMETER_STAGE, () -> requireRow(sql)));
    }

    private String write(final Collection<UserStage> some) {
        for (final UserStage stage : some) {
            context.executor().writeForUser(stage, false);
            checkViews(stage.sql());
        }
        return "";
    }

    private String requireRow(final String sql) {
        final List<Map<String, String>> rows = ask(sql);
        checkViews(sql);
        if (rows.size() != 1) {
            throw Failure.badData(
                    "Parameter Query returned %s.".formatted(rows.isEmpty() ? "no row" : "more than one row"),
                    "Make it return exactly one, for example with MAX or LIMIT 1. For several rows, use ForEach.");
        }
        return Json.write(new Found(
                context.run().with(new Parameters(rows.getFirst())).parameters().asMap()));
    }

    /** Later templates need the parameters in every phase, but only a real run is sure to have the query's tables. */
    private Map<String, String> tryQuery() {
        try {
            final List<Map<String, String>> rows = query.map(this::ask).orElse(List.of(Map.of()));
            if (rows.size() == 1) {
                return rows.getFirst();
            }
        } catch (final StageFailure e) {
            if (e.fault() != Fault.MISSING_OBJECT) {
                throw e;
            }
            context.journal().forgetLastStage();
        }
        context.warn("Parameter Query has no single row to read yet, so it set no parameters.");
        return Map.of();
    }

    private List<Map<String, String>> ask(final String sql) {
        return context.executor()
                .ask(context.stage(PARAMETER_STAGE, "query/limit", Map.of("query", sql, "limit", 2)))
                .asParameters();
    }

    private void checkViews(final String sql) {
        if (phase == Phase.RUN) {
            new RunViews(context, new Catalog(context, lineage)).requireUnchanged(lineage.views(), sql);
        }
    }

    private String key(final String stage, final String sql) {
        return context.workKey(spec.processor(), stage, sql);
    }
}
