package io.incremental.nifi.catalog;

import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.sql.Relation;
import java.util.List;

/** A dry run reached a query over a view that is not there yet, so nobody can tell its columns. */
public final class UnknownShape extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final transient Relation name;
    private final boolean awaitsRename;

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

    /** The lineage for the next processor, whose default source is just as unknown. */
    public Lineage passOn(final Lineage lineage) {
        final Lineage next = lineage.producing(name, Lineage.Feed.PLAIN);
        return awaitsRename ? next.with(new Lineage.Planned(name, List.of(), true)) : next;
    }
}
