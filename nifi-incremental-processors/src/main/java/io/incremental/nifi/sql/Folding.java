package io.incremental.nifi.sql;

/** How a column of text compares its values, where that is not letter for letter. */
public record Folding(boolean ignoresCase, boolean ignoresPadding) {
    public static final Folding EXACT = new Folding(false, false);

    /** A query of one row for {@link #of}. The union gives a literal the column's type and collation. */
    public static String probe(final String table, final String column) {
        return ("SELECT CASE WHEN v = 'A' THEN 1 ELSE 0 END, CASE WHEN v = 'a ' THEN 1 ELSE 0 END"
                        + " FROM (SELECT %s AS v FROM %s WHERE 1 = 0 UNION ALL SELECT 'a') probed")
                .formatted(column, table);
    }

    public static Folding of(final long sameCase, final long samePadding) {
        return new Folding(sameCase > 0, samePadding > 0);
    }

    /** SQL that is equal for two spellings of one value. */
    public String fold(final String value) {
        final String text = "CAST(" + value + " AS VARCHAR)";
        final String trimmed = ignoresPadding ? "RTRIM(" + text + ")" : text;
        return ignoresCase ? "LOWER(" + trimmed + ")" : trimmed;
    }
}
