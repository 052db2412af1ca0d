package io.incremental.nifi.files;

import io.incremental.nifi.error.Failure;
import java.io.IOException;
import java.io.Reader;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Compares what a Record Reader gives with the text that it read. A reader's settings cannot be seen and it may read
 * any format, so the audit counts on both sides the few things that readers are known to change.
 */
public final class ReaderAudit {
    private static final int PIECE_CHARACTERS = 64 * 1024;
    private static final Pattern NUMBER = Pattern.compile("(?<![\\w./+-]|\\d:)[+-]?(?:\\d{1,400}(?:\\.\\d{0,400})?"
            + "|\\.\\d{1,400})(?:[eE][+-]?\\d{1,3})?(?![\\w./:-])");

    /** A backslash that is data. One before a quote or a separator, or in \N for NULL, is meant as an escape. */
    private static final Pattern BACKSLASH = Pattern.compile("\\\\(?![\"',;|\\t]|N\\b|(?m:$))");

    /** The file may hold the replacement character itself: decoded, as undecoded UTF-8, or escaped. */
    private static final Pattern REPLACEMENT =
            Pattern.compile("\\x{fffd}|\\xef\\xbf\\xbd|\\\\u(?i:fffd)|&#(?i:xfffd|65533);");

    private final Content content;
    private final boolean separated;
    private final boolean text;
    private final List<NumberLoss> losses = new ArrayList<>();
    private long backslashes;
    private long replacements;

    /** How the reader came by its fields' types. */
    public enum Types {
        ALL_TEXT,
        INFERRED,
        DECLARED
    }

    /** Reads the file once. */
    public ReaderAudit(final Content file, final int fields, final Types types) {
        content = file.undecoded();
        final String start = Formats.isBinary(content) ? "\0" : content.start(Formats.SAMPLE_CHARACTERS);
        final List<String> lines = start.stripLeading().lines().limit(1).toList();
        final boolean json = Formats.JSON.matcher(start).lookingAt();
        text = !lines.isEmpty() && lines.getFirst().indexOf('\0') < 0;
        separated = text && !json && !start.stripLeading().startsWith("<") && isRow(lines.getFirst(), fields);
        if (text && types == Types.INFERRED && !json) {
            losses.add(new NumberLoss(NumberLoss.Way.NUMBER));
        }
        if (text && types != Types.ALL_TEXT) {
            losses.add(new NumberLoss(NumberLoss.Way.FLOAT));
            losses.add(new NumberLoss(NumberLoss.Way.DOUBLE));
        }
        if (text) {
            inPieces(this::written);
        }
    }

    /** Whether the file is text, so that its numbers have been compared. */
    public boolean isText() {
        return text;
    }

    /** Whether it is CSV or the like, where every row has every field. */
    public boolean isSeparated() {
        return separated;
    }

    /** Takes a field's name or a value. */
    public void arrived(final @Nullable Object value) {
        if (!text) {
            return;
        }
        switch (value) {
            case String string -> {
                backslashes -= backslashes(string);
                replacements -= string.indexOf('\uFFFD') < 0 ? 0 : count(REPLACEMENT, string);
                numbers(string, number -> losses.forEach(loss -> loss.arrived(number)));
            }
            case Number number -> {
                losses.forEach(loss -> loss.parsed(number));
                arrived(number.toString());
            }
            case Map<?, ?> members -> {
                arrived(members.keySet());
                arrived(members.values());
            }
            case Collection<?> items -> items.forEach(this::arrived);
            case null, default -> {}
        }
        if (replacements < 0) {
            throw Failure.badData(
                    "The file is not in the Record Reader's character set, so the reader has replaced characters.",
                    "Set the reader's Character Set, such as windows-1252 for a file that Excel saved, or UTF-16.");
        }
    }

    /** Call it after the last record. */
    public void requireNoLoss() {
        if (separated && backslashes > 0) {
            throw damaged(
                    "has taken backslashes for escapes",
                    "clear its Escape Character. If they are escapes, convert the file with ConvertRecord first");
        }
        for (final NumberLoss loss : losses) {
            loss.find().ifPresent(what -> {
                throw damaged(what, "give it a schema in which that field is a string or a decimal");
            });
        }
    }

    private void written(final String piece) {
        backslashes += backslashes(piece);
        replacements += count(REPLACEMENT, piece);
        numbers(piece, number -> losses.forEach(loss -> loss.written(number)));
    }

    private void numbers(final String string, final Consumer<String> action) {
        if (!losses.isEmpty()) {
            for (final Matcher number = NUMBER.matcher(string); number.find(); ) {
                action.accept(number.group());
            }
        }
    }

    /** A file may be one line of any length. Each piece ends with a separator, so that none cuts a value in two. */
    private void inPieces(final Consumer<String> action) {
        final StringBuilder rest = new StringBuilder();
        final char[] buffer = new char[PIECE_CHARACTERS];
        try (Reader in = content.text()) {
            for (int length = in.read(buffer); length >= 0; length = in.read(buffer)) {
                int end = length;
                while (end > 0 && ",\t\r\n>".indexOf(buffer[end - 1]) < 0) {
                    end--;
                }
                if (end > 0) {
                    action.accept(rest.append(buffer, 0, end).toString());
                    rest.setLength(0);
                }
                rest.append(buffer, end, length - end);
            }
            action.accept(rest.toString());
        } catch (final IOException e) {
            throw content.unreadable(e);
        }
    }

    private static boolean isRow(final String line, final int fields) {
        return CsvLayout.SEPARATORS
                .chars()
                .anyMatch(separator ->
                        line.chars().filter(found -> found == separator).count() >= fields - 1);
    }

    private static long backslashes(final String string) {
        return string.indexOf('\\') < 0 ? 0 : count(BACKSLASH, string);
    }

    private static long count(final Pattern pattern, final String string) {
        return pattern.matcher(string).results().count();
    }

    private static Failure damaged(final String what, final String remedy) {
        return Failure.badData(
                "The Record Reader %s.".formatted(what),
                "Remove the reader, and CSV, TSV and JSON are read exactly. Or %s.".formatted(remedy));
    }
}
