package io.incremental.nifi.sqlserver;

import io.incremental.nifi.checksum.Checksums;
import io.incremental.nifi.sql.Family;
import io.incremental.nifi.sql.ValueType;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Optional;

final class SqlServerChecksums implements Checksums {
    private static final String UTF_8 = " COLLATE Latin1_General_100_BIN2_UTF8";

    /** Collations that encode UTF-8 came with SQL Server 2019. Azure's reports version 12, and has them. */
    @Override
    public boolean worksOn(final DatabaseMetaData metadata) throws SQLException {
        try (Statement statement = metadata.getConnection().createStatement();
                ResultSet found = statement.executeQuery(
                        "SELECT 1 FROM sys.fn_helpcollations() WHERE name = 'Latin1_General_100_BIN2_UTF8'")) {
            return found.next();
        }
    }

    /** It is a decimal, because a sum of bigints overflows. An expression may be given a collation only once. */
    @Override
    public String hash(final List<String> texts) {
        final String row =
                Checksums.list(texts.stream().map(text -> asText(text) + UTF_8).toList(), " + ',' + ");
        return ("CAST(CAST(SUBSTRING(HASHBYTES('SHA2_256', CAST(%s AS varchar(max))), 1, 7) AS bigint)"
                        + " AS decimal(20, 0))")
                .formatted(row);
    }

    @Override
    public String hex(final String value) {
        return "LOWER(CONVERT(varchar(max), CAST(%s AS varbinary(max)), 2))".formatted(value);
    }

    /** The driver gives a smalldatetime the scale 0, and style 121 prints it with a fraction. */
    @Override
    public String temporal(final String value, final ValueType type) {
        final String wallClock = type.family() == Family.TIMESTAMP_TZ
                ? "CAST(SWITCHOFFSET(%s, '+00:00') AS datetime2(7))".formatted(value)
                : value;
        final String text = "CONVERT(varchar(27), %s, 121)".formatted(wallClock);
        return "CASE WHEN %1$s LIKE '%%.%%' THEN %2$s ELSE %1$s END".formatted(text, withoutZeros(text));
    }

    /** The server prints a real with six digits, which are too few to tell it from the next. */
    @Override
    public Optional<String> realAsDouble(final String value) {
        return Optional.empty();
    }

    @Override
    public String asText(final String value) {
        return "CAST(" + value + " AS nvarchar(max))";
    }

    @Override
    public String joined(final String... parts) {
        return "(" + String.join(" + ", parts) + ")";
    }

    /** LEN leaves out trailing spaces, and counts a surrogate pair as one character only under an SC collation. */
    @Override
    public String string(final String value) {
        final String length = "LEN((%s + N'.') COLLATE Latin1_General_100_CI_AS_SC) - 1".formatted(asText(value));
        return joined(asText(length), "':'", asText(value));
    }

    @Override
    public String uuid(final String value) {
        return "LOWER(" + asText(value) + ")";
    }

    @Override
    public String bool(final String value) {
        return asText(value);
    }

    /** The cast makes a number of a rowversion. */
    @Override
    public Optional<String> text(final String value, final ValueType type) {
        return Checksums.super.text(type.family() == Family.BIGINT ? whole(value) : value, type);
    }

    /** Money is printed with two of its four decimals, unless it is cast first. */
    @Override
    public String decimal(final String value, final ValueType type) {
        return Checksums.super.decimal("CAST(%s AS decimal(38, %d))".formatted(value, type.scale()), type);
    }

    @Override
    public String withoutZeros(final String text) {
        return ("REPLACE(REPLACE(LEFT(%1$s, LEN(%1$s) + 1 - PATINDEX('%%[^0]%%', REVERSE(%1$s)))"
                        + " + '|', '.|', ''), '|', '')")
                .formatted(text);
    }

    @Override
    public String logarithm(final String value) {
        return "LOG(" + value + ")";
    }
}
