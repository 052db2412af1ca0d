package io.incremental.nifi.snowflake;

import io.incremental.nifi.testing.Syntaxes;
import java.sql.Connection;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Policies, tags and SECURE for the stand-in, as the documentation describes them. OR REPLACE drops them all, and COPY
 * TAGS saves only tags. CREATE OR ALTER keeps policies and tags, unsets SECURE, and cannot reorder columns. It takes a
 * renamed column for a new one. They guard no rows here: GET_DDL shows them.
 */
final class Policies {
    private static final String NAME = "((?:\"(?:[^\"]|\"\")+\"|[\\w.])+)";
    private static final Pattern PROTECT = Pattern.compile("ALTER (?:VIEW|TABLE|DYNAMIC TABLE) " + NAME
            + " (?:MODIFY COLUMN (\\w+) )?(?:SET|ADD) (SECURE|MASKING POLICY|ROW ACCESS POLICY|TAG).*");
    private static final Pattern DEFINE = Pattern.compile(
            "(?s)CREATE (OR REPLACE |OR ALTER )?(SECURE |TRANSIENT )?(VIEW|DYNAMIC TABLE) (?:IF NOT EXISTS )?" + NAME
                    + "(.*?)\\sAS\\s(.*)");
    private static final Pattern DROP = Pattern.compile("DROP (?:VIEW|TABLE|DYNAMIC TABLE) (?:IF EXISTS )?" + NAME);
    private static final Pattern GET_DDL = Pattern.compile("GET_DDL\\('\\w+', '((?:[^']|'')+)'\\)");
    private static final Pattern GUARDED = Pattern.compile(
            "(?s)DECLARE\n.*?incr_found := (CASE.*?END);\nIF \\(incr_found <> '(\\w+)'\\) THEN\nRETURN incr_found;\nEND IF;\n(.*)\n;\nRETURN '';\nEND");

    /** A column's name, or nothing for the object, with a clause of the DDL. */
    private record Guard(String column, String clause) {}

    private final TranslatedSnowflake snowflake;
    private final Map<String, Set<Guard>> guards = new ConcurrentHashMap<>();
    private final Map<String, String> modifiers = new ConcurrentHashMap<>();

    Policies(TranslatedSnowflake snowflake) {
        this.snowflake = snowflake;
    }

    static boolean concern(String sql) {
        return sql.matches("(?s)SELECT (CASE\\s+WHEN )?GET_DDL.*")
                || Stream.of(PROTECT, DEFINE, DROP, GUARDED)
                        .anyMatch(form -> form.matcher(sql).matches());
    }

    /** The rest is what the stand-in would otherwise do with a statement. */
    List<String> carryOut(String sql, TranslatedSnowflake.Substitute rest) throws SQLException {
        Matcher protect = PROTECT.matcher(sql);
        Matcher define = DEFINE.matcher(sql);
        Matcher drop = DROP.matcher(sql);
        Matcher guarded = GUARDED.matcher(sql);
        if (protect.matches()) {
            String clause = protect.group(3);
            if (clause.equals("SECURE")) {
                modifiers.put(key(protect.group(1)), "SECURE ");
            } else {
                guards(protect.group(1))
                        .add(new Guard(
                                Objects.requireNonNullElse(protect.group(2), "").toUpperCase(Locale.ROOT),
                                clause.equals("TAG")
                                        ? "WITH TAG (#UNKNOWN_TAG='#UNKNOWN_VALUE')"
                                        : "WITH " + clause + " #UNKNOWN_POLICY"));
            }
            return List.of();
        }
        if (define.matches()) {
            return define(define, rest);
        }
        if (drop.matches()) {
            guards.remove(key(drop.group(1)));
            modifiers.remove(key(drop.group(1)));
            return rest.of(sql);
        }
        if (!guarded.matches()) {
            return List.of(GET_DDL.matcher(sql).replaceAll(call -> Matcher.quoteReplacement(ddl(call.group(1)))));
        }
        String name = GET_DDL.matcher(sql).results().findFirst().orElseThrow().group(1);
        String found = snowflake.evaluate(guarded.group(1).replace("incr_ddl", ddl(name)));
        return found.equals(guarded.group(2))
                ? Stream.concat(carryOut(guarded.group(3), rest).stream(), Stream.of("SELECT ''"))
                        .toList()
                : List.of("SELECT '" + found + "'");
    }

    private List<String> define(Matcher define, TranslatedSnowflake.Substitute rest) throws SQLException {
        String name = define.group(4);
        String modifier = Objects.requireNonNullElse(define.group(2), "");
        boolean altering = "OR ALTER ".equals(define.group(1));
        boolean view = define.group(3).equals("VIEW");
        if (altering && !view && !modifier.equals(modifiers.getOrDefault(key(name), ""))) {
            throw new SQLException("A table cannot be altered to or from TRANSIENT", "0A000", 2);
        }
        if (altering && !define.group(6).contains("CHANGES (")) {
            List<String> wanted = columns(name, "CREATE TEMPORARY VIEW " + name + " AS " + define.group(6));
            List<String> kept = columns(name).stream().filter(wanted::contains).toList();
            if (!wanted.subList(0, kept.size()).equals(kept)) {
                throw new SQLException("CREATE OR ALTER cannot reorder columns", "0A000", 2);
            }
            guards(name).removeIf(guard -> !guard.column().isEmpty() && !wanted.contains(guard.column()));
        }
        List<String> statements = rest.of(
                !view
                        ? define.group()
                        : "CREATE %sVIEW %s"
                                .formatted(
                                        define.group(1) == null ? "" : "OR REPLACE ",
                                        define.group()
                                                .substring(define.end(3) + 1)
                                                .replaceFirst(" COPY TAGS", "")));
        if (!altering) {
            guards(name)
                    .removeIf(guard ->
                            !guard.clause().contains("TAG") || !define.group(5).contains("COPY TAGS"));
        }
        modifiers.put(key(name), modifier);
        return statements;
    }

    private List<String> columns(String from, String... preparation) throws SQLException {
        try (Connection session = snowflake.connect();
                Statement statement = session.createStatement()) {
            for (String sql : preparation) {
                statement.execute(sql);
            }
            ResultSetMetaData result = statement
                    .executeQuery("SELECT * FROM " + from + " AS shaped WHERE FALSE")
                    .getMetaData();
            List<String> names = new ArrayList<>();
            for (int column = 1; column <= result.getColumnCount(); column++) {
                names.add(result.getColumnLabel(column));
            }
            return names;
        }
    }

    private String ddl(String name) {
        Map<Boolean, List<Guard>> ofObject = guards(name).stream()
                .collect(Collectors.partitioningBy(guard -> guard.column().isEmpty()));
        return Syntaxes.SNOWFLAKE.literal(
                "create or replace %sview %s(\n\tPOLICY_ID%s\n)%s COMMENT='as '\n as SELECT 1;"
                        .formatted(
                                modifiers.getOrDefault(key(name), "").toLowerCase(Locale.ROOT),
                                name,
                                ofObject.get(false).stream()
                                        .map(guard -> ",\n\t" + guard.column() + " " + guard.clause())
                                        .collect(Collectors.joining()),
                                ofObject.get(true).stream()
                                        .map(guard -> " " + guard.clause())
                                        .collect(Collectors.joining())));
    }

    private Set<Guard> guards(String name) {
        return guards.computeIfAbsent(key(name), any -> ConcurrentHashMap.newKeySet());
    }

    private static String key(String name) {
        return name.replace("\"", "").toUpperCase(Locale.ROOT).replaceFirst("^DB\\.WORK\\.", "");
    }
}
