package io.incremental.nifi.changelog;

import io.debezium.config.Configuration;
import io.debezium.spi.storage.OffsetStorageReader;
import io.debezium.spi.storage.OffsetStorageWriter;
import io.debezium.spi.storage.OffsetStore;
import io.debezium.spi.storage.OffsetStoreProvider;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;

/** Tells Debezium where to start, and stores nothing: positions are stored in the warehouse, with the rows. */
public final class StartOffset implements OffsetStoreProvider {
    static final String NAME = "incremental";
    /** Each setting under this prefix is a part of the offset. */
    static final String PREFIX = "incremental.start.";

    @Override
    public String getName() {
        return NAME;
    }

    @Override
    public OffsetStore create(final Configuration configuration) {
        final Map<String, Object> offset = new HashMap<>();
        configuration
                .subset(PREFIX, true)
                .asMap()
                .forEach((name, value) -> offset.put(name, value.matches("\\d+") ? Long.valueOf(value) : value));
        return new Store(offset);
    }

    private record Store(Map<String, Object> given) implements OffsetStore, OffsetStorageReader, OffsetStorageWriter {
        @Override
        public void configure(final Configuration configuration) {}

        @Override
        public void start() {}

        @Override
        public void stop() {}

        @Override
        public Future<Map<ByteBuffer, ByteBuffer>> get(final Collection<ByteBuffer> keys) {
            return CompletableFuture.completedFuture(Map.of());
        }

        @Override
        public Future<Void> set(final Map<ByteBuffer, ByteBuffer> values, final Callback<Void> callback) {
            return doFlush(callback);
        }

        @Override
        public OffsetStorageReader createReader(final String namespace) {
            return this;
        }

        @Override
        public OffsetStorageWriter createWriter(final String namespace) {
            return this;
        }

        @Override
        public <T> Map<String, Object> offset(final Map<String, T> partition) {
            return given;
        }

        @Override
        public <T> Map<Map<String, T>, Map<String, Object>> offsets(final Collection<Map<String, T>> partitions) {
            return partitions.stream().collect(Collectors.toMap(partition -> partition, partition -> given));
        }

        @Override
        public void offset(final Map<String, ?> partition, final Map<String, ?> offset) {}

        @Override
        public boolean beginFlush(final long timeout, final TimeUnit unit) {
            return false;
        }

        @Override
        public void cancelFlush() {}

        @Override
        public Future<Void> doFlush(final Callback<Void> callback) {
            return CompletableFuture.allOf();
        }
    }
}
