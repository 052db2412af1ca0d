package io.incremental.nifi.files;

import io.incremental.nifi.error.Failure;
import io.incremental.nifi.sql.Family;
import io.incremental.nifi.sql.ValueType;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.ObjLongConsumer;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Debezium's change events as rows: the changed row's fields, then the operation, its time and its place in the log.
 */
public final class ChangeEvents implements Records {
    public static final String OPERATION = "change_operation";
    public static final String POSITION = "change_position";

    private static final String TIME = "change_time";
    private static final Pattern ENVELOPE =
            Pattern.compile("(?s)(?:[\\s\\[,]|null)*\\{.*?\"(?:schema|before|after)\"\\s*:");
    private static final Map<String, String> OPERATIONS = Map.of("c", "I", "r", "I", "u", "U", "d", "D");

    private final JsonRecords envelopes;
    private final Predicate<String> identifies;
    private final boolean keepsDeleted;
    private final Map<String, Integer> positions = new LinkedHashMap<>();
    private final Map<String, ValueType> declared = new HashMap<>();
    private final BitSet present = new BitSet();
    private boolean whole;
    private EventSchema schema = EventSchema.NONE;
    private @Nullable String table;

    /** Ends the look at a file after its first record. */
    private static final class Seen extends RuntimeException {
        private static final long serialVersionUID = 1L;

        Seen() {
            super(null, null, false, false);
        }
    }

    /**
     * The predicate knows the key and version fields, which are all that a delete is sure to have. If the table keeps
     * deleted rows, a delete lacks the other fields, so that the row keeps its last values.
     */
    public ChangeEvents(final Content content, final Predicate<String> identifies, final boolean keepsDeleted) {
        this.envelopes = new JsonRecords(content, true);
        this.identifies = identifies;
        this.keepsDeleted = keepsDeleted;
    }

    /** The names of the first record's own fields, if that record is such an event. */
    public static Optional<List<String>> recognise(final Content content) {
        if (Formats.isBinary(content)
                || !ENVELOPE.matcher(content.start(Formats.SAMPLE_CHARACTERS)).lookingAt()) {
            return Optional.empty();
        }
        final JsonRecords records = new JsonRecords(content, true);
        final List<String> names = new ArrayList<>();
        try {
            records.forEach((values, line) -> {
                final Map<String, @Nullable Object> record = byName(records, values);
                final Map<String, @Nullable Object> event = payload(record);
                if (event.get("op") instanceof String
                        && event.get("source") instanceof Nested
                        && (event.containsKey("before") || event.containsKey("after"))) {
                    names.addAll(record.keySet());
                }
                throw new Seen();
            });
        } catch (final Seen e) {
            return Optional.of(names).filter(found -> !found.isEmpty());
        }
        return Optional.empty();
    }

    @Override
    public Format format() {
        return Format.JSON;
    }

    @Override
    public List<Field> fields() {
        return positions.keySet().stream()
                .map(name -> new Field(name, declared.get(name)))
                .toList();
    }

    @Override
    public boolean has(final int field) {
        return whole || present.get(field);
    }

    @Override
    public void forEach(final ObjLongConsumer<@Nullable Object[]> action) {
        envelopes.forEach((values, line) -> {
            final Map<String, @Nullable Object> record = byName(envelopes, values);
            final Map<String, @Nullable Object> event = payload(record);
            // Tombstones and the messages that applications write to the log are no rows.
            if (!event.isEmpty() && !"m".equals(event.get("op"))) {
                schema = schema.orOf(record.get("schema"));
                action.accept(row(event, line), line);
            }
        });
    }

    private @Nullable Object[] row(final Map<String, @Nullable Object> event, final long line) {
        final String operation = OPERATIONS.get(String.valueOf(event.get("op")));
        final boolean delete = "D".equals(operation);
        final Map<String, @Nullable Object> image = JsonRecords.members(event.get(delete ? "before" : "after"));
        if (operation == null || image.isEmpty()) {
            throw "t".equals(event.get("op"))
                    ? Failure.badData(
                            "Line %d says that the source table was truncated, which deletes no single key."
                                    .formatted(line),
                            "Empty the table, and send the events after that line.")
                    : Failure.badData(
                            "Line %d is no insert, update or delete with a row.".formatted(line),
                            "Send only change events, with the row in before or after.");
        }
        final Map<String, @Nullable Object> source = JsonRecords.members(event.get("source"));
        requireOneTable(source, line);
        final Map<String, @Nullable Object> row = new LinkedHashMap<>();
        image.forEach((name, value) -> {
            schema.type(name).ifPresent(type -> declared.putIfAbsent(name, type));
            positions.putIfAbsent(name, positions.size());
            if (!EventSchema.isUnavailable(value) && (!delete || identifies.test(name))) {
                row.put(name, value == null ? null : schema.decode(name, value, line));
            }
        });
        if (Stream.of(OPERATION, TIME, POSITION).anyMatch(image::containsKey)) {
            throw Failure.columnMismatch(
                    "The events have a field named %s, %s or %s, which this load writes itself."
                            .formatted(OPERATION, TIME, POSITION),
                    "Rename the field, or leave it out.");
        }
        row.put(OPERATION, operation);
        row.put(TIME, EventPosition.time(source));
        row.put(POSITION, EventPosition.of(event, source));
        declared.put(TIME, ValueType.of(Family.TIMESTAMP_TZ));
        row.keySet().forEach(name -> positions.putIfAbsent(name, positions.size()));
        final @Nullable Object[] values = new Object[positions.size()];
        present.clear();
        whole = delete && !keepsDeleted;
        row.forEach((name, value) -> {
            final int position = Objects.requireNonNull(positions.get(name));
            values[position] = value;
            present.set(position);
        });
        return values;
    }

    private void requireOneTable(final Map<String, @Nullable Object> source, final long line) {
        final String name = String.valueOf(source.get("table"));
        if (table != null && !table.equals(name)) {
            throw Failure.badData(
                    "Line %d is a change of %s, and earlier lines are changes of %s."
                            .formatted(line, Failure.excerpt(name), Failure.excerpt(table)),
                    "Send each table's events in flow files of their own.");
        }
        table = name;
    }

    private static Map<String, @Nullable Object> payload(final Map<String, @Nullable Object> record) {
        return record.containsKey("payload") ? JsonRecords.members(record.get("payload")) : record;
    }

    private static Map<String, @Nullable Object> byName(final JsonRecords records, final @Nullable Object[] values) {
        final Map<String, @Nullable Object> record = new LinkedHashMap<>();
        final List<Field> fields = records.fields();
        for (int index = 0; index < values.length; index++) {
            if (records.has(index)) {
                record.put(fields.get(index).name(), values[index]);
            }
        }
        return record;
    }
}
