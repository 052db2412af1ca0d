package io.incremental.nifi.patterns;

import io.incremental.nifi.error.Failure;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.sql.Identifier;
import io.incremental.nifi.sql.ObjectName;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.sql.Syntax;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The tables and views that a query names after FROM or JOIN. Some of the names may be its own subqueries. */
public final class NamedObjects {
    private static final String PART = "(?:\"(?:[^\"]|\"\")++\"|[\\p{L}_][\\p{L}\\p{N}_$]*+)";
    private static final String NAME = PART + "(?:\\." + PART + "){0,2}+(?![.(])";

    private static final String NOT_A_NAME = "(?!(?:LATERAL|SELECT|DISTINCT|WITH|VALUES|FROM)\\b)";

    /** Quoted names match too, so that what is in them is left alone. */
    private static final Pattern NOT_CODE =
            Pattern.compile("(?s)(\"[^\"]*+\")|('[^']*+'|\\$\\$.*?\\$\\$)|--[^\\n]*+|/\\*.*?\\*/");

    /** Quoted names and the other uses of FROM match too, so that they are passed over. */
    private static final Pattern MENTION = Pattern.compile("(?isU)\"[^\"]*+\"|\\bDISTINCT\\s+FROM\\b"
            + "|\\b(?:EXTRACT|TRIM|SUBSTRING|OVERLAY)\\s*\\((?:[^()]|\\([^()]*+\\))*?\\bFROM\\b"
            + "|\\b(?:FROM|JOIN)[\\s(]++" + NOT_A_NAME + "(" + NAME + ")");

    /** What follows a name in FROM: its alias, and the next name of a list. */
    private static final Pattern REST =
            Pattern.compile("(?iU)(?:\\s+(?:AS\\s+)?(" + PART + "))?+(?:\\s*,\\s*+" + NOT_A_NAME + "(" + NAME + "))?");

    /** An item of a select list that only gives a column another name. */
    private static final Pattern ALIAS =
            Pattern.compile("(?iU)(?:\\bSELECT\\b|\\bDISTINCT\\b|\\bRENAME\\b\\s*\\(?|,)\\s*+" + NOT_A_NAME + "(?:("
                    + PART + ")\\.)*+(" + PART + ")\\s++(?:AS\\s++)?+(" + PART + ")\\s*+(?=[,)]|FROM\\b)");

    /** The functions that read the clock, as a pattern in lower case. */
    public static final String CLOCK = "now|today|age|sysdate|getdate|"
            + "\\w*current_(?:date|time)\\w*|\\w*(?:local|sys|clock_|statement_|transaction_)time\\w*";

    /**
     * One name in a FROM clause.
     *
     * @param handle the word by which the query refers to its columns
     */
    record Mention(String name, String handle) {}

    private NamedObjects() {}

    /** As the session resolves them. A view has a {@link ViewScope}. */
    public static List<Relation> in(final Warehouse warehouse, final String sql) {
        return mentions(sql).stream()
                .flatMap(mention -> resolve(warehouse, mention.name()).stream())
                .distinct()
                .toList();
    }

    static List<Mention> mentions(final String sql) {
        final String code = code(sql);
        final List<Mention> mentions = new ArrayList<>();
        final Matcher first = MENTION.matcher(code);
        final Matcher rest = REST.matcher(code);
        while (first.find()) {
            String name = first.group(1);
            int end = first.end();
            while (name != null && rest.region(end, code.length()).lookingAt()) {
                mentions.add(new Mention(name, Objects.requireNonNullElse(rest.group(1), lastPart(name))));
                name = rest.group(2);
                end = rest.end();
            }
        }
        return mentions;
    }

    /**
     * For each plain alias in the query, the column that it stands for.
     *
     * @param others the objects whose columns do not count, where the query says which object a column is from
     */
    static Map<String, String> aliases(final Syntax syntax, final String sql, final List<Mention> others) {
        final UnaryOperator<String> fold = name -> Identifier.parse(name).fold(syntax);
        final Map<String, String> aliases = new LinkedHashMap<>();
        ALIAS.matcher(code(sql))
                .results()
                .filter(item -> item.group(1) == null
                        || others.stream()
                                .flatMap(other -> Stream.of(other.handle(), lastPart(other.name())))
                                .noneMatch(handle -> unquoted(handle).equalsIgnoreCase(unquoted(item.group(1)))))
                .forEach(item -> aliases.put(fold.apply(item.group(3)), fold.apply(item.group(2))));
        aliases.entrySet().removeIf(pair -> syntax.sameName(pair.getKey(), pair.getValue()));
        return aliases;
    }

    /** Whether the query reads the clock or a setting of the session, or takes only some of its rows. */
    static boolean varies(final String sql) {
        return Pattern.compile("(?i)\\b(?:" + CLOCK + "|current_\\w+|getvariable|limit|fetch|top)\\b|\\s\\$\\w")
                .matcher(code(sql))
                .find();
    }

    /** Without comments, and with empty strings. */
    private static String code(final String sql) {
        return NOT_CODE.matcher(sql)
                .replaceAll(found -> found.group(1) != null ? "$1" : found.group(2) != null ? "''" : " ");
    }

    private static String lastPart(final String name) {
        return name.substring(name.lastIndexOf('.') + 1);
    }

    private static String unquoted(final String name) {
        return name.replace("\"", "");
    }

    /** A subquery's name may not be a valid one for a table, as on a connection with no default schema. */
    public static Optional<Relation> resolve(final Warehouse warehouse, final String name) {
        try {
            return Optional.of(warehouse.resolve(ObjectName.parse(name)));
        } catch (final Failure e) {
            return Optional.empty();
        }
    }
}
