package io.incremental.nifi.source;

import io.incremental.nifi.bulk.Unfit;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Identifier;
import io.incremental.nifi.sql.Syntax;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * A table or view of a source.
 *
 * @param sql its quoted name
 * @param label its name for people, which is also its name in the audit table
 * @param primaryKey the names of the columns that the source keeps unique; none if it does not
 * @param columnIds what the catalog knows each column by, apart from its name; none if it has no such ids
 */
public record SourceTable(
        String sql, String label, List<SourceColumn> columns, List<String> primaryKey, Map<String, String> columnIds) {

    /** The exact name comes first, then an unquoted one in lower case, then the only one that differs in case. */
    public SourceColumn require(final Identifier identifier, final String property) {
        final String text = identifier.text();
        final List<SourceColumn> alike = columns.stream()
                .filter(column -> identifier.quoted()
                        ? column.name().equals(text)
                        : column.name().equalsIgnoreCase(text))
                .toList();
        return Stream.of(text, Syntax.Casing.LOWER.fold(text))
                .flatMap(name -> alike.stream()
                        .filter(column -> alike.size() == 1 || column.name().equals(name)))
                .findFirst()
                .orElseThrow(() -> Columns.unknown(
                        identifier,
                        property,
                        Syntax.quote(label),
                        columns.stream()
                                .map(column -> Syntax.quote(column.name()))
                                .toList()));
    }

    Failure unfit(final SourceColumn column, final String reason, final String remedy) {
        return Failure.badData(
                "A value of the column %s of %s %s.".formatted(Failure.excerpt(column.name()), label, reason),
                remedy + ", or extract a view that casts the column.");
    }

    Failure unfit(final SourceColumn column, final Unfit reason) {
        final Failure failure = unfit(column, String.valueOf(reason.getMessage()), "Correct the value");
        return new Failure(failure.code(), failure.problem(), failure.remedy(), reason);
    }

    /** This table with each column read in another way. */
    public SourceTable with(final UnaryOperator<SourceColumn> change) {
        return new SourceTable(sql, label, columns.stream().map(change).toList(), primaryKey, columnIds);
    }
}
