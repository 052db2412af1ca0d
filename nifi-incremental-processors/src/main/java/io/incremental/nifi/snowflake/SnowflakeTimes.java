package io.incremental.nifi.snowflake;

/** SQL that prints a time whole. The default formats stop at milliseconds, and a session can change them. */
final class SnowflakeTimes {
    private static final String DAY = "YYYY-MM-DD";
    private static final String CLOCK = "HH24:MI:SS.FF9";

    private SnowflakeTimes() {}

    static String date(final String value) {
        return print(value, DAY);
    }

    static String time(final String value) {
        return print(value, CLOCK);
    }

    static String timestamp(final String value) {
        return print(value, DAY + " " + CLOCK);
    }

    static String zoned(final String value) {
        return print(value, DAY + " " + CLOCK + "TZH:TZM");
    }

    private static String print(final String value, final String format) {
        return "TO_VARCHAR(%s, '%s')".formatted(value, format);
    }
}
