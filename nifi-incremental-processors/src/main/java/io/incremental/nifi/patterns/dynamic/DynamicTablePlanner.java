package io.incremental.nifi.patterns.dynamic;

import io.incremental.nifi.bookkeeping.BookkeepingSchema;
import io.incremental.nifi.catalog.UnknownShape;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.patterns.OtherSelections;
import io.incremental.nifi.patterns.Planner;
import io.incremental.nifi.patterns.Result;
import io.incremental.nifi.patterns.Sources;
import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.run.Load;
import io.incremental.nifi.run.Phase;
import io.incremental.nifi.schedule.NativeRefresh;
import io.incremental.nifi.sql.Relation;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

public record DynamicTablePlanner(DynamicTableSpec spec) implements Planner {
    @Override
    public Result carryOut(final RunContext context, final Lineage lineage) {
        final Relation table = context.resolve(spec.table());
        final Lineage next = lineage.producing(table, Lineage.Feed.PLAIN);
        final Optional<NativeRefresh.Provider> provider = context.dialect().extension(NativeRefresh.Provider.class);
        if (provider.isEmpty()) {
            new BookkeepingSchema(context, table).find();
        }
        final DeclaredTable declared = provider.isPresent()
                ? new NativeTable(context, table, spec.refresh(), provider.get())
                : new RefreshedTable(context, lineage, table, spec.refresh());
        if (context.run().phase() == Phase.UNDEPLOY) {
            declared.undeploy(spec.dropWithRows());
            return Result.of(context, next);
        }
        try {
            final Input input = new Input(context, lineage, spec, table);
            requireWholeInput(lineage, input, table);
            final Definition definition = new Definition(
                    context,
                    spec.mode(),
                    spec.rules(),
                    input,
                    provider.isEmpty() || spec.rules().surrogateKey() != null);
            Sources.noteRead(context, input.named());
            final OtherSelections selections = input.selections(lineage);
            selections.requireAll(context, "%s would lose the rows of the others".formatted(table));
            final List<Load> loads = declared.keep(definition, selections);
            final Supplier<Lineage> planned = () ->
                    next.with(new Lineage.Planned(table, definition.columns().list()));
            return new Result(context.run(), context.onWritten(() -> next, planned), loads);
        } catch (final UnknownShape e) {
            // Later processors may name this table, and must not take it for missing.
            context.warn(String.valueOf(e.getMessage()));
            return Result.of(context, next.planning(table, List.of()));
        }
    }

    private void requireWholeInput(final Lineage lineage, final Input input, final Relation table) {
        final Relation upstream = lineage.source();
        if (lineage.feed().windowed()
                && upstream != null
                && spec.source() == null
                && upstream.isNamedIn(input.from())) {
            throw Failure.invalidSetting(
                    "%s holds only an incremental window, so %s would lose every older row.".formatted(upstream, table),
                    "Set Source to a whole table. To keep just the window, name its view in Source.");
        }
    }
}
