package io.incremental.nifi.template;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.sql.Syntax;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads a parameter as a number, a name or a list. */
final class TypedForms {
    private static final Pattern NUMBER =
            Pattern.compile("[+-]?(?:\\d{1,100}(?:\\.\\d{0,100})?|\\.\\d{1,100})(?:[eE][+-]?\\d{1,2})?");
    private static final Pattern NAME_PART = Pattern.compile(
            "\\G\\s*+(?:\"((?:[^\"]++|\"\")++)\"|([\\p{L}_][\\p{L}\\p{M}\\p{N}_$]*+))\\s*+(?:(\\z)|\\.)");
    private static final Pattern ITEM = Pattern.compile("\\G[ \\t]*+(?:'((?:[^']++|'')*+)'"
            + "|(\"(?:[^\"\\\\]++|\\\\.)*+\")|((?!['\"(\\[])[^,\\r\\n]*+))[ \\t]*+(?:(\\z)|[,\\r\\n])");
    private static final ObjectMapper JSON = new ObjectMapper();

    private TypedForms() {}

    static boolean isNumber(final String text) {
        return NUMBER.matcher(text.strip()).matches();
    }

    static BigDecimal number(final Value text) {
        if (!isNumber(text.raw())) {
            throw unreadable(text, "a number", "1500, -2 or 0.25");
        }
        return new BigDecimal(text.raw().strip());
    }

    static Value.Name identifier(final Value text, final Syntax syntax) {
        final List<String> parts = new ArrayList<>();
        final Matcher part = NAME_PART.matcher(text.raw());
        while (part.find()) {
            final String quoted = part.group(1);
            parts.add(Syntax.quote(quoted == null ? syntax.fold(part.group(2)) : quoted.replace("\"\"", "\"")));
            if (part.group(3) != null) {
                return new Value.Name(text.label() + ".identifier", String.join(".", parts), false);
            }
        }
        throw unreadable(text, "a name", "orders, sales.orders or \"Order Lines\"");
    }

    static Value.Items list(final Value text) {
        final String typed = text.raw().strip();
        final boolean enclosed =
                (typed.startsWith("(") && typed.endsWith(")")) || (typed.startsWith("[") && typed.endsWith("]"));
        final List<Value.Text> items = new ArrayList<>();
        final String label = text.label() + ".list";
        final Matcher item = ITEM.matcher(enclosed ? typed.substring(1, typed.length() - 1) : typed);
        while (item.find()) {
            if (item.group(1) != null) {
                items.add(new Value.Text(label, item.group(1).replace("''", "'")));
            } else if (item.group(2) != null) {
                items.add(new Value.Text(label, json(text, item.group(2))));
            } else if (!item.group(3).isBlank()) {
                items.add(new Value.Text(label, item.group(3).strip()));
            }
            if (item.group(4) != null) {
                return new Value.Items(label, items);
            }
        }
        throw notList(text);
    }

    private static String json(final Value list, final String quoted) {
        try {
            return JSON.readValue(quoted, String.class);
        } catch (final JsonProcessingException exception) {
            throw notList(list);
        }
    }

    private static Failure notList(final Value text) {
        return unreadable(text, "a list", "A,B or ('A','B') or [\"A\",\"B\"]");
    }

    private static Failure unreadable(final Value text, final String kind, final String examples) {
        return Failure.invalidParameter(
                text.label() + " is " + Failure.excerpt(text.raw()) + ", which is not " + kind + ".",
                "Give a value such as " + examples + ".");
    }
}
