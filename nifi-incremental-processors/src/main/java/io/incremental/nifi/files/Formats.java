package io.incremental.nifi.files;

import io.incremental.nifi.error.Failure;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** Tells a file's format from its content, because a name may say nothing, or the wrong thing. */
public final class Formats {
    static final int SAMPLE_CHARACTERS = 256 * 1024;

    /** A header such as [Id],[Name] is no JSON. */
    static final Pattern JSON = Pattern.compile("\\s*(?:\\{\\s*[\"}]|\\[\\s*[{\\[\\]])");

    private static final int SIGNATURE_BYTES = 8;
    private static final Pattern PARQUET = Pattern.compile("PAR1[\\x00-\\x08\\x0e-\\x1f]");
    private static final Pattern JSON_LINE = Pattern.compile("\\{\\s*\"[^\"][^\\t]*}\\s*");
    private static final Pattern MARKUP = Pattern.compile("\\s*<[?!A-Za-z]");
    private static final Map<String, String> OTHERS = Map.of(
            "PK\3\4", "a workbook or a zip archive",
            "\u00d0\u00cf\u0011\u00e0", "a workbook",
            "Obj\1", "Avro");

    private Formats() {}

    /** The predicate knows the table's columns, which show the header where a file alone does not. */
    public static Records open(final Content content, final Predicate<String> isColumn) {
        final String signature = signature(content);
        if (PARQUET.matcher(signature).lookingAt()) {
            return ParquetRecords.open(content);
        }
        OTHERS.forEach((start, format) -> {
            if (signature.startsWith(start)) {
                throw unsupported(format);
            }
        });
        final String sample = content.start(SAMPLE_CHARACTERS);
        // JSON under a comment or a title has to fail as JSON, or it would pass for a column of text.
        if (JSON.matcher(sample).lookingAt() || sample.lines().limit(3).anyMatch(JSON_LINE.asMatchPredicate())) {
            return new JsonRecords(content);
        }
        if (MARKUP.matcher(sample).lookingAt() && sample.contains("</")) {
            throw unsupported("XML or HTML");
        }
        if (sample.lines().findFirst().orElse("").indexOf('\0') >= 0) {
            throw content.notText();
        }
        return new CsvRecords(content, CsvLayout.find(sample, isColumn));
    }

    static boolean isBinary(final Content content) {
        final String signature = signature(content);
        return PARQUET.matcher(signature).lookingAt()
                || OTHERS.keySet().stream().anyMatch(signature::startsWith);
    }

    private static String signature(final Content content) {
        try (InputStream in = content.bytes()) {
            return new String(in.readNBytes(SIGNATURE_BYTES), StandardCharsets.ISO_8859_1);
        } catch (final IOException e) {
            throw content.unreadable(e);
        }
    }

    private static Failure unsupported(final String format) {
        return Failure.badData(
                "The file is %s, not CSV, TSV, JSON or Parquet.".formatted(format),
                "Set Record Reader to a reader of that format, or unpack the file first.");
    }
}
