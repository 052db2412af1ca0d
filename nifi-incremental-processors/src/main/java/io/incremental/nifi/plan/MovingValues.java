package io.incremental.nifi.plan;

import io.incremental.nifi.sql.Syntax;
import io.incremental.nifi.template.Literals;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * The values in a processor's look-ups that move from run to run, such as the run's id. A remembered look-up has a
 * placeholder for each. That is a literal too, so no value can become SQL.
 */
final class MovingValues {
    private static final String MARK = "\2";

    private final Syntax syntax;
    private final Map<String, String> byPlaceholder = new LinkedHashMap<>();

    MovingValues(final Syntax syntax) {
        this.syntax = syntax;
    }

    void put(final String name, final String value) {
        byPlaceholder.put(syntax.literal(MARK + name), syntax.literal(value));
    }

    LookUp withValues(final LookUp remembered) {
        return exchanged(remembered, byPlaceholder);
    }

    LookUp withPlaceholders(final LookUp made) {
        final Map<String, String> byValue = new HashMap<>();
        byPlaceholder.forEach((placeholder, value) -> byValue.putIfAbsent(value, placeholder));
        return exchanged(made, byValue);
    }

    static boolean lacksAValue(final LookUp lookUp) {
        return lookUp.stage().sql().contains(MARK);
    }

    private LookUp exchanged(final LookUp lookUp, final Map<String, String> literals) {
        return lookUp.withSql(Literals.exchange(syntax, lookUp.stage().sql(), literals));
    }
}
