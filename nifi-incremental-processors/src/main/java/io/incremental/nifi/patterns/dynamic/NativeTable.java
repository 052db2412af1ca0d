package io.incremental.nifi.patterns.dynamic;

import io.incremental.nifi.bookkeeping.SequenceTable;
import io.incremental.nifi.catalog.Catalog;
import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.catalog.ViewStamp;
import io.incremental.nifi.late.ReloadParameters;
import io.incremental.nifi.patterns.OtherSelections;
import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.run.Load;
import io.incremental.nifi.run.Phase;
import io.incremental.nifi.run.RowCounts;
import io.incremental.nifi.run.RunNumber;
import io.incremental.nifi.schedule.NativeRefresh;
import io.incremental.nifi.schedule.RefreshPolicy;
import io.incremental.nifi.sql.Digest;
import io.incremental.nifi.sql.Relation;
import java.util.List;
import java.util.Optional;

/** A table that the warehouse refreshes itself. */
record NativeTable(RunContext context, Relation table, RefreshPolicy policy, NativeRefresh.Provider provider)
        implements DeclaredTable {
    @Override
    public List<Load> keep(final Definition definition, final OtherSelections selections) {
        final String select = definition.select();
        final String digest = Digest.of(
                select, (policy.method() == RefreshPolicy.Method.FULL) + (policy.isTransient() ? " transient" : ""));
        final Optional<String> inForce = digestInForce();
        final NativeRefresh found = provider.of(context, table, policy, inForce.isPresent());
        final boolean sameQuery = inForce.equals(Optional.of(digest));
        final boolean creating = !sameQuery || !found.fitsMethod();
        final String clusterKey = policy.clusterKey().isEmpty()
                ? ""
                : definition
                        .columns()
                        .require(policy.clusterKey(), "Cluster Key", table)
                        .toString();
        final boolean running = context.run().phase() == Phase.RUN;
        final boolean refreshing = new ReloadParameters(context, table).apply() || (running && policy.lag() == null);
        if (creating && inForce.isPresent() && selections.partial().isPresent()) {
            DeclaredTable.putOff(context, table, selections);
            return List.of();
        }

        final RunNumber ticket = context.run().ticket();
        if (ticket != null) {
            context.onWritten(() -> SequenceTable.of(context, ticket).requireOpen(""));
        }
        // A source that waits for its first scheduled refresh cannot be read yet.
        if (policy.fillOnCreate() && (refreshing || creating)) {
            definition.requireKnownOperations(definition.input().from());
        }
        final List<Description> inputs = definition.input().named();
        warnOfRunViews(inputs);
        final NativeRefresh.Declared declared =
                new NativeRefresh.Declared(select, clusterKey, ViewStamp.ofDefinition(digest), inputs);
        long created = 0;
        if (creating) {
            inForce.ifPresent(
                    old -> DeclaredTable.warnOfRebuild(context, table, sameQuery ? "refresh mode" : "definition"));
            created = found.create(declared);
        } else {
            found.alter(declared);
        }
        if (!running) {
            return List.of();
        }
        final RowCounts rows = creating && policy.fillOnCreate()
                ? new RowCounts(created, created, 0, 0, 0)
                : refreshing
                        ? found.refresh(declared)
                        : creating
                                ? RowCounts.ZERO
                                : found.requireRefreshed(declared, context.run().ticket() != null);
        final List<Load> loads = List.of(new Load(table.toString(), "", null, null, rows));
        SequenceTable.recordIfNumbered(context, digest, loads);
        return loads;
    }

    @Override
    public void undeploy(final boolean evenWithRows) {
        provider.of(context, table, policy, digestInForce().isPresent()).undeploy(evenWithRows);
    }

    private Optional<String> digestInForce() {
        return DeclaredTable.digestOf(new Catalog(context, Lineage.NONE).lookUp(table));
    }

    private void warnOfRunViews(final List<Description> inputs) {
        inputs.stream()
                .filter(input -> policy.method() != RefreshPolicy.Method.FULL)
                .filter(input ->
                        input.state() == Description.State.VIEW && input.stamp().isPresent())
                .forEach(view -> context.warn(("Runs define %s anew, and each time %s is then rebuilt in full. Read a"
                                + " table instead, or set Refresh Mode to Full to accept that.")
                        .formatted(view.name(), table)));
    }
}
