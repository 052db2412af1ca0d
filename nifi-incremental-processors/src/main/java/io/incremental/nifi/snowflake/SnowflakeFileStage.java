package io.incremental.nifi.snowflake;

import com.fasterxml.jackson.databind.JsonNode;
import io.incremental.nifi.bulk.FileStage;
import io.incremental.nifi.error.ErrorCode;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.error.Plural;
import io.incremental.nifi.plan.Row;
import io.incremental.nifi.plan.Stage;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.run.Json;
import io.incremental.nifi.sql.Column;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Family;
import io.incremental.nifi.sql.Kind;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.sql.ValueType;
import java.io.File;
import java.sql.Statement;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** A named stage, external or internal. A file goes by the name that LIST gives it, which for a bucket is its URL. */
final class SnowflakeFileStage implements FileStage {
    private final Warehouse warehouse;
    private final SnowflakeTypes types = new SnowflakeTypes();
    private final Relation stage;
    private final String path;
    private final String url;
    private final Relation format;
    private final String formatType;

    SnowflakeFileStage(final Warehouse warehouse, final Location location) {
        this.warehouse = warehouse;
        this.stage = warehouse.resolve(location.stage());
        this.path = location.path();
        this.format = warehouse.resolve(location.format());
        this.url = find("Stage Location", "files/stage", stage).get("url");
        final Shown shown = find("File Format", "files/format", format);
        this.formatType = shown.get("type").toUpperCase(Locale.ROOT);
        requireUsable(shown.get("format_options"));
    }

    private void requireUsable(final String options) {
        final Predicate<String> lacks = names -> !Pattern.compile("(?i)\"(?:%s)\"\\s*:\\s*\"?true".formatted(names))
                .matcher(options)
                .find();
        if (formatType.equals("XML")) {
            throw Failure.unsupported(
                    "The file format %s is XML, whose fields Snowflake cannot match with columns.".formatted(format),
                    "Send the files as flow files, with an XML reader.");
        }
        if (formatType.equals("CSV") && lacks.test("PARSE_HEADER")) {
            throw Failure.invalidSetting(
                    "The file format %s does not read the names of the columns.".formatted(format),
                    "Give it PARSE_HEADER = TRUE, and no SKIP_HEADER.");
        }
        // Only the first is a backslash by default, so one in ESCAPE says that the files really are escaped.
        if (formatType.equals("CSV")
                && isBackslash("ESCAPE_UNENCLOSED_FIELD", options)
                && !isBackslash("ESCAPE", options)) {
            throw Failure.invalidSetting(
                    "The file format %s takes a backslash for an escape, which can change a value or join two rows."
                            .formatted(format),
                    "Give it ESCAPE_UNENCLOSED_FIELD = NONE. If the files are escaped with backslashes, give it"
                            + " ESCAPE = '\\\\' instead.");
        }
        if (formatType.equals("JSON") && lacks.test("STRIP_OUTER_ARRAY")) {
            throw Failure.invalidSetting(
                    "The file format %s would read an array of records as one row without values.".formatted(format),
                    "Give it STRIP_OUTER_ARRAY = TRUE, which also reads files that have no array.");
        }
        if (formatType.equals("PARQUET") && lacks.test("USE_LOGICAL_TYPE|USE_VECTORIZED_SCANNER")) {
            throw Failure.invalidSetting(
                    "The file format %s may read a time as a number, or in another zone.".formatted(format),
                    "Give it USE_VECTORIZED_SCANNER = TRUE, or USE_LOGICAL_TYPE = TRUE.");
        }
    }

    private static boolean isBackslash(final String option, final String options) {
        return Json.read(options, JsonNode.class)
                .filter(all -> all.path(option).asText().startsWith("\\"))
                .isPresent();
    }

    /** Some buckets give no checksum, and some list their folders. */
    @Override
    public List<File> list() {
        final String location = warehouse.literal("@" + stage + "/" + path);
        return Shown.all(warehouse, warehouse.stage("List Files", "files/list", Map.of("location", location))).stream()
                .filter(row ->
                        !row.get("name").endsWith("/") && !row.get("size").equals("0"))
                .sorted(Comparator.comparing(SnowflakeFileStage::modified).thenComparing(row -> row.get("name")))
                .map(row -> new File(
                        row.get("name"),
                        row.get("md5").isEmpty()
                                ? row.get("size") + " bytes at " + row.get("last_modified")
                                : row.get("md5"),
                        Long.parseLong(row.get("size"))))
                .toList();
    }

    @Override
    public Shape shape(final List<File> files, final Columns table) {
        final List<Row> exact = infer(files, "FALSE");
        final List<Row> found = differOnlyInCase(exact) ? infer(files, "TRUE") : exact;
        final List<Column> columns =
                found.stream().map(row -> column(name(row), row.text(1), table)).toList();
        final long holders =
                found.stream().map(SnowflakeFileStage::holders).distinct().count();
        return new Shape(new Columns(warehouse.syntax(), columns), holders <= 1);
    }

    private List<Row> infer(final List<File> files, final String ignoreCase) {
        final Map<String, Object> model = new HashMap<>(model(files, stage));
        model.put("ignoreCase", ignoreCase);
        return warehouse.read("Read File Columns", "files/columns", model);
    }

    /** Whether files spell a name differently. Fails if one file does, because COPY would take just one value. */
    private static boolean differOnlyInCase(final List<Row> found) {
        final Map<String, Set<String>> seen = new HashMap<>();
        for (final Row row : found) {
            for (final String file : holders(row)) {
                if (!seen.computeIfAbsent(name(row), any -> new HashSet<>()).add(file)) {
                    throw Failure.columnMismatch(
                            "The file %s has two fields named %s, which differ only in case."
                                    .formatted(Failure.excerpt(file), Failure.excerpt(row.text(0))),
                            "Rename one of them, or take the file off the stage.");
                }
            }
        }
        return seen.size() < found.size();
    }

    private static String name(final Row inferred) {
        return inferred.text(0).toUpperCase(Locale.ROOT);
    }

    private static Set<String> holders(final Row inferred) {
        return Arrays.stream(inferred.text(2).split(",")).map(String::strip).collect(Collectors.toSet());
    }

    /** CSV must have as many fields as the table has columns, unless short lines are to pass too. */
    @Override
    public boolean mixesShapes() {
        return !formatType.equals("CSV");
    }

    @Override
    public boolean hasSparseRecords() {
        return formatType.equals("JSON");
    }

    /** A stage's own copy options, such as SIZE_LIMIT, can make COPY pass over a file without an error. */
    @Override
    public Map<String, Long> copy(final List<File> files, final Relation scratch) {
        final Map<String, Long> rows = send(warehouse.stage("Copy Files", "files/copy", model(files, scratch))).stream()
                .filter(row -> row.values().size() > 3 && row.text(1).equals("LOADED"))
                .collect(Collectors.toMap(row -> row.text(0), row -> row.number(3)));
        warehouse.onWritten(() -> {
            if (rows.size() < files.size()) {
                throw Failure.badData(
                        Plural.format(
                                files.size(),
                                "Snowflake read only %d of %d {file|files} from %s.",
                                rows.size(),
                                files.size(),
                                stage),
                        "Remove SIZE_LIMIT from the stage's copy options, and run again.");
            }
        });
        return rows;
    }

    /**
     * Snowflake infers a time without a zone even where a file holds an instant. That is stored as the wall clock of
     * UTC, because the session's zone may have an hour twice.
     */
    private List<Row> send(final Stage copy) {
        if (formatType.equals("CSV") || formatType.equals("JSON")) {
            return warehouse.executor().readBack(copy);
        }
        final List<Row> rows = new ArrayList<>();
        warehouse.executor().write(copy, (connection, cancellation) -> {
            try (Statement statement = cancellation.statement(connection)) {
                SnowflakeDriver.setParameter(statement, "TIMEZONE", "UTC");
                warehouse.executor().execute(statement, copy, cancellation);
                rows.addAll(Row.allOf(statement.getResultSet()));
            }
            return rows.size();
        });
        return rows;
    }

    /**
     * COPY rounds a number to its column's scale, so a number with more decimals keeps them, and the load decides. What
     * Snowflake guesses from text may change a value, as 007 or a time's offset, so such a new column is text.
     */
    private Column column(final String name, final String inferred, final Columns table) {
        final Optional<ValueType> found = types.parse(
                inferred.replace(" ", "").replaceFirst("^REAL$", "FLOAT").replaceFirst("^TEXT$", "VARCHAR"));
        final Optional<Column> held = table.list().stream()
                .filter(column -> column.name().equalsIgnoreCase(name))
                .findFirst();
        final Optional<ValueType> number = found.filter(type -> type.family() == Family.DECIMAL);
        if (held.isPresent()) {
            final Optional<ValueType> finer = types.parse(held.get().type())
                    .filter(own -> own.family() == Family.DECIMAL && own.size() > 0)
                    .flatMap(own -> found.filter(type -> type.family() == Family.DOUBLE
                            || (type.family() == Family.DECIMAL && type.scale() > own.scale())));
            // It would also cut a time down to its date.
            return finer.or(() ->
                            found.filter(type -> held.get().kind() == Kind.DATE && type.family() == Family.TIMESTAMP))
                    .map(type -> types.column(held.get().name(), types.spelling(type)))
                    .orElseGet(held::get);
        }
        final boolean guessed = formatType.equals("CSV")
                || (formatType.equals("JSON")
                        && found.filter(type -> type.family().isTemporal()).isPresent());
        if (guessed) {
            return types.column(name, types.spelling(ValueType.text(0)));
        }
        final Optional<ValueType> roomy = number.filter(any -> formatType.equals("JSON"))
                .map(type -> types.withRoomFor(type.size() - type.scale(), type.scale()));
        return types.column(name, roomy.or(() -> found).map(types::spelling).orElse(inferred));
    }

    /** Snowflake joins the stage's URL and a file's name with nothing between them. */
    private Map<String, ?> model(final List<File> files, final Relation table) {
        return Map.of(
                "table", table,
                "location", warehouse.literal("@" + stage),
                "format", warehouse.literal(format.toString()),
                "files",
                        files.stream()
                                .map(file -> warehouse.literal(withinStage(file.name())))
                                .collect(Collectors.joining(", ")));
    }

    /** LIST puts the URL or the name of the stage before a file. The documentation shows the name for a bucket too. */
    private String withinStage(final String listed) {
        if (!listed.matches("(?s)\\w+://.*")) {
            return listed.substring(listed.indexOf('/') + 1);
        }
        if (url.isEmpty() || !listed.startsWith(url)) {
            throw Failure.unsupported(
                    "The file %s is not under the URL that Snowflake shows for %s."
                            .formatted(Failure.excerpt(listed), stage),
                    "Name a stage whose URL this role can see.");
        }
        return listed.substring(url.length());
    }

    private Shown find(final String property, final String template, final Relation object) {
        final Map<String, ?> model = Map.of(
                "pattern",
                warehouse.literal(object.name().replace('\\', '_')),
                "schema",
                new Relation(object.qualifier()));
        final Shown found = Shown.of(warehouse, warehouse.stage("Look Up " + property, template, model), object);
        if (!found.exists()) {
            throw new Failure(
                    ErrorCode.MISSING_OBJECT,
                    "%s names %s, which does not exist or is not visible to this connection."
                            .formatted(property, object),
                    "Correct the name, or grant access to it.");
        }
        return found;
    }

    private static Instant modified(final Shown row) {
        return DateTimeFormatter.RFC_1123_DATE_TIME.parse(row.get("last_modified"), Instant::from);
    }
}
