package io.incremental.nifi.contract;

import java.util.Random;

/** Makes queries over the tables t0 to t2 and the view v, and changes to them. Each has the columns a, b and c. */
record RandomQueries(Random random) {
    static final int TABLES = 3;

    /** Its columns are a and b, which are numbers, and c, which is text. */
    String query(int depth) {
        String x = from(depth) + " x";
        String y = from(depth) + " y";
        String on = pick("x.a = y.a", "x.b = y.a", "x.a = y.b AND x.c = y.c", "x.a + 1 = y.a", "x.a = y.a AND y.b > 1");
        String join = pick("JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN");
        String mixed = "%s AS a, %s AS b, %s AS c"
                .formatted(
                        pick("x.a", "y.a", "COALESCE(x.a, y.a)"), pick("x.b", "y.b", "x.b + y.b"), pick("x.c", "y.c"));
        String window = pick("SUM(b) OVER (PARTITION BY %s)", "RANK() OVER (PARTITION BY %s ORDER BY b)")
                .formatted(pick("a", "c", "a, c"));
        return switch (random.nextInt(14)) {
            case 0 -> "SELECT %s AS a, b, UPPER(c) AS c FROM %s WHERE %s".formatted(pick("a", "a % 3"), x, filter());
            case 1, 2 -> "SELECT %s FROM %s %s %s ON %s".formatted(mixed, x, join, y, on);
            case 3 ->
                "SELECT %s FROM %s %s %s ON %s %s %s z ON z.a = %s"
                        .formatted(
                                mixed,
                                x,
                                join,
                                y,
                                on,
                                pick("JOIN", "LEFT JOIN", "FULL JOIN"),
                                from(0),
                                pick("x.b", "y.b"));
            case 4 -> "SELECT %s FROM %s, %s WHERE %s AND %s".formatted(mixed, x, y, filter(), on);
            case 5 ->
                "SELECT a, b, c FROM %s %s SELECT b, a, c FROM %s"
                        .formatted(x, pick("UNION ALL", "UNION ALL", "UNION", "EXCEPT"), y);
            case 6 -> "SELECT DISTINCT a, b %% 2 AS b, c FROM %s".formatted(x);
            case 7 ->
                "SELECT a, CAST(%s AS INTEGER) AS b, MAX(c) AS c FROM %s GROUP BY a%s"
                        .formatted(pick("SUM(b)", "COUNT(DISTINCT b)", "MIN(b)"), x, pick("", " HAVING COUNT(*) > 1"));
            case 8 -> "SELECT a, CAST(%s AS INTEGER) AS b, c FROM %s".formatted(window, x);
            case 9 ->
                "SELECT * FROM %s WHERE %sEXISTS (SELECT 1 FROM %s WHERE %s)".formatted(x, pick("", "NOT "), y, on);
            case 10 ->
                "SELECT * FROM %s WHERE x.b %sIN (SELECT y.a FROM %s WHERE y.b > 2)%s"
                        .formatted(x, pick("", "NOT "), y, pick("", " AND x.a > 0", " OR x.a = 1"));
            case 11 -> "WITH w AS (SELECT * FROM %s) SELECT %s FROM w x %s w y ON %s".formatted(x, mixed, join, on);
            case 12 -> "SELECT a, (SELECT MAX(y.b) FROM %s WHERE %s) AS b, c FROM %s".formatted(y, on, x);
            default -> "SELECT a, y.b, x.c FROM %s %s %s USING (a)".formatted(x, join, y);
        };
    }

    String change() {
        String table = "t" + random.nextInt(TABLES);
        String rows = "a %s AND b %s".formatted(test(), pick("IS NULL", "< 3", "> 2"));
        return switch (random.nextInt(4)) {
            case 0 -> "DELETE FROM %s WHERE %s".formatted(table, rows);
            case 1 -> "UPDATE %s SET %s = %s WHERE %s".formatted(table, pick("a", "b"), number(), rows);
            case 2 -> "UPDATE %s SET c = %s WHERE %s".formatted(table, text(), rows);
            default -> "INSERT INTO %1$s VALUES %2$s, %2$s, %3$s".formatted(table, row(), row());
        };
    }

    String row() {
        return "(%s, %s, %s)".formatted(number(), number(), text());
    }

    private String from(int depth) {
        return depth > 0 && random.nextInt(3) > 0
                ? "(" + query(depth - 1) + ")"
                : pick("t0", "t1", "t2", "t0", "t1", "v");
    }

    private String filter() {
        return pick("x.b > 1", "x.c IS NOT NULL", "x.b IN (1, 2, 3)", "(x.a < 5 OR x.c = 'p')");
    }

    private String test() {
        return random.nextInt(6) == 0 ? "IS NULL" : "= " + random.nextInt(8);
    }

    private String number() {
        return random.nextInt(8) == 0 ? "NULL" : String.valueOf(random.nextInt(8));
    }

    private String text() {
        return pick("'p'", "'q'", "'P'", "''", "NULL");
    }

    private String pick(String... choices) {
        return choices[random.nextInt(choices.length)];
    }
}
