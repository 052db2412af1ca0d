package io.incremental.nifi.patterns.deferred;

import io.incremental.nifi.patterns.deferred.ChangeStream.Backlog;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.run.Json;
import io.incremental.nifi.sql.Relation;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What Snowflake shows of a stream. It cannot roll DDL back, so the comment says how far the last deployment got. */
final class StreamRecord {
    private final Warehouse warehouse;
    private final Relation name;
    private final Optional<Map<String, String>> found;
    private final Progress foundProgress;
    private Progress progress;
    private boolean exists;

    /**
     * The stream's comment.
     *
     * @param digest the definition whose every stage is done, or nothing
     * @param clustered whether a deployment may have given the table its cluster key
     * @param suspended the tasks that a deployment has suspended, and has yet to resume
     */
    record Progress(Backlog backlog, String digest, boolean clustered, List<String> suspended) {
        Progress {
            suspended = List.copyOf(suspended);
        }
    }

    StreamRecord(final Warehouse warehouse, final Relation table) {
        this.warehouse = warehouse;
        this.name = Target.streamFor(warehouse, table);
        final Map<String, ?> model =
                Map.of("name", warehouse.literal(name.name()), "schema", new Relation(name.qualifier()));
        this.found =
                warehouse
                        .executor()
                        .ask(warehouse.stage("Look Up Stream", "stream/show", model))
                        .asParameters()
                        .stream()
                        .filter(row -> name.name().equals(row.get("name")))
                        .findFirst();
        this.foundProgress =
                Json.read(field("comment"), Progress.class).orElse(new Progress(Backlog.SOURCE, "", false, List.of()));
        this.progress = foundProgress;
        this.exists = found.isPresent();
    }

    Relation name() {
        return name;
    }

    boolean wasFound() {
        return found.isPresent();
    }

    Progress foundProgress() {
        return foundProgress;
    }

    boolean isUnreadable() {
        return isStale() || isInvalid();
    }

    boolean isStale() {
        return Boolean.parseBoolean(field("stale"));
    }

    boolean isInvalid() {
        return !List.of("", "N/A").contains(field("invalid_reason"));
    }

    String field(final String column) {
        return found.map(row -> row.getOrDefault(column, "")).orElse("");
    }

    /** The comment, as SQL, for a stream that is being made. */
    String begin(final Backlog backlog, final boolean clustered) {
        progress = new Progress(backlog, "", clustered, progress.suspended());
        exists = true;
        return comment();
    }

    void reach(final Backlog backlog, final String digest, final boolean clustered) {
        write(new Progress(backlog, digest, clustered, progress.suspended()));
    }

    void noteSuspended(final List<String> tasks) {
        if (!tasks.equals(progress.suspended())) {
            write(new Progress(progress.backlog(), progress.digest(), progress.clustered(), tasks));
        }
    }

    private void write(final Progress reached) {
        progress = reached;
        if (exists) {
            warehouse.write("Record Progress", "stream/comment", Map.of("stream", name, "comment", comment()));
        }
    }

    private String comment() {
        return warehouse.literal(Json.write(progress));
    }
}
