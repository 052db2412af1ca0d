package io.incremental.nifi.patterns.records;

import io.incremental.nifi.bulk.BulkPath;
import io.incremental.nifi.bulk.ColumnNames;
import io.incremental.nifi.catalog.Description;
import io.incremental.nifi.catalog.Tables;
import io.incremental.nifi.dialect.Types;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.files.Records;
import io.incremental.nifi.load.DriftPolicy;
import io.incremental.nifi.load.LoadRules;
import io.incremental.nifi.load.Widening;
import io.incremental.nifi.patterns.records.Profile.Sign;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Family;
import io.incremental.nifi.sql.Identifier;
import io.incremental.nifi.sql.Kind;
import io.incremental.nifi.sql.SystemColumn;
import io.incremental.nifi.sql.ValueType;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The column and type for each of a file's fields. A value has to fit a type that the user declared.
 * A type that an earlier file chose is widened if this file needs more.
 */
final class Mapping {
    private static final Pattern SEPARATOR = Pattern.compile("[,;|\\t]");
    private static final String WORKING_PREFIX = "INCR_";

    private final Warehouse warehouse;
    private final Types types;
    private final BulkPath path;
    private final LoadRules rules;
    private final Description table;
    private final Columns chosen;
    private final Records.Format format;
    private final List<@Nullable Target> targets = new ArrayList<>();

    record Target(Column column, Cells cells) {}

    /** The chosen columns are those of the table whose types came from earlier files. */
    Mapping(
            final Warehouse warehouse,
            final LoadRules rules,
            final Description table,
            final Columns chosen,
            final Records.Format format,
            final List<Survey.Field> fields) {
        this.warehouse = warehouse;
        this.types = warehouse.types();
        this.path = BulkPath.of(warehouse.dialect());
        this.rules = rules;
        this.table = table;
        this.chosen = chosen;
        this.format = format;
        final Iterator<String> names = ColumnNames.match(
                        fields.stream()
                                .filter(Mapping::isNamed)
                                .map(Survey.Field::name)
                                .toList(),
                        table.columns(),
                        path,
                        "The flow file")
                .iterator();
        fields.forEach(field -> targets.add(isNamed(field) ? target(field, names.next()) : null));
        requireHeader();
    }

    /** For each field; null for one without a name, which a separator at the end of a header makes. */
    List<@Nullable Target> targets() {
        return targets;
    }

    Columns columns() {
        return table.columns()
                .with(targets.stream()
                        .flatMap(Stream::ofNullable)
                        .map(Target::column)
                        .toList());
    }

    /** The columns that this file adds or widens. */
    Columns changed() {
        return columns().filter(column -> !table.columns().list().contains(column));
    }

    /** Columns of whole numbers that have turned out to hold codes. */
    Columns becomingText() {
        return changed()
                .filter(column -> column.kind() == Kind.TEXT && table.columns().has(column));
    }

    private Target target(final Survey.Field field, final String name) {
        final Column column = table.columns()
                .named(name)
                .map(held -> chosen.has(held) && rules.drift() == DriftPolicy.ADD_AND_WIDEN ? grown(held, field) : held)
                .orElseGet(() -> column(name, newType(field, name)));
        requireOwnName(column);
        if (column.kind() == Kind.TEXT && isAmong(rules.versions(), name)) {
            requireOrderAsText(column, field.profile());
        }
        final boolean padded = format == Records.Format.READER && !chosen.has(column);
        return new Target(column, new Cells(valueType(column), path, format, field.sign(), padded));
    }

    private ValueType newType(final Survey.Field field, final String name) {
        return isDottedKey(field, name) ? ValueType.text(0) : field.newType(types);
    }

    /** As numbers, the keys 1.1 and 1.10 would be one. */
    private boolean isDottedKey(final Survey.Field field, final String name) {
        return (format == Records.Format.CSV || format == Records.Format.SEMICOLONS)
                && field.profile().shows(Sign.FRACTION)
                && isAmong(rules.key(), name);
    }

    /** The column, widened for the field. If no change helps, it stays, and the first value that does not fit fails. */
    private Column grown(final Column held, final Survey.Field field) {
        final ValueType type = valueType(held);
        if (type.family() == Family.BIGINT
                && (field.profile().shows(Sign.CODE) || isDottedKey(field, held.name()))
                && !isAmong(rules.versions(), held.name())
                && warehouse.dialect().transactionalDdl()) {
            return warehouse.onWritten(() -> column(held.name(), ValueType.text(0)), () -> held);
        }
        return field.profile()
                .beyond(type, types)
                .flatMap(needed -> new Widening(warehouse.dialect()).toHold(held, column(held.name(), needed)))
                .map(wider -> types.column(held.name(), wider))
                .orElse(held);
    }

    /** Refuses names that the load uses itself. It leaves LOAD_SEQUENCE alone only in a key or version. */
    private void requireOwnName(final Column column) {
        if (column.name().toUpperCase(Locale.ROOT).startsWith(WORKING_PREFIX)) {
            throw Failure.columnMismatch(
                    "The flow file has the field %s, and a load's working columns start with %s too."
                            .formatted(column, WORKING_PREFIX),
                    "Rename the field, or leave it out.");
        }
        if (SystemColumn.LOAD_SEQUENCE.in(table.columns().with(List.of(column))).isPresent()
                && !isAmong(rules.key(), column.name())
                && !isAmong(rules.versions(), column.name())) {
            throw Failure.columnMismatch(
                    "The flow file has the field %s, a column that this load writes itself.".formatted(column),
                    "Rename the field, or leave it out.");
        }
    }

    /** As text, 10 comes before 9, and 01/02/2025 before 31/01/2024. */
    private void requireOrderAsText(final Column column, final Profile profile) {
        final boolean uneven = profile.lengthOfNumbers()
                .filter(length -> profile.shows(Sign.UNEVEN_LENGTH)
                        || (table.columns().has(column)
                                && new Tables(warehouse)
                                        .anyRow(
                                                "Check Versions",
                                                table.name().toString(),
                                                "LENGTH(%s) <> %d".formatted(column, length))))
                .isPresent();
        if (uneven || profile.shows(Sign.YEAR_LAST)) {
            throw Failure.columnMismatch(
                    "The version %s would be kept as text, where its values sort in the wrong order.".formatted(column),
                    "Give that column of %s a number or time type, and write dates with the year first."
                            .formatted(table.name()));
        }
    }

    /** Keeps a title line, or a header with an unknown separator, from being taken for new columns. */
    private void requireHeader() {
        final Columns columns = columns();
        final boolean unsplit = columns.list().size() == 1
                && !table.columns().has(columns.list().getFirst())
                && SEPARATOR.matcher(columns.list().getFirst().name()).find();
        final boolean foreign =
                table.exists() && columns.filter(table.columns()::has).isEmpty();
        if (unsplit || foreign || columns.isEmpty()) {
            throw Failure.columnMismatch(
                    "The flow file has the fields %s, %s."
                            .formatted(
                                    Failure.excerpt(columns.toString()),
                                    foreign
                                            ? "and none is a column of " + table.name()
                                            : "which is no list of columns"),
                    "Check the separator and the character set, and that the header is the first line.");
        }
    }

    private boolean isAmong(final List<Identifier> identifiers, final String name) {
        final Columns alone = table.columns().with(List.of(new Column(name, "", Kind.TEXT)));
        return identifiers.stream()
                .anyMatch(identifier -> alone.find(identifier).isPresent());
    }

    private Column column(final String name, final ValueType type) {
        return types.column(name, types.spelling(type));
    }

    private ValueType valueType(final Column column) {
        return types.parse(column.type()).orElse(ValueType.text(0));
    }

    private static boolean isNamed(final Survey.Field field) {
        return !ColumnNames.trim(field.name()).isEmpty();
    }
}
