package io.incremental.nifi.plan;

import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.sql.Digest;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/**
 * Gives work the key under which a log knows it when its flow file is replayed. A later processor on the flow file's
 * way may be set to do the very same work again. That is no replay, so it gets another key.
 */
public final class WorkKeys {
    private final List<Lineage.Work> earlier;
    private final String processorId;
    private final Instant runStart;
    private final List<Lineage.Work> given = new ArrayList<>();

    public WorkKeys(final Lineage lineage, final String processorId, final Instant runStart) {
        this.runStart = runStart;
        this.earlier = lineage.done();
        this.processorId = processorId;
    }

    /** The work that has been given a key, for the flow file to carry on. */
    public List<Lineage.Work> given() {
        return List.copyOf(given);
    }

    /** Work that needs no key is carried once, however many processors do it. */
    void note(final String digest) {
        given.add(new Lineage.Work(digest, "", 0));
    }

    Instant runStart() {
        return runStart;
    }

    String of(final String digest) {
        final List<Lineage.Work> same =
                earlier.stream().filter(work -> work.digest().equals(digest)).toList();
        final long repeats = same.stream()
                .filter(work -> work.processor().equals(processorId))
                .map(Lineage.Work::repeats)
                .findFirst()
                .orElse((long) same.size());
        given.add(new Lineage.Work(digest, processorId, repeats));
        return repeats == 0 ? digest : Digest.of(digest, String.valueOf(repeats));
    }
}
