package io.incremental.nifi.source;

import io.incremental.nifi.bulk.RowSource;
import io.incremental.nifi.bulk.Unfit;
import io.incremental.nifi.checksum.Checksums;
import io.incremental.nifi.dialect.Dialect;
import io.incremental.nifi.error.ErrorCode;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.plan.Addresses;
import io.incremental.nifi.plan.Row;
import io.incremental.nifi.plan.Stage;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.run.Dataset;
import io.incremental.nifi.sql.Family;
import io.incremental.nifi.sql.Folding;
import io.incremental.nifi.sql.Identifier;
import io.incremental.nifi.sql.ObjectName;
import io.incremental.nifi.sql.Syntax;
import io.incremental.nifi.sql.ValueType;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Describes and reads a source's tables. Its statements are stages of the run, and stop with the processor. */
public final class SourceDatabase implements AutoCloseable {
    private static final Pattern VENDOR_QUOTES = Pattern.compile("\"[^\"]*\"|\\[((?:[^\\]]|]])++)]|`((?:[^`]|``)++)`");
    private static final Pattern TEXT_TYPE =
            Pattern.compile("(?i)(?:\\S+\\.)?citext|text|n?(?:var)?char|character varying.*");
    private static final Pattern NUMBER = Pattern.compile("-?\\d+(?:\\.\\d+)?(?:[eE][+-]?\\d{1,3})?");

    private final Warehouse warehouse;
    private final SourceSession session;
    private final Vendor vendor;

    /** Takes over the duty to close the connection. */
    public SourceDatabase(final Warehouse warehouse, final Connection connection) {
        this.warehouse = warehouse;
        try {
            this.session = new SourceSession(warehouse, connection);
        } catch (final SQLException e) {
            try (connection) {
                throw unreachable(e);
            } catch (final SQLException closing) {
                throw unreachable(closing);
            }
        }
        this.vendor = session.vendor();
    }

    /** A name may be quoted as its database quotes it: [Order Details] or `order details`. */
    public static ObjectName parseName(final String typed) {
        return ObjectName.parse(VENDOR_QUOTES
                .matcher(typed)
                .replaceAll(found -> Matcher.quoteReplacement(
                        found.group(1) != null
                                ? Syntax.quote(found.group(1).replace("]]", "]"))
                                : found.group(2) != null
                                        ? Syntax.quote(found.group(2).replace("``", "`"))
                                        : found.group())));
    }

    public SourceSession session() {
        return session;
    }

    public Vendor vendor() {
        return vendor;
    }

    public SourceTable describe(final ObjectName name) {
        final List<String> parts = name.parts().stream().map(this::fold).toList();
        final String sql = parts.stream().map(vendor::quote).collect(Collectors.joining("."));
        final String label = String.join(".", parts);
        return vendor.describe(session, sql, label).orElseGet(() -> {
            final List<SourceColumn> columns = new ArrayList<>();
            final List<String> key = new ArrayList<>();
            session.query(session.select("Read Source Columns", "*", sql, "1 = 0"), (results, watch) -> {
                columns.addAll(columns(results.getMetaData()));
                results.close();
                key.addAll(primaryKey(parts));
                return columns.size();
            });
            return new SourceTable(sql, label, columns, key, Map.of())
                    .with(column -> column.type() == null ? vendor.portable(column, isSameKind()) : column)
                    .with(column -> isSameKind() ? column : vendor.forOtherKind(column));
        });
    }

    /** The table as lineage names it. */
    public Dataset dataset(final ObjectName name) {
        try {
            return new Dataset(
                    Addresses.of(session.connection()),
                    name.parts().stream().map(this::fold).toList());
        } catch (final SQLException e) {
            throw unreachable(e);
        }
    }

    /** See {@link Addresses#withCatalog}. */
    public String address() {
        try {
            return Addresses.withCatalog(session.connection());
        } catch (final SQLException e) {
            throw unreachable(e);
        }
    }

    /** Empty if the database cannot hash rows as the warehouse does. */
    public Optional<Checksums> checksums() {
        final Optional<Checksums> offered = vendor.checksums();
        try {
            return offered.isPresent()
                            && offered.get().worksOn(session.connection().getMetaData())
                    ? offered
                    : Optional.empty();
        } catch (final SQLException e) {
            throw unreachable(e);
        }
    }

    /** The warehouse's type for a column. Two databases of one kind keep it as it is. */
    public String warehouseType(final SourceTable table, final SourceColumn column) {
        final ValueType type = column.type();
        if (keepsType(column)) {
            return column.typeName();
        }
        if (type == null) {
            throw Failure.unsupported(
                    "The column %s of %s has the type %s, which cannot be extracted."
                            .formatted(Failure.excerpt(column.name()), table.label(), column.typeName()),
                    "List the other columns in Columns, or extract a view that casts it.");
        }
        return warehouse.types().spelling(type);
    }

    /** Whether the warehouse's type has fewer digits than the source's. */
    public boolean narrows(final SourceColumn column) {
        final ValueType type = column.type();
        return type != null
                && !keepsType(column)
                && type.exceeds(warehouse.types().nearest(type));
    }

    /** Present if the column may hold a value that its type in the warehouse cannot. */
    public Optional<Fallback> fallback(final SourceColumn column) {
        final ValueType type = column.type();
        if (type == null || keepsType(column)) {
            return Optional.empty();
        }
        if (type.family() == Family.DECIMAL && narrows(column)) {
            final SourceColumn number = column.as(vendor.asNumber(column), column.typeName(), Family.DECIMAL);
            return Optional.of(new Fallback(
                    Fallback.exceeds(number.sql(), warehouse.types().nearest(type)), vendor.asDigits(number), false));
        }
        return vendor.fallback(column, warehouse.dialect());
    }

    /** Those of the fallbacks that some row needs. It reads the whole table, inside the source. */
    public List<Fallback> needed(final SourceTable table, final List<Fallback> candidates) {
        if (candidates.isEmpty()) {
            return List.of();
        }
        final String values = candidates.stream()
                .map(candidate -> "MAX(CASE WHEN %s THEN 1 ELSE 0 END)".formatted(candidate.needed()))
                .collect(Collectors.joining(", "));
        final Row found = session.rows(session.select("Look For Unusual Values", values, table.sql(), ""))
                .getFirst();
        return IntStream.range(0, candidates.size())
                .filter(index -> found.number(index) > 0)
                .mapToObj(candidates::get)
                .toList();
    }

    /** The column's highest value among the rows that pass the filter, as text. */
    public Optional<String> highest(
            final String stage, final SourceTable table, final SourceColumn column, final String filter) {
        final List<String> found = new ArrayList<>();
        session.forEach(
                session.select(stage, vendor.select(column, "MAX(" + column.sql() + ")"), table.sql(), filter),
                row -> Optional.ofNullable(first(row, table, column)).ifPresent(found::add));
        return found.stream().findFirst();
    }

    /** The first value of a row, which {@link Vendor#select} gave for the column. */
    public @Nullable String first(final ResultSet row, final SourceTable table, final SourceColumn column)
            throws SQLException {
        try {
            return vendor.read(row, 1, column);
        } catch (final Unfit e) {
            throw table.unfit(column, e);
        }
    }

    /** A watermark's text as a literal of the source. */
    public String literal(final SourceColumn watermark, final String text) {
        final Family family = watermark.family();
        if (family == Family.TEXT || !NUMBER.matcher(text).matches()) {
            return vendor.literal(watermark, text);
        }
        // A REAL is compared as a double, which its shortest text does not equal.
        return vendor.number(watermark, family == Family.REAL ? Double.toString(Float.parseFloat(text)) : text);
    }

    /** Passes a value's text on as the warehouse takes it, or throws {@link Unfit} if the warehouse would change it. */
    public UnaryOperator<String> check(final SourceTable table, final SourceColumn column) {
        return new QueriedRows(this, table, List.of(column), "", false).check(column);
    }

    /** The filter is a condition in the source's SQL, or empty text for every row. */
    public RowSource rows(
            final SourceTable table,
            final List<SourceColumn> columns,
            final String filter,
            final boolean truncateTimes) {
        return vendor.export(session, table, columns, filter)
                .filter(unchecked -> columns.stream().noneMatch(this::narrows))
                .orElseGet(() -> new QueriedRows(this, table, columns, filter, truncateTimes));
    }

    /**
     * Asks how the source compares a text column. The probe needs a SELECT without FROM, which standard SQL lacks, and
     * a column that takes any text, which an enum does not.
     */
    public Folding folding(final SourceTable table, final SourceColumn column) {
        if (vendor instanceof Vendors.Standard
                || !TEXT_TYPE.matcher(column.typeName()).matches()) {
            return Folding.EXACT;
        }
        final Row row = session.rows(new Stage("Probe Key", Folding.probe(table.sql(), column.sql())))
                .getFirst();
        return Folding.of(row.number(0), row.number(1));
    }

    @Override
    public void close() {
        session.close();
    }

    private boolean keepsType(final SourceColumn column) {
        return column.builtIn() && isSameKind();
    }

    private boolean isSameKind() {
        return vendor.dialect().map(Dialect::syntax).equals(Optional.of(warehouse.syntax()));
    }

    private List<SourceColumn> columns(final ResultSetMetaData metadata) throws SQLException {
        final List<SourceColumn> columns = new ArrayList<>();
        for (int position = 1; position <= metadata.getColumnCount(); position++) {
            final String name = metadata.getColumnLabel(position);
            final String typeName = metadata.getColumnTypeName(position);
            final ValueType type = vendor.type(metadata, position);
            columns.add(new SourceColumn(
                    name, vendor.quote(name), typeName, type, type != null && vendor.isBuiltIn(typeName)));
        }
        return columns;
    }

    private List<String> primaryKey(final List<String> parts) throws SQLException {
        final Connection connection = session.connection();
        final List<String> names = parts.reversed();
        final boolean schemas = vendor.hasSchemas();
        final int catalogPart = schemas ? 2 : 1;
        final String schema = !schemas ? null : names.size() > 1 ? names.get(1) : connection.getSchema();
        final List<String> key = new ArrayList<>();
        try (ResultSet columns = connection
                .getMetaData()
                .getPrimaryKeys(
                        names.size() > catalogPart ? names.get(catalogPart) : connection.getCatalog(),
                        schema,
                        names.getFirst())) {
            while (columns.next()) {
                // Some drivers take the names for patterns.
                final String owner = columns.getString("TABLE_SCHEM");
                if ((schema == null || owner == null || schema.equalsIgnoreCase(owner))
                        && names.getFirst().equalsIgnoreCase(columns.getString("TABLE_NAME"))) {
                    key.add(columns.getString("COLUMN_NAME"));
                }
            }
        }
        return key;
    }

    private String fold(final Identifier part) {
        try {
            final DatabaseMetaData metadata = session.connection().getMetaData();
            final Syntax.Casing casing = metadata.storesLowerCaseIdentifiers()
                    ? Syntax.Casing.LOWER
                    : metadata.storesUpperCaseIdentifiers() ? Syntax.Casing.UPPER : Syntax.Casing.IGNORED;
            return part.quoted() ? part.text() : casing.fold(part.text());
        } catch (final SQLException e) {
            throw unreachable(e);
        }
    }

    static Failure unreachable(final SQLException cause) {
        return new Failure(
                ErrorCode.TRANSIENT,
                "The source's connection does not work: %s.".formatted(cause.getMessage()),
                "Check that the database is up, then send the flow file again.",
                cause);
    }
}
