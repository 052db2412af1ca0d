package io.incremental.nifi.mysql;

import io.incremental.nifi.changelog.ChangeLog;
import io.incremental.nifi.changelog.Changes;
import io.incremental.nifi.changelog.LogEngine;
import io.incremental.nifi.changelog.LogSource;
import io.incremental.nifi.changelog.Unreadable;
import io.incremental.nifi.plan.Busy;
import io.incremental.nifi.plan.Row;
import io.incremental.nifi.plan.Stage;
import io.incremental.nifi.run.Json;
import io.incremental.nifi.source.SourceColumn;
import io.incremental.nifi.source.Vendor;
import io.incremental.nifi.sql.Digest;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.commons.io.FileUtils;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/** The binlog of MySQL or MariaDB. The server keeps it for a time of its own, so a reader leaves nothing there. */
final class Binlog implements ChangeLog {
    private static final Duration COMMIT_WAIT = Duration.ofSeconds(30);
    private static final Duration SILENCE = Duration.ofMinutes(5);

    private final LogSource source;
    private final MysqlVendor vendor;
    private final String schema;
    private final Map<String, List<BinlogColumn>> columns = new HashMap<>();
    private final Map<String, List<String>> keys = new HashMap<>();
    private final Map<String, Long> files = new LinkedHashMap<>();
    private BinlogSettings settings = new BinlogSettings(Map.of());
    private Cascades cascades = new Cascades(List.of());
    private String unloggedEvents = "";
    private BinlogPosition end = new BinlogPosition("", "", 0);

    Binlog(final LogSource source, final MysqlVendor vendor) {
        this.source = source;
        this.vendor = vendor;
        // The server opens only one schema's tables if the name is a plain literal.
        this.schema = source.schema().contains("\\")
                ? "_utf8mb4 X'" + HexFormat.of().formatHex(source.schema().getBytes(StandardCharsets.UTF_8)) + "'"
                : Vendor.quoted(source.schema());
    }

    @Override
    public List<Problem> inspect() {
        settings = BinlogSettings.of(source);
        final String described = """
                SELECT TABLE_NAME, COLUMN_NAME, DATA_TYPE, COLUMN_TYPE, CHARACTER_SET_NAME, EXTRA, COLUMN_KEY
                FROM information_schema.COLUMNS WHERE TABLE_SCHEMA = %s ORDER BY ORDINAL_POSITION""".formatted(schema);
        for (final Row row : source.read("Read Source Columns", described)) {
            columns.computeIfAbsent(row.text(0), any -> new ArrayList<>())
                    .add(new BinlogColumn(row.text(1), row.text(2), row.text(3), row.text(4), row.text(5)));
            if (row.text(6).equals("PRI")) {
                keys.computeIfAbsent(row.text(0), any -> new ArrayList<>()).add(row.text(1));
            }
        }
        cascades = Cascades.of(source, schema);
        unloggedEvents = unloggedEvents();
        return settings.problems(source, vendor);
    }

    @Override
    public void requireLogin() {
        BinlogLogin.of(source, vendor.mariaDbServer()).require();
    }

    @Override
    public boolean isKept() {
        return true;
    }

    @Override
    public void keep() {}

    @Override
    public Optional<String> shape(final String table) {
        return Optional.ofNullable(columns.get(table))
                .map(own -> Digest.of(Json.write(own), String.valueOf(keys.get(table)), unloggedEvents));
    }

    /** A transaction is in the binlog before queries see it. MariaDB tells the position that they do see. */
    @Override
    public String end() {
        if (vendor.mariaDbServer()) {
            final Map<String, String> status =
                    source.read("Fix End Of Log", "SHOW STATUS LIKE 'Binlog_snapshot_%'").stream()
                            .collect(Collectors.toMap(row -> row.text(0), row -> row.text(1)));
            end = new BinlogPosition(
                    settings.server(),
                    status.getOrDefault("Binlog_snapshot_file", ""),
                    Long.parseLong(status.getOrDefault("Binlog_snapshot_position", "0")));
        } else {
            final Row status =
                    source.read("Fix End Of Log", settings.statusStatement()).getFirst();
            end = new BinlogPosition(settings.server(), status.text(0), status.number(1));
            awaitCommits();
        }
        source.read("List Log Files", "SHOW BINARY LOGS").forEach(row -> files.put(row.text(0), row.number(1)));
        return end.toString();
    }

    @Override
    public boolean reaches(final String position) {
        return BinlogPosition.parse(position)
                .filter(start -> start.server().equals(end.server())
                        && start.offset() <= files.getOrDefault(start.file(), -1L)
                        && start.compareTo(end) <= 0)
                .isPresent();
    }

    @Override
    public Comparator<String> order() {
        return Comparator.comparing(position -> BinlogPosition.parse(position).orElseThrow());
    }

    @Override
    public void read(final String from, final Map<String, String> starts, final Changes changes) {
        // Changes before a table's own start do no harm: the binlog also has the statements that altered them.
        final Set<String> tables = starts.keySet();
        final BinlogPosition start = BinlogPosition.parse(from).orElseThrow();
        if (start.equals(end)) {
            return;
        }
        tables.stream()
                .filter(table -> cascades.dependsOnOthers(table, tables))
                .forEach(table -> cascades.spread(table, changes));
        final Map<String, Changes.Fields> fields = tables.stream()
                .collect(Collectors.toMap(
                        table -> table,
                        table -> new Changes.Fields(
                                columns.getOrDefault(table, List.of()).stream()
                                        .map(BinlogColumn::name)
                                        .toList(),
                                keys.getOrDefault(table, List.of()))));
        final LogEngine engine = BinlogLogin.of(source, vendor.mariaDbServer()).engine(start, tables);
        final AtomicLong heard = new AtomicLong(System.nanoTime());
        final Runnable watch = () -> {
            if (System.nanoTime() - heard.get() > SILENCE.toNanos()) {
                throw new Unreadable("the binlog's reader has stalled", null);
            }
        };
        source.perform(new Stage("Read Log", "BINLOG DUMP FROM " + from), (unused, cancellation) -> {
            engine.run(
                    record -> {
                        heard.set(System.nanoTime());
                        return take(record, fields, changes);
                    },
                    watch,
                    cancellation);
            return changes.count();
        });
    }

    @Override
    public Set<String> unsettled(final Set<String> tables) {
        return Set.of();
    }

    @Override
    public Optional<UnaryOperator<String>> decoder(final String table, final SourceColumn column) {
        return columns.getOrDefault(table, List.of()).stream()
                .filter(own -> own.name().equals(column.name()) && column.sql().equals(vendor.quote(own.name())))
                .findFirst()
                .flatMap(own -> own.decoder(column.family()));
    }

    @Override
    public void confirm(final String position) {}

    @Override
    public String lag(final String position) {
        final BinlogPosition start = BinlogPosition.parse(position).orElseThrow();
        final long whole = files.entrySet().stream()
                .dropWhile(file -> !file.getKey().equals(start.file()))
                .takeWhile(file -> !file.getKey().equals(end.file()))
                .mapToLong(Map.Entry::getValue)
                .sum();
        return "The copies were %s of binlog behind."
                .formatted(FileUtils.byteCountToDisplaySize(whole + end.offset() - start.offset()));
    }

    @Override
    public void drop() {}

    /**
     * Changes with each event after which the binlog cannot be trusted. It has an XA transaction's rows where that is
     * prepared, whether it commits or not. A reset gives old positions to new changes. A restart clears these counters,
     * and after a crash the binlog may lack the last commits.
     */
    private String unloggedEvents() {
        final String counters =
                "SHOW GLOBAL STATUS WHERE Variable_name IN ('Com_xa_commit', 'Com_xa_rollback', 'Com_reset')";
        // Both terms are taken at the statement's start, so their difference is constant.
        final String start = "SELECT UNIX_TIMESTAMP() - VARIABLE_VALUE FROM %s WHERE VARIABLE_NAME = 'Uptime'"
                .formatted(
                        vendor.mariaDbServer()
                                ? "information_schema.GLOBAL_STATUS"
                                : "performance_schema.global_status");
        return source.read("Count Unlogged Events", counters).toString() + source.read("Read Server Start", start);
    }

    /** False once the end is reached. */
    private boolean take(final SourceRecord record, final Map<String, Changes.Fields> fields, final Changes changes) {
        if (!(record.value() instanceof Struct event) || event.schema().field("source") == null) {
            return isBeforeEnd(
                    record.sourceOffset().get("file"), record.sourceOffset().get("pos"));
        }
        final Struct origin = event.getStruct("source");
        // Debezium begins with the tables' definitions.
        if (!Objects.requireNonNullElse(origin.getString("snapshot"), "false").equals("false")) {
            return true;
        }
        if (!isBeforeEnd(origin.get("file"), origin.get("pos"))) {
            return false;
        }
        if (event.schema().field("ddl") != null) {
            final String ddl = event.getString("ddl").toLowerCase(Locale.ROOT);
            final Pattern words = Pattern.compile("[^\\p{L}\\p{N}_$]+");
            final Set<String> named = words.splitAsStream(ddl).collect(Collectors.toSet());
            final boolean everything = ddl.matches("(?s).*\\bdrop\\s+(?:database|schema)\\b.*");
            for (final String table : fields.keySet()) {
                if (everything
                        || words.splitAsStream(table.toLowerCase(Locale.ROOT)).allMatch(named::contains)) {
                    changes.compare(table, "a statement has altered it");
                }
            }
            return true;
        }
        final String table = origin.getString("table");
        final Changes.Fields own = fields.get(table);
        if (own != null && source.schema().equals(origin.getString("db"))) {
            changes.add(table, own, event, origin.getInt64("ts_ms"));
            cascades.follow(table, record, changes);
        } else if (!columns.containsKey(table) || !source.schema().equals(origin.getString("db"))) {
            // A server that ignores the case of names may spell them otherwise in its binlog.
            fields.keySet().stream().filter(table::equalsIgnoreCase).forEach(alike -> cascades.spread(alike, changes));
        }
        return true;
    }

    private boolean isBeforeEnd(final @Nullable Object file, final @Nullable Object offset) {
        return !(file instanceof String name && offset instanceof Long place)
                || new BinlogPosition(end.server(), name, place).compareTo(end) < 0;
    }

    private void awaitCommits() {
        final Supplier<List<Row>> committing = () -> source.read(
                "Look For Commits",
                "SELECT ID FROM information_schema.PROCESSLIST WHERE STATE LIKE"
                        + " '%handler commit' OR STATE LIKE '%semi-sync ACK%'");
        final Set<Row> open = new HashSet<>(committing.get());
        final boolean ended = LogSource.await(COMMIT_WAIT, () -> {
            if (!open.isEmpty()) {
                open.retainAll(committing.get());
            }
            return open.isEmpty();
        });
        if (!ended) {
            throw new Busy("a commit in the source to become visible");
        }
    }
}
