package io.incremental.nifi.run;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.module.SimpleModule;
import io.incremental.nifi.sql.Relation;
import java.io.IOException;
import java.util.List;

/** A relation is stored as it is spelled, and resolved by the session that reads it, as its SQL will be. */
final class RelationJson {
    private RelationJson() {}

    private record Stored(List<String> parts) {
        Stored {
            parts = List.copyOf(parts);
        }
    }

    static SimpleModule module() {
        return new SimpleModule()
                .addSerializer(Relation.class, new Writer())
                .addDeserializer(Relation.class, new Reader());
    }

    private static final class Writer extends JsonSerializer<Relation> {
        @Override
        public void serialize(final Relation relation, final JsonGenerator out, final SerializerProvider provider)
                throws IOException {
            provider.defaultSerializeValue(new Stored(relation.parts()), out);
        }
    }

    private static final class Reader extends JsonDeserializer<Relation> {
        @Override
        public Relation deserialize(final JsonParser in, final DeserializationContext context) throws IOException {
            final List<String> parts = context.readValue(in, Stored.class).parts();
            return context.getAttribute(Json.Resolver.class) instanceof Json.Resolver resolver
                    ? resolver.resolve(parts)
                    : new Relation(parts);
        }
    }
}
