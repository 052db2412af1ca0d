package io.incremental.nifi.patterns.replicate;

import io.incremental.nifi.bookkeeping.ReplicatedTables;
import io.incremental.nifi.bulk.BulkPath;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.late.ReloadParameters;
import io.incremental.nifi.patterns.Planner;
import io.incremental.nifi.patterns.Result;
import io.incremental.nifi.patterns.SchemaTables;
import io.incremental.nifi.plan.Addresses;
import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.run.Dataset;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.run.Phase;
import io.incremental.nifi.source.SourceDatabase;
import io.incremental.nifi.sql.Identifier;
import io.incremental.nifi.sql.ObjectName;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/** Lists the source's tables, claims their copies, and has the method bring those up to date. */
public record ReplicationPlanner(ReplicationSpec spec, Method method, Pools pools) implements Planner {
    /** The source, and the chosen tables that it has. */
    private record Listing(String address, String database, SchemaTables.Found found) {}

    @Override
    public Result carryOut(final RunContext context, final Lineage lineage) {
        BulkPath.of(context.dialect());
        final Listing listing = list(context);
        final SchemaTables.Found found = listing.found();
        final Claims claims = new Claims(context, spec, listing.database(), found.schema());
        final List<ReplicatedTable> tables = found.tables().stream()
                .map(name -> new ReplicatedTable(
                        found.schema(),
                        name,
                        new ObjectName(found.name(name).parts().stream()
                                .map(Identifier::exact)
                                .toList()),
                        claims.copyOf(name)))
                .toList();
        requireOtherSchema(context, listing, claims);
        final Replication replication = new Replication(context, spec, pools, found.schema(), tables);
        if (context.run().phase() == Phase.UNDEPLOY) {
            method.undeploy(replication);
            claims.undeploy();
            replication.tables().forEach(replication::succeed);
            return Result.of(context, lineage);
        }
        claims.claim(replication);
        claims.reportDropped(tables);
        if (context.run().phase() == Phase.DEPLOY) {
            method.deploy(replication);
        } else {
            tables.stream()
                    .map(table -> new ReloadParameters(context, table.target()))
                    .filter(ReloadParameters::fullReload)
                    .forEach(ReloadParameters::apply);
            method.run(replication);
        }
        noteCopies(context, listing, replication.tables());
        replication.progress().requireSuccess();
        return new Result(
                context.run(),
                lineage,
                context.run().phase() == Phase.RUN ? replication.progress().loads() : List.of());
    }

    /** Every table that is up to date is in the lineage, also if it needed no work or another has failed. */
    private static void noteCopies(
            final RunContext context, final Listing listing, final List<ReplicatedTable> tables) {
        final String warehouse;
        try {
            warehouse = Addresses.of(context.connection());
        } catch (final SQLException e) {
            throw SchemaTables.unlisted(e);
        }
        tables.forEach(table -> context.journal()
                .trail()
                .copied(
                        new Dataset(
                                listing.address(),
                                listing.found().name(table.name()).parts()),
                        new Dataset(warehouse, table.target().identity())));
    }

    private Listing list(final RunContext context) {
        final Connection connection = pools.source();
        try (SourceDatabase source = new SourceDatabase(context, connection)) {
            final SchemaTables.Found found =
                    spec.source().find(connection, context.journal(), "Source Schema", "Tables");
            final List<String> qualifier = found.name("").qualifier();
            return new Listing(
                    Addresses.of(connection),
                    source.address() + (qualifier.size() > 1 ? " " + qualifier.getFirst() : ""),
                    found);
        } catch (final SQLException e) {
            throw SchemaTables.unlisted(e);
        }
    }

    private void requireOtherSchema(final RunContext context, final Listing listing, final Claims claims) {
        final boolean sameDatabase;
        try {
            sameDatabase = listing.database().equals(Addresses.withCatalog(context.connection()));
        } catch (final SQLException e) {
            throw SchemaTables.unlisted(e);
        }
        final String any = context.syntax().fold(ReplicatedTables.NAME);
        if (sameDatabase
                && context.resolveStored(listing.found().name(any).parts()).equals(claims.target(any))) {
            throw Failure.invalidSetting(
                    "Target Schema is the source's own schema, so each table would be its own copy.",
                    "Choose another Target Schema or Connection Pool.");
        }
    }
}
