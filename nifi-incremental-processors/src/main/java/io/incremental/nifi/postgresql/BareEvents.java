package io.incremental.nifi.postgresql;

import io.debezium.config.CommonConnectorConfig;
import io.debezium.connector.AbstractSourceInfo;
import io.debezium.connector.SourceInfoStructMaker;
import io.debezium.relational.TableId;
import io.debezium.spi.topic.TopicNamingStrategy;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;

/**
 * Spares Debezium's one reading thread the description of each event's origin, which has fifteen fields and includes
 * JSON. The reader finds the table in the record's topic, and the rest in its offset.
 */
public final class BareEvents {
    private BareEvents() {}

    /** No name can hold the separator. */
    static String topic(final String schema, final String table) {
        return schema + '\0' + table;
    }

    /** Gives every event the same empty origin. It has the fields that Debezium's metrics ask for. */
    public static final class Origin implements SourceInfoStructMaker<AbstractSourceInfo> {
        private final Struct empty = new Struct(SchemaBuilder.struct()
                .field("ts_ms", Schema.OPTIONAL_INT64_SCHEMA)
                .field("txId", Schema.OPTIONAL_INT64_SCHEMA)
                .field("lsn", Schema.OPTIONAL_INT64_SCHEMA)
                .field("xmin", Schema.OPTIONAL_INT64_SCHEMA)
                .build());

        @Override
        public void init(final String connector, final String version, final CommonConnectorConfig settings) {}

        @Override
        public Schema schema() {
            return empty.schema();
        }

        @Override
        public Struct struct(final AbstractSourceInfo origin) {
            return empty;
        }
    }

    /** Keeps a table's exact name, where Debezium's own topics replace unusual characters. */
    public static final class Topics implements TopicNamingStrategy<TableId> {
        /** Debezium looks for this constructor. */
        public Topics(final java.util.Properties settings) {}

        @Override
        public void configure(final java.util.Properties settings) {}

        @Override
        public String dataChangeTopic(final TableId table) {
            return topic(table.schema(), table.table());
        }

        @Override
        public String schemaChangeTopic() {
            return "schema";
        }

        @Override
        public String heartbeatTopic() {
            return "heartbeat";
        }

        @Override
        public String transactionTopic() {
            return "transaction";
        }

        @Override
        public String sanitizedTopicName(final String name) {
            return name;
        }
    }
}
