package io.incremental.nifi.run;

import io.incremental.nifi.template.HtmlTemplate;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;

/** A report as one HTML page. The markup is in report.html.vm, which calls the public methods here. */
public final class ReportPage {
    private static final int MAX_STAGES = 1000;
    private static final int MAX_SQL_LENGTH = 20_000;

    private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm:ss 'UTC'", Locale.ROOT)
            .withZone(ZoneOffset.UTC);

    private final Report report;
    private final Instant start;
    private final long millis;

    public ReportPage(final Report report) {
        this.report = report;
        this.start = Instant.parse(report.startedAt());
        final String end = report.endedAt();
        this.millis = Math.max(
                1,
                Duration.between(start, end == null ? Instant.now() : Instant.parse(end))
                        .toMillis());
    }

    /** A name that is safe on any file system, and new for each run. */
    public String fileName() {
        return (report.job() + "-" + (report.sequence() == null ? "" : report.sequence() + "-") + report.runId())
                        .replaceAll("[^\\w-]", "_")
                        .replaceFirst("^(.{100}).*(.{100})$", "$1$2")
                + ".html";
    }

    public String html() {
        return HtmlTemplate.render("/io/incremental/nifi/run/report.html.vm", Map.of("report", report, "page", this));
    }

    public String title() {
        return report.job() + ", " + (report.dryRun() ? "dry " : "")
                + report.phase().toLowerCase(Locale.ROOT)
                + (report.sequence() == null ? "" : " " + report.sequence());
    }

    public String started() {
        return TIME.format(start);
    }

    public String took() {
        return time(millis);
    }

    /** Those that did not succeed come first. */
    public List<ItemOutcome> items() {
        return report.items().stream()
                .sorted(Comparator.comparing(item -> item.status() == ItemOutcome.Status.SUCCESS))
                .toList();
    }

    /** The first stages, and any later one that failed. */
    public List<StageOutcome> stages() {
        final List<StageOutcome> all = report.stages();
        return IntStream.range(0, all.size())
                .filter(index -> index < MAX_STAGES || all.get(index).status() == StageOutcome.Status.FAILED)
                .mapToObj(all::get)
                .toList();
    }

    public String sql(final StageOutcome stage) {
        final String sql =
                stage.sql().length() > MAX_SQL_LENGTH ? stage.sql().substring(0, MAX_SQL_LENGTH) + "..." : stage.sql();
        return sql + (stage.queryId() == null ? "" : "\n-- query id " + stage.queryId());
    }

    /** Where the stage's bar starts, in percent of the run's time. */
    public long barStart(final StageOutcome stage) {
        final long before =
                Duration.between(start, Instant.parse(stage.startedAt())).toMillis();
        return Math.clamp(100 * before / millis, 0, 99);
    }

    public long barWidth(final StageOutcome stage) {
        return Math.clamp(100 * stage.millis() / millis, 1, 100 - barStart(stage));
    }

    public String number(final long count) {
        return String.format(Locale.ROOT, "%,d", count);
    }

    /** The words are joined by no-break spaces. */
    public String words(final Enum<?> status) {
        return status.name().toLowerCase(Locale.ROOT).replace('_', '\u00A0');
    }

    public String time(final long length) {
        if (length < 1000) {
            return length + " ms";
        }
        return length < 120_000
                ? String.format(Locale.ROOT, "%.1f s", length / 1000.0)
                : length / 60_000 + " min " + length / 1000 % 60 + " s";
    }
}
