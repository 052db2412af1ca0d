package io.incremental.nifi.files;

import io.incremental.nifi.error.Failure;
import io.incremental.nifi.error.Plural;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.function.ObjLongConsumer;
import java.util.regex.Pattern;
import org.apache.commons.csv.CSVException;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;
import org.jspecify.annotations.Nullable;

/** Separated values, quoted as in RFC 4180. A backslash is a character like any other, and an empty field is NULL. */
final class CsvRecords implements Records {
    private static final Pattern TOTAL = Pattern.compile("(?i)(?:grand )?totals?:?");

    private final Content content;
    private final CsvLayout layout;
    private final List<String> notes = new ArrayList<>();
    private String[] header = {};

    CsvRecords(final Content content, final CsvLayout layout) {
        this.content = content;
        this.layout = layout;
    }

    @Override
    public Format format() {
        return layout.separator() == ';' ? Format.SEMICOLONS : Format.CSV;
    }

    @Override
    public List<Field> fields() {
        return Arrays.stream(header).map(name -> new Field(name, null)).toList();
    }

    @Override
    public List<String> notes() {
        return List.copyOf(notes);
    }

    @Override
    public void forEach(final ObjLongConsumer<@Nullable Object[]> action) {
        notes.clear();
        header = new String[0];
        long line = 1;
        long empty = 0;
        long repeated = 0;
        long total = 0;
        try (LimitedRows text = new LimitedRows(content.text());
                CSVParser parser = layout.format().parse(text)) {
            final Iterator<CSVRecord> rows = parser.iterator();
            for (; rows.hasNext(); line = parser.getCurrentLineNumber() + 1) {
                final CSVRecord row = rows.next();
                text.beginRow(parser.getCurrentLineNumber() + 1);
                if (isEmpty(row.values(), 0)) {
                    empty++;
                } else if (row.getRecordNumber() <= layout.rowsAbove()) {
                    notes.add("Left out line %d, above the header: %s."
                            .formatted(
                                    line,
                                    Failure.excerpt(
                                            String.join(" ", row.values()).strip())));
                } else if (header.length == 0) {
                    header = row.values();
                } else if (header.length > 1 && Arrays.equals(header, row.values())) {
                    repeated++;
                } else {
                    action.accept(values(row.values(), line), line);
                    total = isTotal(row.values()) ? line : 0;
                }
            }
        } catch (final IOException | UncheckedIOException e) {
            throw e.getCause() instanceof CSVException ? badQuotes(line) : content.unreadable(e);
        }
        if (total > 0) {
            throw Failure.badData(
                    "The last row, in line %d, looks like a total of the others.".formatted(total),
                    "Remove it. If it is data, set Record Reader.");
        }
        if (empty > 0) {
            notes.add(Plural.format(empty, "Left out %d empty {row|rows}.", empty));
        }
        if (repeated > 0) {
            notes.add(Plural.format(repeated, "Left out %d {row that repeats|rows that repeat} the header.", repeated));
        }
    }

    private @Nullable Object[] values(final String[] cells, final long line) {
        if (!isEmpty(header, cells.length) || !isEmpty(cells, header.length)) {
            throw Failure.badData(
                    "Line %d has %d fields, and the header %s has %d."
                            .formatted(
                                    line,
                                    cells.length,
                                    Failure.excerpt(String.join(String.valueOf(layout.separator()), header)),
                                    header.length),
                    cells.length < header.length
                            ? "If the file was cut short, fetch it again. Otherwise complete the line, or remove it."
                            : "Put quotes around values that hold the separator, and make the header the first line.");
        }
        final @Nullable Object[] values = new Object[Math.min(cells.length, header.length)];
        for (int index = 0; index < values.length; index++) {
            values[index] = cells[index].isEmpty() ? null : cells[index];
        }
        return values;
    }

    private static boolean isTotal(final String[] cells) {
        return TOTAL.matcher(cells[0]).matches() && Arrays.stream(cells).anyMatch(String::isBlank);
    }

    private static boolean isEmpty(final String[] cells, final int from) {
        for (int index = from; index < cells.length; index++) {
            if (!cells[index].isBlank()) {
                return false;
            }
        }
        return true;
    }

    private static Failure badQuotes(final long line) {
        return Failure.badData(
                "In line %d, a quoted value does not end at a separator.".formatted(line),
                "If the file was cut short, fetch it again. Inside quotes, write a quote twice; for other rules, set"
                        + " Record Reader.");
    }
}
