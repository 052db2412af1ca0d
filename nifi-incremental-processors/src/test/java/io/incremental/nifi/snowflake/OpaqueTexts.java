package io.incremental.nifi.snowflake;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Numbers the digests, times and JSON texts in a statement, which differ in every run and which no translation looks into. */
final class OpaqueTexts {
    private static final String DIGEST = "[0-9a-f]{32}";
    private static final String TIME = "\\d{4}-\\d\\d-\\d\\d[ T]\\d\\d:\\d\\d:\\d\\d\\.\\d+(?:Z|\\+00:00)?";
    // A backslash is doubled in Snowflake's literal as it is in the reply's JSON, so a pair can be put back unchanged.
    private static final String JSON_OR_GZIP = "(?:H4sI|\\{\")(?:[^'\\\\\\p{Cntrl}]++|\\\\\\\\)*+";
    private static final Pattern OPAQUE =
            Pattern.compile("(?<=')(?:" + String.join("|", DIGEST, TIME, JSON_OR_GZIP) + ")(?='(?!'))");
    private static final String STEM = "opaque-text-";
    private static final Pattern NUMBERED = Pattern.compile(STEM + "(\\d+)");

    private final List<String> seen = new ArrayList<>();

    String replace(String sql) {
        return OPAQUE.matcher(sql).replaceAll(text -> {
            if (!seen.contains(text.group())) {
                seen.add(text.group());
            }
            return STEM + seen.indexOf(text.group());
        });
    }

    String restoreInJson(String json) {
        return NUMBERED.matcher(json)
                .replaceAll(number -> Matcher.quoteReplacement(
                        seen.get(Integer.parseInt(number.group(1))).replace("\"", "\\\"")));
    }
}
