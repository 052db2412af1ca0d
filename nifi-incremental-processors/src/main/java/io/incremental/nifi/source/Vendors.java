package io.incremental.nifi.source;

import io.incremental.nifi.error.Failure;
import io.incremental.nifi.sql.Family;
import io.incremental.nifi.sql.Syntax;
import io.incremental.nifi.sql.ValueType;
import java.math.BigDecimal;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.ServiceLoader;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The registry of source databases. Any that it lacks is read through JDBC 4.2 and standard SQL. */
public final class Vendors {
    private static final List<Vendor> ALL = ServiceLoader.load(Vendor.class, Vendor.class.getClassLoader()).stream()
            .map(ServiceLoader.Provider::get)
            .toList();

    private Vendors() {}

    public static Vendor of(final DatabaseMetaData metadata) throws SQLException {
        for (final Vendor vendor : ALL) {
            if (vendor.serves(metadata)) {
                return vendor.adjustedTo(metadata);
            }
        }
        return new Standard(metadata.getIdentifierQuoteString().strip());
    }

    record Standard(String quotationMark) implements Vendor {
        private static final String DIGITS = "DIGITS";
        private static final Pattern PRINTABLE =
                Pattern.compile("(?i)INTERVAL.*|ENUM.*|GEOMETRY.*|TIME WITH TIME ZONE|XML|U?ROWID");

        @Override
        public boolean serves(final DatabaseMetaData metadata) {
            return true;
        }

        @Override
        public String quote(final String name) {
            return quotationMark.isEmpty()
                    ? Syntax.quote(name)
                    : quotationMark + name.replace(quotationMark, quotationMark + quotationMark) + quotationMark;
        }

        @Override
        public @Nullable ValueType type(final ResultSetMetaData metadata, final int column) throws SQLException {
            return switch (metadata.getColumnTypeName(column).toUpperCase(Locale.ROOT)) {
                case "UUID" -> ValueType.of(Family.UUID);
                case "JSON" -> ValueType.of(Family.JSON);
                default ->
                    JdbcJson.isNested(metadata, column)
                            ? ValueType.of(Family.JSON)
                            : Vendor.super.type(metadata, column);
            };
        }

        @Override
        public SourceColumn portable(final SourceColumn column, final boolean sameKind) {
            return PRINTABLE.matcher(column.typeName()).matches()
                    ? column.as(column.sql(), column.typeName(), Family.TEXT)
                    : column;
        }

        /** Databases print numbers in different ways, so {@link #read} does it. */
        @Override
        public SourceColumn asDigits(final SourceColumn number) {
            return number.as(number.sql(), DIGITS, Family.TEXT);
        }

        @Override
        public @Nullable String read(final ResultSet results, final int position, final SourceColumn column)
                throws SQLException {
            if (column.typeName().equals(DIGITS)) {
                final BigDecimal number = results.getBigDecimal(position);
                return number == null ? null : number.stripTrailingZeros().toPlainString();
            }
            return column.family() == Family.JSON && !column.typeName().equalsIgnoreCase("JSON")
                    ? JdbcJson.of(results.getObject(position))
                    : Vendor.super.read(results, position, column);
        }

        @Override
        public String literal(final SourceColumn column, final String text) {
            if (text.indexOf('\\') >= 0) {
                throw Failure.badData(
                        "The watermark %s has a backslash, which databases read in different ways."
                                .formatted(Failure.excerpt(text)),
                        "Choose another Watermark Column.");
            }
            final Family family = column.family();
            return (family == Family.DATE ? "DATE " : family.hasDate() ? "TIMESTAMP " : "") + Vendor.quoted(text);
        }
    }
}
