package io.incremental.nifi.plan;

import io.incremental.nifi.run.Dataset;
import io.incremental.nifi.run.StepOutcome;
import io.incremental.nifi.sql.Relation;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;

/** Which objects a processor read and made for one run, and how it changed their columns. Any thread may add to it. */
public final class Trail {
    /** Stands for the warehouse's address, which planners do not know. */
    private static final String WAREHOUSE = "";

    private final Set<Dataset> sources = new LinkedHashSet<>();
    private final Set<StepOutcome.Link> links = new LinkedHashSet<>();
    private final List<StepOutcome.SchemaChange> schemaChanges = new ArrayList<>();

    /** An object that goes into the next one that is {@link #made}. */
    public void read(final Relation source) {
        read(own(source));
    }

    public synchronized void read(final Dataset source) {
        sources.add(source);
    }

    /** An object that was made from all that were read since the last one. */
    public synchronized void made(final Relation object) {
        sources.remove(own(object));
        links.add(new StepOutcome.Link(List.copyOf(sources), own(object)));
        sources.clear();
    }

    /** For a processor that makes several objects at once. It counts even if the processor then fails. */
    public synchronized void copied(final Dataset source, final Dataset table) {
        links.add(new StepOutcome.Link(List.of(source), table));
    }

    /** Those that were {@link #copied}, which alone have an address of their own. */
    public synchronized List<StepOutcome.Link> copies() {
        return links.stream()
                .filter(link -> !link.output().address().equals(WAREHOUSE))
                .toList();
    }

    public synchronized void changedSchema(final Relation table, final String text) {
        schemaChanges.add(new StepOutcome.SchemaChange(table.identity(), text));
    }

    public synchronized List<StepOutcome.Link> links(final String warehouse) {
        final UnaryOperator<Dataset> placed =
                dataset -> dataset.address().equals(WAREHOUSE) ? new Dataset(warehouse, dataset.name()) : dataset;
        return links.stream()
                .map(link ->
                        new StepOutcome.Link(link.inputs().stream().map(placed).toList(), placed.apply(link.output())))
                .toList();
    }

    public synchronized List<StepOutcome.SchemaChange> schemaChanges() {
        return List.copyOf(schemaChanges);
    }

    /** Takes over what a thread of the same processor has noted. */
    synchronized void absorb(final Trail other) {
        final List<StepOutcome.SchemaChange> changes = other.schemaChanges();
        other.forgetChangesAfter(0);
        schemaChanges.addAll(changes);
        links.addAll(other.links(WAREHOUSE));
    }

    /** An action that forgets the changes after this moment, for DDL that has been rolled back. */
    synchronized Runnable undoPoint() {
        final int count = schemaChanges.size();
        return () -> forgetChangesAfter(count);
    }

    private synchronized void forgetChangesAfter(final int count) {
        schemaChanges.subList(count, schemaChanges.size()).clear();
    }

    private static Dataset own(final Relation object) {
        return new Dataset(WAREHOUSE, object.identity());
    }
}
