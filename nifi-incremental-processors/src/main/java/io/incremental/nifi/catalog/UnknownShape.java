package io.incremental.nifi.catalog;

import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.sql.Relation;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** A dry run reached a query over a view that is not there yet, so nobody can tell its columns. */
public final class UnknownShape extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final transient Relation name;
    private final boolean awaitsRename;
    private final transient List<Relation> unmade = new ArrayList<>();

    UnknownShape(final Relation name) {
        super("The dry run cannot list this processor's statements, because the columns of " + name
                + " are unknown until it exists. Deploy the job first.");
        this.name = name;
        this.awaitsRename = false;
    }

    /** A dry run renames no column, so it cannot go on to the statements that read the new name. */
    public UnknownShape(final Relation name, final String change) {
        super("The dry run lists no more of this processor's statements, because they need " + change + " first.");
        this.name = name;
        this.awaitsRename = true;
    }

    /** Does the work of a processor that makes these objects. If a dry run skips it, their columns are unknown too. */
    public static <T> T making(final List<Relation> objects, final Supplier<T> work) {
        try {
            return work.get();
        } catch (final UnknownShape e) {
            e.unmade.addAll(objects);
            throw e;
        }
    }

    /** The lineage for the next processor, whose default source is just as unknown. */
    public Lineage passOn(final Lineage lineage) {
        Lineage next = lineage.producing(name, Lineage.Feed.PLAIN);
        if (awaitsRename) {
            next = next.with(new Lineage.Planned(name, List.of(), true));
        }
        for (final Relation object : unmade) {
            next = next.planning(object, List.of());
        }
        return next;
    }
}
