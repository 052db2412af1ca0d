package io.incremental.nifi.patterns.dynamic;

import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.query.Functions;
import io.incremental.nifi.sql.Columns;
import java.util.Collection;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Tells whether expressions depend on their own row alone. Each word must be known to be harmless: a column, a keyword
 * or one of the {@link Functions}.
 */
record RowExpression(Warehouse warehouse, Columns columns) {
    private static final Pattern TOKEN =
            Pattern.compile("(?U)--[^\\n]*|/\\*(?s:.*?)\\*/|[eE]?'(?<text>[^']*+(?:''[^']*+)*+)'|\\d[\\w.]*"
                    + "|(?:\"(?<quoted>[^\"]*+(?:\"\"[^\"]*+)*+)\"|(?<word>[\\w$]+))(?<call>\\s*\\()?");

    /** The first word, if any, that may give a different value although the row has not changed. */
    Optional<String> doubtfulWord(final Collection<String> expressions) {
        final Set<String> functions = new TreeSet<>();
        for (final String expression : expressions) {
            final Matcher token = TOKEN.matcher(expression);
            while (token.find()) {
                final String text = token.group("text");
                if (text != null && Functions.isMovingTime(text)) {
                    return Optional.of(token.group());
                }
                final String quoted = token.group("quoted");
                final String word = token.group("word");
                if (quoted == null && word == null) {
                    continue;
                }
                final String name = quoted == null ? word.toLowerCase(Locale.ROOT) : quoted.replace("\"\"", "\"");
                if (token.group("call") != null) {
                    functions.add(name);
                } else if (!Functions.isKeyword(name) && !isColumn(name, quoted != null)) {
                    return Optional.of(name);
                }
            }
        }
        return Functions.doubtful(warehouse, functions, false);
    }

    /** Bare, such a name as current_date is the keyword even if a column has it too. */
    private boolean isColumn(final String name, final boolean quoted) {
        return columns.named(name).isPresent() && (quoted || !name.matches("current_.*|localtime.*|select"));
    }
}
