package io.incremental.nifi.query;

import io.incremental.nifi.plan.Row;
import io.incremental.nifi.plan.Warehouse;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Tells which functions give the same result for the same rows: the listed built-in ones, aggregates, and those that
 * the catalog calls immutable. DuckDB's catalog is not asked that, because it says so of some clocks.
 */
public final class Functions {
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
            json_extract json_extract_string to_json to_jsonb
            date_add date_bin datepart time_bucket to_days to_hours to_minutes to_months to_seconds
            to_weeks to_years""");

    /** Syntax that is parsed as a call. */
    private static final Set<String> OF_A_QUERY = words("all any some count_star");

    private Functions() {}

    public static boolean isKeyword(final String word) {
        return KEYWORDS.contains(word);
    }

    public static boolean isMovingTime(final String text) {
        return MOVING_TIME.matcher(text).matches();
    }

    static boolean isScalar(final String name) {
        return BUILT_IN.contains(name) || name.matches("date|day|month|quarter|year");
    }

    /**
     * The first of the functions that may give another result although no row has changed.
     *
     * @param inQuery whether aggregates and window functions are allowed, and the user's own functions are not
     */
    public static Optional<String> doubtful(final Warehouse warehouse, final Set<String> names, final boolean inQuery) {
        if (names.isEmpty()) {
            return Optional.empty();
        }
        final Map<String, String> found = new HashMap<>();
        final String list = names.stream().map(warehouse::literal).collect(Collectors.joining(", "));
        final Map<String, ?> model = Map.of("names", list, "inQuery", inQuery);
        for (final Row row : warehouse.read("Check Functions", "refresh/functions", model)) {
            found.put(row.text(0), row.text(1));
        }
        return names.stream()
                .filter(name -> switch (found.getOrDefault(name, "BUILT IN")) {
                    case "IMMUTABLE" -> false;
                    case "AGGREGATE" -> !inQuery;
                    case "BUILT IN" ->
                        !BUILT_IN.contains(name) && !KEYWORDS.contains(name) && !(inQuery && OF_A_QUERY.contains(name));
                    default -> true;
                })
                .findFirst();
    }

    private static Set<String> words(final String text) {
        return Set.of(text.split("\\s+"));
    }
}
