package io.incremental.nifi.processors;

import io.incremental.nifi.error.ErrorCode;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.error.Plural;
import io.incremental.nifi.files.Content;
import io.incremental.nifi.files.ReaderAudit;
import io.incremental.nifi.files.Records;
import io.incremental.nifi.run.Json;
import io.incremental.nifi.sql.Family;
import io.incremental.nifi.sql.ValueType;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.ObjLongConsumer;
import java.util.stream.Collectors;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.logging.ComponentLog;
import org.apache.nifi.schema.access.SchemaNotFoundException;
import org.apache.nifi.serialization.MalformedRecordException;
import org.apache.nifi.serialization.RecordReader;
import org.apache.nifi.serialization.RecordReaderFactory;
import org.apache.nifi.serialization.record.DataType;
import org.apache.nifi.serialization.record.Record;
import org.apache.nifi.serialization.record.RecordFieldType;
import org.apache.nifi.serialization.record.RecordSchema;
import org.apache.nifi.serialization.record.type.ArrayDataType;
import org.apache.nifi.serialization.record.type.ChoiceDataType;
import org.apache.nifi.serialization.record.type.DecimalDataType;
import org.jspecify.annotations.Nullable;

/** A flow file's records, from one of NiFi's readers. */
final class ReaderRecords implements Records {
    /** How CSVReader names a value that has no column in the header. */
    private static final String SURPLUS_FIELD = "unknown_field_index_";

    private final RecordReaderFactory factory;
    private final FlowFile flowFile;
    private final Content content;
    private final ComponentLog logger;
    private List<Records.Field> fields = List.of();
    private boolean audited;
    private boolean text;
    private boolean separated;
    private long blank;

    ReaderRecords(
            final RecordReaderFactory factory,
            final FlowFile flowFile,
            final Content content,
            final ComponentLog logger) {
        this.factory = factory;
        this.flowFile = flowFile;
        this.content = content;
        this.logger = logger;
    }

    @Override
    public Format format() {
        return Format.READER;
    }

    @Override
    public List<Records.Field> fields() {
        return fields;
    }

    @Override
    public List<String> notes() {
        return blank == 0 ? List.of() : List.of(Plural.format(blank, "Left out %d empty {row|rows}.", blank));
    }

    @Override
    public void forEach(final ObjLongConsumer<@Nullable Object[]> action) {
        final Optional<ReaderAudit> audit = audited ? Optional.empty() : Optional.of(audit(schema()));
        try (InputStream in = content.source().get();
                RecordReader reader = open(in)) {
            blank = 0;
            long number = 1;
            for (Record record = next(reader, number); record != null; record = next(reader, ++number)) {
                if (audit.isPresent()) {
                    record.toMap().values().stream().map(ReaderRecords::plain).forEach(audit.get()::arrived);
                }
                if (separated && record.toMap().values().stream().allMatch(ReaderRecords::isBlank)) {
                    blank++;
                } else {
                    action.accept(values(record, number), number);
                }
            }
            audit.ifPresent(ReaderAudit::requireNoLoss);
            audited = true;
        } catch (final IOException e) {
            throw unreadable("the flow file", e);
        }
    }

    /** A pass of its own, because the audit needs it, and a flow file is read by one stream at a time. */
    private RecordSchema schema() {
        try (InputStream in = content.source().get();
                RecordReader reader = open(in)) {
            return reader.getSchema();
        } catch (final MalformedRecordException | IOException e) {
            throw unreadable("the flow file", e);
        }
    }

    private RecordReader open(final InputStream in) {
        try {
            return factory.createRecordReader(flowFile, in, logger);
        } catch (final MalformedRecordException | SchemaNotFoundException | IOException | RuntimeException e) {
            throw unreadable("the flow file", e);
        }
    }

    /** A schema without a name or text was inferred, so its number fields are typed from their values instead. */
    private ReaderAudit audit(final RecordSchema schema) {
        final boolean inferred =
                schema.getSchemaName().isEmpty() && schema.getSchemaText().isEmpty();
        final boolean allText =
                schema.getDataTypes().stream().allMatch(type -> type.getFieldType() == RecordFieldType.STRING);
        final ReaderAudit audit = new ReaderAudit(
                content,
                schema.getFieldCount(),
                allText
                        ? ReaderAudit.Types.ALL_TEXT
                        : inferred ? ReaderAudit.Types.INFERRED : ReaderAudit.Types.DECLARED);
        text = audit.isText();
        separated = audit.isSeparated();
        fields = schema.getFields().stream()
                .map(field -> {
                    final ValueType type = type(field.getDataType());
                    return new Records.Field(
                            field.getFieldName(),
                            inferred && text && type.family().isNumber() ? null : type);
                })
                .toList();
        schema.getFieldNames().forEach(audit::arrived);
        return audit;
    }

    /** Values are not coerced: the reader would round or cut one that does not fit its schema. */
    private static @Nullable Record next(final RecordReader reader, final long number) {
        try {
            return reader.nextRecord(false, false);
        } catch (final MalformedRecordException | IOException | RuntimeException e) {
            throw unreadable("record " + number, e);
        }
    }

    private @Nullable Object[] values(final Record record, final long number) {
        if (record.getAsString(SURPLUS_FIELD + fields.size()) != null
                && record.getRawFieldNames().stream()
                        .anyMatch(name -> name.startsWith(SURPLUS_FIELD) && !isBlank(record.getValue(name)))) {
            throw Failure.badData(
                    "Record %d has more values than the %d fields of the header.".formatted(number, fields.size()),
                    "Put quotes around values that hold the separator, and make the header the first line.");
        }
        final int given = record.toMap().size();
        if (separated && given < fields.size() && !fields.get(given).name().isBlank()) {
            throw Failure.badData(
                    "The line of record %d has %d fields, and the header has %d."
                            .formatted(number, given, fields.size()),
                    "If the file was cut short, fetch it again. Otherwise complete the line, or remove it.");
        }
        final @Nullable Object[] values = record.getValues();
        if (values.length != fields.size()) {
            throw Failure.badData(
                    "Record %d has other fields than the reader's schema.".formatted(number),
                    "Give the reader one schema for all records.");
        }
        for (int index = 0; index < values.length; index++) {
            values[index] = cell(plain(values[index]));
        }
        return values;
    }

    /** A float from a text file counts as exact, because the audit fails the file if it was rounded. */
    private @Nullable Object cell(final @Nullable Object value) {
        if (value instanceof Map || value instanceof List) {
            return new Nested(Json.write(value));
        }
        return text
                        && value instanceof Number number
                        && (value instanceof Float || value instanceof Double)
                        && Double.isFinite(number.doubleValue())
                ? new Numeral(new BigDecimal(number.toString()).toPlainString(), !separated)
                : value;
    }

    private static boolean isBlank(final @Nullable Object value) {
        return value == null || (value instanceof String string && string.isBlank());
    }

    private static @Nullable Object plain(final @Nullable Object value) {
        return switch (value) {
            case null -> null;
            case String text -> text;
            case Record nested -> plain(nested.toMap());
            case Map<?, ?> map -> {
                final Map<String, @Nullable Object> members = new LinkedHashMap<>();
                map.forEach((name, member) -> members.put(String.valueOf(name), nested(member)));
                yield members;
            }
            case Byte[] bytes -> unboxed(bytes);
            case Object[] array ->
                array.length > 0 && Arrays.stream(array).allMatch(Byte.class::isInstance)
                        ? unboxed(array)
                        : Arrays.stream(array).map(ReaderRecords::nested).toList();
            default -> value;
        };
    }

    /** JSON has no dates, and its writer would make them numbers. */
    private static @Nullable Object nested(final @Nullable Object value) {
        return value instanceof java.util.Date ? value.toString() : plain(value);
    }

    private static byte[] unboxed(final Object[] array) {
        final byte[] bytes = new byte[array.length];
        for (int index = 0; index < array.length; index++) {
            bytes[index] = (Byte) array[index];
        }
        return bytes;
    }

    /** Whole numbers get the widest column, because the next file may have larger ones. */
    private static ValueType type(final DataType type) {
        return switch (type.getFieldType()) {
            case BOOLEAN -> ValueType.of(Family.BOOLEAN);
            case BYTE, SHORT, INT, LONG -> ValueType.of(Family.BIGINT);
            case BIGINT -> ValueType.decimal(38, 0);
            case FLOAT -> ValueType.of(Family.REAL);
            case DOUBLE -> ValueType.of(Family.DOUBLE);
            case DECIMAL ->
                type instanceof DecimalDataType decimal
                        ? ValueType.decimal(decimal.getPrecision(), decimal.getScale())
                        : ValueType.decimal(0, 0);
            case DATE -> ValueType.of(Family.DATE);
            case TIME -> ValueType.of(Family.TIME);
            case TIMESTAMP -> ValueType.of(Family.TIMESTAMP);
            case UUID -> ValueType.of(Family.UUID);
            case CHAR, ENUM, STRING -> ValueType.text(0);
            case RECORD, MAP -> ValueType.of(Family.JSON);
            case ARRAY ->
                ValueType.of(
                        type instanceof ArrayDataType array
                                        && array.getElementType() != null
                                        && array.getElementType().getFieldType() == RecordFieldType.BYTE
                                ? Family.BINARY
                                : Family.JSON);
            case CHOICE ->
                type instanceof ChoiceDataType choice ? widest(choice.getPossibleSubTypes()) : ValueType.text(0);
        };
    }

    private static ValueType widest(final List<DataType> choices) {
        final Set<Family> families =
                choices.stream().map(choice -> type(choice).family()).collect(Collectors.toSet());
        if (families.equals(Set.of(Family.BIGINT)) || families.equals(Set.of(Family.JSON))) {
            return ValueType.of(families.iterator().next());
        }
        return Set.of(Family.BIGINT, Family.REAL, Family.DOUBLE).containsAll(families)
                ? ValueType.of(Family.DOUBLE)
                : ValueType.text(0);
    }

    private static Failure unreadable(final String what, final Exception exception) {
        Throwable cause = exception;
        while (cause.getCause() != null) {
            cause = cause.getCause();
        }
        return new Failure(
                ErrorCode.BAD_DATA,
                "The Record Reader could not read %s: %s."
                        .formatted(what, Objects.requireNonNullElse(cause.getMessage(), cause.toString())),
                "Correct the data, or the reader's settings such as its Character Set.",
                exception);
    }
}
