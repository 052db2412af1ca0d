package io.incremental.nifi.compare;

import io.incremental.nifi.error.Failure;
import io.incremental.nifi.plan.Row;
import io.incremental.nifi.sql.Bounds;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Kind;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Examples of missing, extra and changed rows, as lines for the report. */
public final class Samples {
    private static final int DIGEST_LENGTH = 32;
    private static final int SHOWN_LENGTH = 81;
    private static final int FIRST_VALUE = 3;
    /** A key may have several rows on each side. */
    private static final int ROWS_PER_SAMPLE = 10;

    private final int size;
    private final List<String> missing = new ArrayList<>();
    private final List<String> extra = new ArrayList<>();
    private final List<String> changed = new ArrayList<>();

    /** It keeps so many of each kind. */
    public Samples(final int size) {
        this.size = size;
    }

    /** SQL for the start of a text, after a digest by which long texts can still be told apart. */
    static String value(final String text) {
        return "MD5(%1$s) || LEFT(%1$s, %2$d)".formatted(text, SHOWN_LENGTH);
    }

    public List<String> lines() {
        return Stream.of(missing, extra, changed).flatMap(List::stream).toList();
    }

    int size() {
        return size;
    }

    int mostRows() {
        return size * ROWS_PER_SAMPLE;
    }

    /** Whether it lacks examples of a kind that the mismatch has. */
    boolean wants(final Mismatch mismatch) {
        return (mismatch.missing() > 0 && missing.size() < size)
                || (mismatch.extra() > 0 && extra.size() < size)
                || (mismatch.changed() > 0 && changed.size() < size);
    }

    /** Takes the rows of the template mismatch/sample. */
    void add(final List<Row> rows, final List<Column> columns, final Columns key) {
        final Map<String, List<Row>> byKey = rows.stream()
                .collect(Collectors.groupingBy(
                        row -> row.number(0) + "/" + row.number(1), LinkedHashMap::new, Collectors.toList()));
        for (final List<Row> same : byKey.values()) {
            final Row inTable = same.getFirst();
            final Row inSource = same.getLast();
            final String identity = list(
                    columns,
                    index -> key.isEmpty() || key.has(columns.get(index)),
                    index -> "= " + shown(inSource, index));
            final long kind = inTable.number(0);
            if (kind != 0) {
                keep(kind > 0 ? missing : extra, (kind > 0 ? "Missing: " : "Extra: ") + identity + ".");
            } else {
                final String changes = list(
                        columns,
                        index -> differ(columns.get(index), inSource, inTable, index),
                        index -> "is %s in the source and %s in the table"
                                .formatted(shown(inSource, index), shown(inTable, index)));
                keep(changed, "Changed: " + identity + (changes.isEmpty() ? "." : ": " + changes + "."));
            }
        }
    }

    private void keep(final List<String> kind, final String line) {
        if (kind.size() < size) {
            kind.add(line);
        }
    }

    private static String list(final List<Column> columns, final IntPredicate chosen, final IntFunction<String> text) {
        return IntStream.range(0, columns.size())
                .filter(chosen)
                .mapToObj(index -> columns.get(index).name() + " " + text.apply(index))
                .collect(Collectors.joining(", "));
    }

    /** Two scales print one number differently. */
    private static boolean differ(final Column column, final Row left, final Row right, final int index) {
        final String one = text(left, index);
        final String other = text(right, index);
        if (column.kind() == Kind.NUMBER
                && one != null
                && other != null
                && Bounds.isNumber(one)
                && Bounds.isNumber(other)) {
            return new BigDecimal(one).compareTo(new BigDecimal(other)) != 0;
        }
        return !Objects.equals(left.optional(FIRST_VALUE + index), right.optional(FIRST_VALUE + index));
    }

    private static String shown(final Row row, final int index) {
        final String text = text(row, index);
        return text == null ? "NULL" : Failure.excerpt(text);
    }

    private static @Nullable String text(final Row row, final int index) {
        final String value = row.optional(FIRST_VALUE + index);
        return value == null ? null : value.substring(DIGEST_LENGTH);
    }
}
