package io.incremental.nifi.template;

import io.incremental.nifi.sql.Syntax;
import java.util.Map;
import java.util.stream.Collectors;

/** The string literals of a statement. */
public final class Literals {
    private Literals() {}

    /** Exchanges whole literals only. Text that merely looks like one, as between two others, stays as it is. */
    public static String exchange(final Syntax syntax, final String sql, final Map<String, String> literals) {
        return literals.keySet().stream().noneMatch(sql::contains)
                ? sql
                : Token.stream(syntax, sql)
                        .map(token -> literals.getOrDefault(token.text(), token.text()))
                        .collect(Collectors.joining());
    }
}
