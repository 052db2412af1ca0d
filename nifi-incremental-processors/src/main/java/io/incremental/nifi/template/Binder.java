package io.incremental.nifi.template;

import io.incremental.nifi.error.Failure;
import io.incremental.nifi.sql.Syntax;
import io.incremental.nifi.sql.Syntax.Feature;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Replaces the placeholders of one statement, escaping each value for the place where it stands. */
final class Binder {
    private static final Pattern UNSAFE_IN_COMMENT = Pattern.compile("[^\\p{L}\\p{N} _.,:@=+-]");
    private static final Set<String> BEFORE_CODE = Set.of("DO", "EXECUTE", "IMMEDIATE");
    private static final String PASS_OUTSIDE = "Use it in plain SQL, or store it in a table that the code reads.";

    private final Rendering rendering;
    private final Syntax syntax;
    private final List<Token> tokens;
    private final StringBuilder sql = new StringBuilder();
    private int index;
    private @Nullable Token previous;
    private boolean routine;

    private Binder(final Rendering rendering, final List<Token> tokens) {
        this.rendering = rendering;
        this.syntax = rendering.syntax();
        this.tokens = tokens;
    }

    static String bind(final Rendering rendering, final List<Token> statement) {
        return new Binder(rendering, statement).bind();
    }

    private String bind() {
        for (index = 0; index < tokens.size(); index++) {
            final Token token = tokens.get(index);
            if (token.region().isString() && followsString() && token.text().indexOf('\\') >= 0) {
                // It may inherit the first string's escapes, which leaves its end in doubt.
                throw Failure.invalidTemplate(
                        "A string with a backslash continues another string.", "Join the two with ||.");
            }
            sql.append(token.text().indexOf(Markers.OPEN) < 0 ? token.text() : bind(token));
            Rendering.checkOutput(sql.length());
            if (token.significant()) {
                previous = token;
                routine |= token.is("FUNCTION") || token.is("PROCEDURE");
            }
        }
        return sql.toString().strip();
    }

    private String bind(final Token token) {
        final String text = token.text();
        return switch (token.region()) {
            case CODE -> bare(rendering.valueOf(text));
            case STRING -> string(text);
            case ESCAPE_STRING -> escapeString(text);
            case QUOTED_NAME -> substitute(text, value -> inQuotedName(value).replace("\"", "\"\""));
            case DOLLAR_QUOTE -> substitute(text, value -> inDollarQuotes(value, text));
            case LINE_COMMENT, BLOCK_COMMENT -> substitute(text, Binder::inComment);
        };
    }

    private String bare(final Value value) {
        final String code = withoutNul(value, value.sql(syntax));
        final boolean digits = code.chars().allMatch(Character::isDigit);
        if (!digits && (touches(index - 1) || touches(index + 1) || afterUnicodePrefix())) {
            throw Failure.invalidTemplate(
                    value.label() + " touches the text next to it.",
                    "Put a space between them, or build"
                            + " a name in double quotes, \"STG_${parameters.x}\", or a text in single quotes.");
        }
        if (value instanceof Value.Text || value instanceof Value.Items) {
            checkStringPosition(value);
        }
        return code;
    }

    private String string(final String text) {
        final String bound = substitute(text, value -> inString(value).replace("'", "''"));
        final boolean addsBackslash = backslashes(bound) > backslashes(text);
        // As in Syntax.literal, an E string means the same whatever standard_conforming_strings says.
        return syntax.has(Feature.E_STRINGS) && addsBackslash
                ? (touches(index - 1) ? " E" : "E") + bound.replace("\\", "\\\\")
                : bound;
    }

    private String escapeString(final String text) {
        if (text.replace("\\\\", "").contains("\\" + Markers.OPEN)) {
            throw Failure.invalidTemplate(
                    "A backslash stands right before a variable, and would escape its first character.",
                    "Double the backslash or remove it.");
        }
        return substitute(text, value -> inString(value).replace("\\", "\\\\").replace("'", "''"));
    }

    private String inString(final Value value) {
        checkQuotable(value);
        checkStringPosition(value);
        return value.raw();
    }

    private String inQuotedName(final Value value) {
        checkQuotable(value);
        if (value instanceof Value.Name) {
            throw Failure.invalidTemplate(value.label() + " is quoted already.", "Remove the double quotes around it.");
        }
        return value.raw();
    }

    private static String inDollarQuotes(final Value value, final String quoted) {
        final String name = value.raw();
        final String tag = quoted.substring(0, quoted.indexOf('$', 1) + 1);
        if (value instanceof Value.Name known && known.trusted() && !name.contains(tag) && !name.contains("'")) {
            return name;
        }
        throw Failure.invalidTemplate(
                value.label() + " stands inside dollar quotes, where it cannot be escaped.", PASS_OUTSIDE);
    }

    /** Even an empty value takes up room, or it would join a star and a slash. */
    private static String inComment(final Value value) {
        return value.raw().isEmpty()
                ? " "
                : UNSAFE_IN_COMMENT.matcher(value.raw()).replaceAll("_");
    }

    private void checkQuotable(final Value value) {
        if (value instanceof Value.Items) {
            throw Failure.invalidTemplate(value.label() + " brings its own quotes.", "Remove the quotes around it.");
        }
        if (afterUnicodePrefix()) {
            throw Failure.invalidTemplate(value.label() + " stands inside U& quotes.", "Use ordinary quotes.");
        }
    }

    private void checkStringPosition(final Value value) {
        if (followsString()) {
            throw Failure.invalidTemplate(
                    value.label() + " directly follows a string.", "Put || or a comma between them.");
        }
        final boolean escapePrefix = index > 0 && tokens.get(index - 1).is("E");
        final String keyword = keywordBefore(escapePrefix ? index - 1 : index);
        final boolean trusted = value instanceof Value.Name name && name.trusted();
        if (!trusted && (BEFORE_CODE.contains(keyword) || (routine && keyword.equals("AS")))) {
            throw Failure.invalidTemplate(
                    value.label() + " stands in a string that " + keyword + " runs as code.", PASS_OUTSIDE);
        }
    }

    private String keywordBefore(final int position) {
        return tokens.subList(0, position).reversed().stream()
                .filter(Token::significant)
                .findFirst()
                .map(Token::keyword)
                .orElse("");
    }

    private boolean followsString() {
        return previous != null && (previous.region().isString() || (previous.isPlaceholder() && endsWithQuote()));
    }

    private boolean endsWithQuote() {
        final Value value = rendering.valueOf(Objects.requireNonNull(previous).text());
        return value instanceof Value.Text || value instanceof Value.Items;
    }

    private boolean afterUnicodePrefix() {
        return index > 1
                && tokens.get(index - 1).is("&")
                && tokens.get(index - 2).is("U");
    }

    private boolean touches(final int neighbour) {
        if (neighbour < 0 || neighbour >= tokens.size()) {
            return false;
        }
        final Token token = tokens.get(neighbour);
        final char first = token.text().charAt(0);
        return token.isPlaceholder() || first == '\'' || first == '"' || SqlScanner.continuesWord(first);
    }

    private String substitute(final String text, final Function<Value, String> escape) {
        final Matcher placeholder = Markers.PLACEHOLDER.matcher(text);
        final StringBuilder bound = new StringBuilder();
        while (placeholder.find()) {
            final Value value = rendering.valueOf(placeholder.group());
            withoutNul(value, value.raw());
            placeholder.appendReplacement(bound, Matcher.quoteReplacement(escape.apply(value)));
            Rendering.checkOutput(bound.length());
        }
        return placeholder.appendTail(bound).toString();
    }

    private static String withoutNul(final Value value, final String text) {
        if (text.indexOf('\0') >= 0) {
            throw Failure.invalidParameter(value.label() + " holds a NUL character.", "Remove it from the value.");
        }
        return text;
    }

    private static long backslashes(final String text) {
        return text.chars().filter(character -> character == '\\').count();
    }
}
