package io.incremental.nifi.snowflake;

import static io.incremental.nifi.snowflake.Statements.group;
import static io.incremental.nifi.snowflake.Statements.name;
import static io.incremental.nifi.snowflake.Statements.rows;

import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Streams for the stand-in, as the documentation describes them. An append-only stream is a table that the test's
 * inserts also fill. A standard one is the net difference between the source and a copy of it at the offset.
 */
final class Streams {
    private static final Pattern CHANGES =
            Pattern.compile("\\S+ CHANGES \\(.*?\\) AT \\(STREAM => '\\S*\"(\\w+)\"'\\)");
    private static final Pattern READ = Pattern.compile("(?<=FROM )\\S*\"(\\w+__STREAM)\"");

    private static final class State {
        String source;
        boolean appendOnly;
        String comment;
        boolean stale;
        Instant consumed = Instant.now();
    }

    private final Map<String, State> streams = new TreeMap<>();
    private final ThreadLocal<List<String>> atCommit = ThreadLocal.withInitial(List::of);
    private final List<String> lateWrites = new ArrayList<>();

    int retentionDays = 1;
    /** The documentation can be read either way. */
    boolean changesEndWithTimeTravel;

    Streams(TranslatedSnowflake snowflake) {
        snowflake
                .instead(".*(CHANGES \\(|FROM \\S*__STREAM\")", this::read)
                .instead("COMMIT$|ROLLBACK$", sql -> {
                    List<String> advance = sql.equals("COMMIT") ? atCommit.get() : List.of();
                    atCommit.remove();
                    return Stream.concat(advance.stream(), Stream.of(sql)).toList();
                })
                .instead("CREATE OR REPLACE STREAM", this::create)
                .instead("ALTER STREAM", sql -> {
                    streams.get(name(sql)).comment = group("COMMENT = ('.*')", sql);
                    return List.of();
                })
                .instead("DROP STREAM", sql -> {
                    streams.remove(name(sql));
                    return tables(name(sql))
                            .map(table -> "DROP TABLE IF EXISTS " + table)
                            .toList();
                })
                .instead("SHOW STREAMS", sql -> show())
                .instead(
                        "SHOW TABLES IN SCHEMA \\S+ STARTS WITH",
                        sql -> rows(
                                "name|retention_time",
                                Stream.of("%s, '%d'".formatted(group("WITH ('.*')", sql), retentionDays))))
                .instead(
                        "SELECT SYSTEM\\$STREAM_HAS_DATA",
                        sql -> read("SELECT COUNT(*) > 0 FROM " + group("'(.*)'", sql)))
                .instead("(INSERT INTO|ALTER TABLE|DROP TABLE) src", this::writeSource);
    }

    /** Time passes in which no stream is consumed. */
    void age(Duration time) {
        streams.values().forEach(stream -> stream.consumed = stream.consumed.minus(time));
    }

    void goStale(String stream) {
        streams.get(stream).stale = true;
    }

    /** An update or delete that commits after the next merge has begun, and before it reads the source. */
    void duringTheNextMerge(String write) {
        lateWrites.add(write);
    }

    private List<String> show() {
        return rows(
                "name|table_name|mode|stale|invalid_reason|stale_after|comment",
                streams.entrySet().stream()
                        .map(entry -> "'%s', 'DB.WORK.%s', '%s', '%s', 'N/A', '%s', %s"
                                .formatted(
                                        entry.getKey(),
                                        entry.getValue().source,
                                        entry.getValue().appendOnly ? "APPEND_ONLY" : "DEFAULT",
                                        entry.getValue().stale,
                                        Statements.shown(
                                                entry.getValue().consumed.plus(Duration.ofDays(14))),
                                        entry.getValue().comment)));
    }

    private List<String> create(String sql) {
        State stream = new State();
        stream.source = group(" ON \\w+ \\S+\"(\\w+)\"", sql);
        stream.appendOnly = sql.contains("APPEND_ONLY = TRUE");
        stream.comment = group("COMMENT = ('.*')", sql);
        String name = name(sql);
        streams.put(name, stream);
        boolean initialRows = sql.contains("SHOW_INITIAL_ROWS = TRUE");
        return sql.contains("AT (STREAM")
                ? List.of()
                : tables(name)
                        .flatMap(table -> Stream.of(
                                "DROP TABLE IF EXISTS " + table,
                                "CREATE TABLE %s AS SELECT * FROM %s WHERE %s"
                                        .formatted(table, stream.source, table.equals(name) == initialRows)))
                        .toList();
    }

    /** CHANGES ends now and consumes nothing. The stream ends where its reader began, and any write consumes it, at commit. */
    private List<String> read(String sql) throws SQLException {
        if (CHANGES.matcher(sql).find() && READ.matcher(sql).find()) {
            throw new SQLException("The documentation has no statement that reads both a stream and CHANGES at it");
        }
        Instant oldest = Instant.now().minus(Duration.ofDays(retentionDays));
        if (changesEndWithTimeTravel
                && CHANGES.matcher(sql)
                        .results()
                        .anyMatch(found -> streams.get(found.group(1)).consumed.isBefore(oldest))) {
            throw new SQLException("Time travel data is not available for table SRC.", "02000", 707);
        }
        String plain =
                CHANGES.matcher(sql).replaceAll(found -> pending(found.group(1), streams.get(found.group(1)).source));
        Optional<String> named =
                READ.matcher(sql).results().map(found -> found.group(1)).findFirst();
        if (named.isEmpty()) {
            return List.of(plain);
        }
        String name = named.get();
        String source = streams.get(name).source;
        if (sql.startsWith("SELECT")) {
            return List.of(READ.matcher(plain).replaceAll(pending(name, source)));
        }
        List<String> statements = new ArrayList<>(copy(source, name + "_END"));
        statements.addAll(lateWrites);
        lateWrites.clear();
        statements.add(READ.matcher(plain).replaceAll(pending(name, name + "_END")));
        List<String> advance = new ArrayList<>(copy(name + "_END", name + "_OFFSET"));
        advance.add("DELETE FROM " + name);
        atCommit.set(advance);
        return statements;
    }

    private String pending(String name, String end) {
        return streams.get(name).appendOnly
                ? name
                : Matcher.quoteReplacement("(%s UNION ALL %s)"
                        .formatted(surplus(end, name + "_OFFSET", "INSERT"), surplus(name + "_OFFSET", end, "DELETE")));
    }

    private static String surplus(String of, String over, String action) {
        return """
                SELECT *, '%s' AS METADATA$ACTION,
                    HASH(net) || '-' || ROW_NUMBER() OVER (PARTITION BY HASH(net) ORDER BY 1) AS METADATA$ROW_ID
                FROM (SELECT * FROM %s EXCEPT ALL SELECT * FROM %s) AS net""".formatted(action, of, over);
    }

    private List<String> writeSource(String sql) {
        String source = group("(src\\d*)", sql);
        List<String> statements = new ArrayList<>(List.of(sql));
        streams.forEach((name, stream) -> {
            if (!stream.source.equalsIgnoreCase(source)) {
                return;
            }
            if (sql.startsWith("DROP")) {
                stream.stale = true;
            } else {
                (sql.startsWith("ALTER") ? tables(name) : Stream.of(name))
                        .forEach(table -> statements.add(sql.replaceFirst(source, table)));
            }
        });
        return statements;
    }

    private static Stream<String> tables(String name) {
        return Stream.of(name, name + "_OFFSET", name + "_END");
    }

    private static List<String> copy(String from, String to) {
        return List.of("DELETE FROM " + to, "INSERT INTO %s SELECT * FROM %s".formatted(to, from));
    }
}
