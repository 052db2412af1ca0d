package io.incremental.nifi.changelog;

import io.incremental.nifi.bulk.TemporaryFolder;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/** What a read of the log has found for each table. The rows wait in temporary files, which closing removes. */
public final class Changes implements AutoCloseable {
    /** Past so many changes, comparing a table is quicker, and needs no disk. */
    private static final int MOST_CHANGES = 20_000_000;

    private final Map<String, Spool> spools = new HashMap<>();
    private final Map<String, String> toCompare = new HashMap<>();
    private @Nullable TemporaryFolder folder;
    private int files;
    private long count;
    private long oldest = Long.MAX_VALUE;

    /** A table's columns and primary key, by their exact names. */
    public record Fields(List<String> columns, List<String> key) {}

    /** Takes one of Debezium's events for the table, and when the source made it. */
    public void add(final String table, final Fields fields, final Struct event, final long epochMillis) {
        count++;
        oldest = Math.min(oldest, epochMillis);
        final String operation = event.getString("op");
        if (operation.equals("t")) {
            compare(table, "it was truncated");
        } else if (fields.key().isEmpty()) {
            compare(table, "the log does not tell its rows apart");
        } else if (!toCompare.containsKey(table)) {
            final Spool spool = spools.computeIfAbsent(table, any -> new Spool(file(), fields));
            if (!spool.add(event.getStruct("before"), event.getStruct("after"))) {
                compare(table, "the log lacks a changed row's key");
            } else if (spool.size() > MOST_CHANGES) {
                compare(table, "it has more than %d changes".formatted(MOST_CHANGES));
            }
        }
    }

    /**
     * For a table whose rows may have changed in a way that the log does not spell out. The reason follows "because".
     */
    public void compare(final String table, final String reason) {
        toCompare.putIfAbsent(table, reason);
    }

    /** Drops what has been found for the table so far. */
    public void forget(final String table) {
        spools.remove(table);
        toCompare.remove(table);
    }

    public Optional<String> reasonToCompare(final String table) {
        return Optional.ofNullable(toCompare.get(table));
    }

    /** Empty if the table has no changed rows. */
    public Optional<Spool> of(final String table) {
        return Optional.ofNullable(spools.get(table));
    }

    public long count() {
        return count;
    }

    /** When the source made the first of the changes, by its own clock. */
    public Optional<Instant> oldest() {
        return count == 0 ? Optional.empty() : Optional.of(Instant.ofEpochMilli(oldest));
    }

    @Override
    public void close() {
        try {
            if (folder != null) {
                folder.close();
            }
        } catch (final IOException e) {
            throw TemporaryFolder.noRoom(e);
        }
    }

    private Path file() {
        try {
            if (folder == null) {
                folder = TemporaryFolder.create();
            }
            return folder.resolve("changes-" + files++);
        } catch (final IOException e) {
            throw TemporaryFolder.noRoom(e);
        }
    }
}
