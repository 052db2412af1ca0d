package io.incremental.nifi.patterns.dynamic;

import io.incremental.nifi.plan.Row;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.sql.Columns;
import java.util.Collection;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Tells whether expressions depend on their own row alone. Each word must be known to be harmless: a column, a keyword,
 * a listed built-in function, or a function that the catalog calls immutable. DuckDB's catalog is not asked that,
 * because it says so of some clocks.
 */
record RowExpression(Warehouse warehouse, Columns columns) {
    private static final Pattern TOKEN =
            Pattern.compile("(?U)--[^\\n]*|/\\*(?s:.*?)\\*/|[eE]?'(?<text>[^']*+(?:''[^']*+)*+)'|\\d[\\w.]*"
                    + "|(?:\"(?<quoted>[^\"]*+(?:\"\"[^\"]*+)*+)\"|(?<word>[\\w$]+))(?<call>\\s*\\()?");
    /** PostgreSQL reads these texts as times. */
    private static final Pattern MOVING_TIME =
            Pattern.compile("(?i)\\s*(?:now|today|tomorrow|yesterday)\\b[\\s\\d:.]*");

    private static final Set<String> KEYWORDS = words("""
            and array as at between both case cast collate distinct else end escape false for from ilike in interval is
            isnull leading like not notnull null or placing row similar then to trailing true try_cast when
            bigint blob bool boolean bytea char character date decimal double float float4 float8 hugeint int int2 int4
            int8 integer json jsonb numeric precision real smallint text time timestamp timestamptz tinyint uuid varchar
            varying with without zone
            century day days decade dow doy epoch hour hours isodow isoyear microseconds milliseconds minute minutes
            month months quarter second seconds week year years""");
    private static final Set<String> BUILT_IN = words("""
            coalesce greatest if ifnull least nullif
            abs ceil ceiling exp floor ln log log10 mod pow power round sign sqrt trunc
            ascii btrim char_length chr concat concat_ws contains ends_with format initcap instr lcase left len length
            lower lpad ltrim md5 overlay position printf regexp_extract regexp_matches regexp_replace repeat replace
            reverse right rpad rtrim sha256 split_part starts_with string_split strip_accents strpos substr substring
            translate trim ucase upper
            date_diff date_part date_trunc datediff epoch_ms extract last_day make_date make_timestamp strftime strptime
            timezone to_char to_date to_number to_timestamp try_strptime
            json_extract json_extract_string to_json to_jsonb""");

    /** The first word, if any, that may give a different value although the row has not changed. */
    Optional<String> doubtfulWord(final Collection<String> expressions) {
        final Set<String> functions = new TreeSet<>();
        for (final String expression : expressions) {
            final Matcher token = TOKEN.matcher(expression);
            while (token.find()) {
                final String text = token.group("text");
                if (text != null && MOVING_TIME.matcher(text).matches()) {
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
                } else if (!KEYWORDS.contains(name) && !isColumn(name, quoted != null)) {
                    return Optional.of(name);
                }
            }
        }
        return doubtfulFunction(functions);
    }

    /** Bare, such a name as current_date is the keyword even if a column has it too. */
    private boolean isColumn(final String name, final boolean quoted) {
        return columns.named(name).isPresent() && (quoted || !name.matches("current_.*|localtime.*|select"));
    }

    private Optional<String> doubtfulFunction(final Set<String> names) {
        if (names.isEmpty()) {
            return Optional.empty();
        }
        final Map<String, String> found = new HashMap<>();
        final String list = names.stream().map(warehouse::literal).collect(Collectors.joining(", "));
        for (final Row row : warehouse.read("Check Functions", "refresh/functions", Map.of("names", list))) {
            found.put(row.text(0), row.text(1));
        }
        return names.stream()
                .filter(name -> switch (found.getOrDefault(name, "BUILT IN")) {
                    case "IMMUTABLE" -> false;
                    case "BUILT IN" -> !BUILT_IN.contains(name) && !KEYWORDS.contains(name);
                    default -> true;
                })
                .findFirst();
    }

    private static Set<String> words(final String text) {
        return Set.of(text.split("\\s+"));
    }
}
