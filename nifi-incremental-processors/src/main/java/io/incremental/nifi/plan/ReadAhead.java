package io.incremental.nifi.plan;

import io.incremental.nifi.sql.Syntax;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Sends the look-ups with which a processor usually begins as one statement. Only their text is remembered from earlier
 * runs: every answer is read in this one. The first look-up that is not the expected one ends the shortcut, so that
 * nothing is answered from before a statement that was sent on its own.
 */
public final class ReadAhead {

    static final String TEMPLATE = "batch/read";

    /** The order of a longer answer is not worth its memory. */
    private static final int MOST_ORDERED_ROWS = 2000;

    private static final Pattern ORDER_BY = Pattern.compile("\\bORDER BY\\b");

    private final Warehouse warehouse;
    private final List<LookUp> made = new ArrayList<>();
    private final Deque<LookUp> expected;
    private final MovingValues moving;
    private @Nullable Map<String, List<Row>> answers;
    private boolean ended;

    /** One look-up in the statement. Its columns are SQL, and as many as the widest one has. */
    public record Part(int number, String sql, String names, String columns, int distance) {}

    ReadAhead(final Warehouse warehouse, final List<LookUp> usual) {
        this.warehouse = warehouse;
        this.expected = new ArrayDeque<>(usual);
        this.moving = new MovingValues(warehouse.syntax());
    }

    /** The look-ups with which this run began. Only those whose order matters keep their rows. */
    List<LookUp> made() {
        return made.stream().map(moving::withPlaceholders).toList();
    }

    /** Gives this run's value in the place of the last one's. Call it before the first look-up. */
    void bind(final String name, final String value) {
        moving.put(name, value);
        final List<LookUp> bound = expected.stream().map(moving::withValues).toList();
        expected.clear();
        expected.addAll(bound);
    }

    /** For a run that is known not to need a stage, or those after it. Call it before the first look-up. */
    void stopBefore(final String stage) {
        while (expected.stream().anyMatch(lookUp -> lookUp.stage().name().equals(stage))) {
            expected.removeLast();
        }
    }

    LookUp answer(final Stage stage, final List<String> fields, final BiFunction<Stage, List<String>, LookUp> send) {
        final Optional<LookUp> known = known(stage, fields, send);
        if (known.isEmpty()) {
            expected.clear();
        }
        // A look-up that fails ends the list too.
        final boolean endedBefore = ended;
        ended = true;
        final LookUp found = known.orElseGet(() -> send.apply(stage, fields));
        ended = endedBefore || !canBeReadAhead(found);
        if (!ended) {
            made.add(isOrdered(found) ? found : found.withRows(List.of()));
        }
        return found;
    }

    private boolean canBeReadAhead(final LookUp found) {
        final String sql = found.stage().sql();
        final boolean repeated =
                made.stream().anyMatch(other -> other.stage().sql().equals(sql));
        return found.width() > 0
                && (found.isListing() || (sql.startsWith("SELECT") && !repeated))
                && (!isOrdered(found) || found.rows().size() <= MOST_ORDERED_ROWS);
    }

    /** The look-ups may have been remembered by another release, which read other fields of the same listing. */
    private Optional<LookUp> known(
            final Stage stage, final List<String> fields, final BiFunction<Stage, List<String>, LookUp> send) {
        final LookUp next = expected.peek();
        if (next == null
                || !next.stage().sql().equals(stage.sql())
                || !next.fields().equals(fields)) {
            return Optional.empty();
        }
        final Map<String, List<Row>> all = answers == null ? fetch(send) : answers;
        answers = all;
        expected.remove();
        return Optional.ofNullable(all.get(stage.sql())).flatMap(rows -> inOrder(next, rows));
    }

    /**
     * One statement need not keep the order of its parts' rows. A query's is known if they are the same rows as last
     * time. A table's columns may have been reordered, so they must also come in the same order.
     */
    private static Optional<LookUp> inOrder(final LookUp last, final List<Row> rows) {
        if (!isOrdered(last) || rows.size() < 2) {
            return Optional.of(last.withRows(rows));
        }
        final boolean same = last.isListing()
                ? last.rows().equals(rows)
                : counted(last.rows()).equals(counted(rows));
        return same ? Optional.of(last) : Optional.empty();
    }

    /** The listings come after the queries, so that they can tell whether a view has changed under its reader. */
    private Map<String, List<Row>> fetch(final BiFunction<Stage, List<String>, LookUp> send) {
        final Map<String, LookUp> bySql = new LinkedHashMap<>();
        expected.stream()
                .takeWhile(lookUp -> !MovingValues.lacksAValue(lookUp))
                .forEach(lookUp -> bySql.putIfAbsent(lookUp.stage().sql(), lookUp));
        final List<LookUp> all = List.copyOf(bySql.values());
        // Listings alone need no running warehouse, and this statement does.
        if (all.size() < 2 || all.stream().allMatch(LookUp::isListing)) {
            return Map.of();
        }
        // After a refusal, the single look-ups will show which object has gone or changed.
        return warehouse
                .unlessRefused(() -> send.apply(statement(all), List.of()).rows())
                .map(rows -> IntStream.range(0, all.size())
                        .boxed()
                        .collect(Collectors.toMap(
                                number -> all.get(number).stage().sql(),
                                number -> rowsOf(number, all.get(number), rows))))
                .orElse(Map.of());
    }

    private Stage statement(final List<LookUp> all) {
        final int width = all.stream().mapToInt(LookUp::width).max().orElseThrow();
        final List<Part> queries = new ArrayList<>();
        final List<Part> listings = new ArrayList<>();
        final int listed = (int) all.stream().filter(LookUp::isListing).count();
        for (final LookUp lookUp : all) {
            final List<String> names = lookUp.isListing()
                    ? lookUp.fields().stream().map(Syntax::quote).toList()
                    : IntStream.rangeClosed(1, lookUp.width())
                            .mapToObj(column -> "C" + column)
                            .toList();
            final String columns = IntStream.range(0, width)
                    .mapToObj(column -> "CAST(%s AS VARCHAR) AS V%d"
                            .formatted(column < names.size() ? names.get(column) : "NULL", column + 1))
                    .collect(Collectors.joining(", "));
            (lookUp.isListing() ? listings : queries)
                    .add(new Part(
                            all.indexOf(lookUp),
                            lookUp.stage().sql(),
                            String.join(", ", names),
                            columns,
                            listed - listings.size()));
        }
        return warehouse.stage(
                "Read Ahead", TEMPLATE, Map.of("queries", queries, "listings", listings, "first", listed + 1));
    }

    private static List<Row> rowsOf(final int number, final LookUp lookUp, final List<Row> all) {
        return all.stream()
                .filter(row -> row.number(0) == number)
                .map(row -> new Row(row.values().subList(1, lookUp.width() + 1)))
                .toList();
    }

    /** An ORDER BY in parentheses does not order the answer. */
    private static boolean isOrdered(final LookUp lookUp) {
        final String sql = lookUp.stage().sql();
        return sql.startsWith("SHOW COLUMNS")
                || ORDER_BY.matcher(sql)
                        .results()
                        .map(found -> sql.substring(found.end()).replaceAll("\"[^\"]*\"|'[^']*'", ""))
                        .anyMatch(rest -> rest.replace("(", "").length()
                                <= rest.replace(")", "").length());
    }

    private static Map<Row, Long> counted(final List<Row> rows) {
        return rows.stream().collect(Collectors.groupingBy(Function.identity(), Collectors.counting()));
    }
}
