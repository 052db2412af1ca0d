package io.incremental.nifi.late;

import io.incremental.nifi.plan.Stage;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Syntax;
import io.incremental.nifi.sql.SystemColumn;
import java.util.Map;
import java.util.stream.Stream;

/** SQL on the column SOURCE_SUFFIX. The empty suffix stands for the rows that have NULL there. */
public final class Branches {
    private Branches() {}

    /** The condition that a row belongs to the branch. */
    public static String is(final Syntax syntax, final String suffix) {
        final Column column = SystemColumn.SOURCE_SUFFIX.column(syntax);
        return suffix.isEmpty() ? column + " IS NULL" : column + " = " + syntax.literal(suffix);
    }

    public static boolean areIn(final Columns columns) {
        return SystemColumn.SOURCE_SUFFIX.in(columns).isPresent();
    }

    /** The query for the suffixes of some rows, which are an item of a FROM clause with any WHERE clause. */
    public static Stage listing(final Warehouse warehouse, final String rows) {
        final Column suffix = SystemColumn.SOURCE_SUFFIX.column(warehouse.syntax());
        return warehouse.stage("Read Branches", "watermark/distinct", Map.of("table", rows, "suffix", suffix));
    }

    public static Stream<String> of(final Warehouse warehouse, final String rows) {
        return warehouse.executor().read(listing(warehouse, rows)).stream().map(row -> row.text(0));
    }
}
