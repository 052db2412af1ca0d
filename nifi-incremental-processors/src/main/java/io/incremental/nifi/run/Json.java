package io.incremental.nifi.run;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.MappingIterator;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.incremental.nifi.sql.Relation;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/** The JSON form of the records that travel in flow files and comments. */
public final class Json {
    static final ObjectMapper MAPPER = JsonMapper.builder()
            .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
            .visibility(PropertyAccessor.IS_GETTER, JsonAutoDetect.Visibility.NONE)
            .addModule(RelationJson.module())
            .build();

    private Json() {}

    /** Finds the object that a stored name stands for. */
    public interface Resolver {
        Relation resolve(List<String> parts);
    }

    public static String write(final Object value) {
        try {
            return MAPPER.writeValueAsString(value);
        } catch (final JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The values that follow one another in the stream. */
    public static <T> List<T> readAll(final InputStream in, final Class<T> type) throws IOException {
        try (MappingIterator<T> values = MAPPER.readerFor(type).readValues(in)) {
            return values.readAll();
        }
    }

    public static <T> Optional<T> read(final String json, final Class<T> type) {
        return read(json, type, Relation::new);
    }

    public static <T> Optional<T> read(final String json, final Class<T> type, final Resolver resolver) {
        try {
            return Optional.ofNullable(MAPPER.readerFor(type)
                    .withAttribute(Resolver.class, resolver)
                    .readValue(json));
        } catch (final JsonProcessingException e) {
            // A lost connection must not pass for damaged JSON.
            if (e.getCause() instanceof RuntimeException cause && cause.getCause() instanceof SQLException) {
                throw cause;
            }

            return Optional.empty();
        }
    }
}
