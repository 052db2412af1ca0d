package io.incremental.nifi.snowflake;

import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The stand-in's stage LANDING, with formats for CSV, JSON and Parquet. It is external, unless a test creates it with SQL.
 * A file is a header and rows of plain fields.
 */
final class Bucket {
    private static final String TIMESTAMP = "\\d{4}-\\d\\d-\\d\\d \\d\\d:\\d\\d:\\d\\d";

    private record Stored(List<String> lines, Instant modified) {}

    private final Map<String, Stored> files = new ConcurrentHashMap<>();
    private final TranslatedSnowflake snowflake;
    private String prefix = "s3://bucket/landing/";
    private Instant clock = Instant.parse("2024-01-01T00:00:00Z");

    Bucket(TranslatedSnowflake snowflake) {
        this.snowflake = snowflake;
        snowflake
                .answer("SHOW STAGES", "name|url", "LANDING|" + prefix)
                .answer(
                        "SHOW FILE FORMATS",
                        "name|type|format_options",
                        "WITH_HEADER|CSV|{\"PARSE_HEADER\":true}",
                        "STRIPPED|JSON|{\"STRIP_OUTER_ARRAY\":true}",
                        "TYPED|Parquet|{\"USE_LOGICAL_TYPE\":false,\"USE_VECTORIZED_SCANNER\":true}")
                .accept("CREATE FILE FORMAT")
                .instead("CREATE STAGE landing", sql -> {
                    prefix = "landing/";
                    snowflake.answer("SHOW STAGES", "name|url", "LANDING|");
                    return List.of();
                })
                .instead("PUT '[^']+' @landing/", this::upload)
                .instead("LIST ", this::list)
                .instead("SELECT COLUMN_NAME, TYPE, FILENAMES", this::infer)
                .instead("COPY INTO \\S+\nFROM '@", this::copy);
    }

    void put(String name, String... lines) {
        clock = clock.plusSeconds(1);
        files.put(name, new Stored(List.of(lines), clock));
    }

    /** The documentation shows the files of a bucket under the stage's name. */
    void listByStageName() {
        prefix = "landing/";
    }

    private List<String> upload(String sql) throws SQLException {
        Path file = Path.of(Statements.group("file://([^']+)", sql));
        try {
            put(
                    Statements.group("@landing/(\\S*)", sql) + file.getFileName(),
                    (file.toString().endsWith(".csv") ? Files.readAllLines(file) : asCsv(file)).toArray(String[]::new));
            return List.of();
        } catch (IOException e) {
            throw new SQLException(e);
        }
    }

    private List<String> asCsv(Path file) throws SQLException {
        return snowflake.evaluate("""
                (SELECT string_agg(column_name, ',') FROM (DESCRIBE FROM '%1$s')) || chr(10)
                || (SELECT string_agg(concat_ws(',', *COLUMNS(*)), chr(10)) FROM '%1$s')""".formatted(file)).lines().toList();
    }

    private List<String> list(String sql) {
        String path = Statements.group("/(.*)'", sql);
        return Statements.rows(
                "name|size|md5|last_modified",
                new TreeMap<>(files)
                        .entrySet().stream()
                                .filter(file -> file.getKey().startsWith(path))
                                .map(file -> "'%s', 9, '%x', '%s'"
                                        .formatted(
                                                prefix + file.getKey(),
                                                file.getValue().lines().hashCode(),
                                                DateTimeFormatter.RFC_1123_DATE_TIME.format(file.getValue()
                                                        .modified()
                                                        .atOffset(ZoneOffset.UTC)))));
    }

    private List<String> infer(String sql) {
        Function<String, List<String>> fields = sql.contains("IGNORE_CASE => TRUE") ? this::header : this::spelled;
        return Statements.rows(
                "COLUMN_NAME|TYPE|FILENAMES",
                named(sql).stream()
                        .flatMap(name -> fields.apply(name).stream())
                        .distinct()
                        .map(column -> {
                            List<String> holders = named(sql).stream()
                                    .filter(name -> fields.apply(name).contains(column))
                                    .toList();
                            List<String> values = holders.stream()
                                    .flatMap(name -> records(name).stream())
                                    .map(row -> row.get(column.toUpperCase(Locale.ROOT)))
                                    .toList();
                            return "'%s', '%s', '%s'".formatted(column, type(values), String.join(", ", holders));
                        }));
    }

    /** As Snowflake does, it takes any field of digits for a number, and any timestamp for one without a zone. */
    private static String type(List<String> values) {
        if (values.stream().allMatch(value -> value.matches(TIMESTAMP + ".*"))) {
            return "TIMESTAMP_NTZ";
        }
        if (!values.stream().allMatch(value -> value.matches("[\\d.]+"))) {
            return "TEXT";
        }
        return "NUMBER(9, %d)"
                .formatted(values.stream()
                        .mapToInt(value -> new BigDecimal(value).scale())
                        .max()
                        .orElse(0));
    }

    private List<String> copy(String sql) throws SQLException {
        if (named(sql).stream().map(name -> header(name).size()).distinct().count() > 1) {
            throw snowflake.breach("A CSV file must have as many columns as the table.", sql);
        }
        Stream<String> inserts = named(sql).stream()
                .flatMap(name -> records(name).stream())
                .map(row -> "INSERT INTO %s (%s) VALUES ('%s')"
                        .formatted(
                                Statements.group("COPY INTO (\\S+)", sql),
                                String.join(", ", row.keySet()),
                                row.values().stream().map(this::asWallClock).collect(Collectors.joining("', '"))));
        List<String> result = Statements.rows(
                "file|status|rows_parsed|rows_loaded",
                named(sql).stream()
                        .map(name -> "'%s', 'LOADED', %d, %2$d"
                                .formatted(prefix + name, records(name).size())));
        return Stream.concat(inserts, result.stream()).toList();
    }

    /** An instant gets the wall clock of the statement's zone, which by default is that of Los Angeles. */
    private String asWallClock(String value) {
        Object zone = snowflake.history.getLast().parameters().getOrDefault("TIMEZONE", "America/Los_Angeles");
        return value.matches(TIMESTAMP + "[+-].*")
                ? OffsetDateTime.parse(value.replace(' ', 'T'))
                        .atZoneSameInstant(ZoneId.of(zone.toString()))
                        .format(DateTimeFormatter.ISO_LOCAL_DATE_TIME)
                : value;
    }

    private List<String> spelled(String name) {
        return List.of(files.get(name).lines().getFirst().split(","));
    }

    private List<String> header(String name) {
        return spelled(name).stream()
                .map(field -> field.toUpperCase(Locale.ROOT))
                .toList();
    }

    private static List<String> named(String sql) {
        return List.of(Statements.group("FILES =>? \\('(.*?)'\\)", sql).split("', '"));
    }

    private List<Map<String, String>> records(String name) {
        List<String> lines = files.get(name).lines();
        List<String> header = header(name);
        return lines.stream()
                .skip(1)
                .map(line -> {
                    Map<String, String> row = new LinkedHashMap<>();
                    header.forEach(column -> row.put(column, line.split(",")[header.indexOf(column)]));
                    return row;
                })
                .toList();
    }
}
