package io.incremental.nifi.files;

import io.incremental.nifi.bulk.ColumnNames;
import io.incremental.nifi.error.Failure;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;

/**
 * How a file of separated values is laid out.
 *
 * @param padded whether spaces follow the separators, and so are no part of the values
 * @param rowsAbove the titles, comments and empty rows above the header
 * @param fitting the sample's rows that are as wide as the header
 */
record CsvLayout(char separator, boolean padded, int rowsAbove, List<String> header, long fitting) {
    static final String SEPARATORS = ",;\t|";

    private static final int SAMPLE_ROWS = 200;
    private static final Pattern WORD = Pattern.compile("[\\p{L}\\d_]+");

    /** Numbers and times, but not years, which often head a column. */
    private static final Pattern VALUE = Pattern.compile("(?!(?:19|20)\\d\\d$)[-+]?\\d[\\d.,:/T Z+-]*");

    /** The separator is the one that gives the most rows the header's width. */
    static CsvLayout find(final String sample, final Predicate<String> isColumn) {
        final CsvLayout layout = SEPARATORS
                .chars()
                .mapToObj(separator -> with((char) separator, sample, isColumn))
                .max(Comparator.comparing((final CsvLayout candidate) -> candidate.header.size() > 1)
                        .thenComparingLong(CsvLayout::fitting)
                        .thenComparingInt(candidate -> candidate.header.size()))
                .orElseThrow();
        if (filled(layout.header).noneMatch(isColumn) && filled(layout.header).anyMatch(VALUE.asMatchPredicate())) {
            throw Failure.columnMismatch(
                    "The file has no header: its first row is %s."
                            .formatted(Failure.excerpt(String.join(String.valueOf(layout.separator), layout.header))),
                    "Put the columns' names in the first line. If those are the names, create the table first.");
        }
        return layout;
    }

    static Stream<String> filled(final List<String> row) {
        return row.stream().map(ColumnNames::trim).filter(cell -> !cell.isEmpty());
    }

    CSVFormat format() {
        return format(separator, padded);
    }

    private static CSVFormat format(final char separator, final boolean padded) {
        return CSVFormat.RFC4180
                .builder()
                .setDelimiter(separator)
                .setIgnoreSurroundingSpaces(padded)
                .get();
    }

    private static CsvLayout with(final char separator, final String sample, final Predicate<String> isColumn) {
        final CsvLayout plain = of(separator, false, sample, isColumn);
        final boolean padded =
                plain.header.size() > 1 && plain.header.stream().skip(1).allMatch(name -> name.startsWith(" "));
        return padded ? of(separator, true, sample, isColumn) : plain;
    }

    private static CsvLayout of(
            final char separator, final boolean padded, final String sample, final Predicate<String> isColumn) {
        final List<List<String>> rows = rows(sample, format(separator, padded));
        final int first = next(rows, 0);
        final CsvLayout titled = at(separator, padded, rows, rowsAbove(rows, isColumn));
        // A column of text may have a separator in one value, which makes no title of the rows above it.
        final long below = rows.stream()
                .skip(titled.rowsAbove)
                .filter(row -> filled(row).findAny().isPresent())
                .count();
        final boolean table = titled.fitting > 1 && titled.fitting * 2 > below;
        return table || filled(titled.header).anyMatch(isColumn) ? titled : at(separator, padded, rows, first);
    }

    private static CsvLayout at(
            final char separator, final boolean padded, final List<List<String>> rows, final int above) {
        final List<String> header = above < rows.size() ? rows.get(above) : List.of();
        final long fitting = rows.stream()
                .skip(above)
                .filter(row -> row.size() == header.size())
                .count();
        return new CsvLayout(separator, padded, above, header, fitting);
    }

    /** The first row that is not empty is the header, unless it is a caption and a wider row follows. */
    private static int rowsAbove(final List<List<String>> rows, final Predicate<String> isColumn) {
        int header = next(rows, 0);
        for (int row = next(rows, header + 1); row < rows.size(); row = next(rows, row + 1)) {
            final List<String> names = filled(rows.get(header)).toList();
            final List<String> cells = filled(rows.get(row)).toList();
            final boolean apart = filled(rows.get(row - 1)).findAny().isEmpty();
            if (names.stream().anyMatch(isColumn)) {
                break;
            }
            final boolean caption = apart
                    || names.getFirst().startsWith("#")
                    || (names.size() == 1
                            && !rows.get(header).getFirst().isBlank()
                            && (rows.get(header).size() > 1
                                    || !WORD.matcher(names.getFirst()).matches()));
            final boolean named = cells.stream().allMatch(isColumn);
            if (named
                    || (caption && cells.size() > names.size() && cells.stream().noneMatch(VALUE.asMatchPredicate()))) {
                header = row;
            } else if (cells.size() >= rows.get(header).size() && names.size() > 1) {
                break;
            }
        }
        return header;
    }

    private static int next(final List<List<String>> rows, final int from) {
        int row = from;
        while (row < rows.size() && filled(rows.get(row)).findAny().isEmpty()) {
            row++;
        }
        return row;
    }

    /** As many as can be read: the sample may end inside quotes, and the separator may be the wrong one. */
    private static List<List<String>> rows(final String sample, final CSVFormat format) {
        final List<List<String>> rows = new ArrayList<>();
        try (CSVParser parser = CSVParser.parse(sample, format)) {
            parser.stream().limit(SAMPLE_ROWS).forEach(row -> rows.add(row.toList()));
            return rows;
        } catch (final IOException | UncheckedIOException e) {
            return rows;
        }
    }
}
