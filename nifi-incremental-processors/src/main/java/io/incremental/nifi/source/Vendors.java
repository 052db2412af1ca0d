package io.incremental.nifi.source;

import io.incremental.nifi.error.Failure;
import io.incremental.nifi.sql.Family;
import io.incremental.nifi.sql.Syntax;
import io.incremental.nifi.sql.ValueType;
import java.sql.DatabaseMetaData;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.ServiceLoader;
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
                default -> Vendor.super.type(metadata, column);
            };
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
