package io.incremental.nifi.patterns.inspect;

import io.incremental.nifi.catalog.Catalog;
import io.incremental.nifi.catalog.ViewStamp;
import io.incremental.nifi.late.Branches;
import io.incremental.nifi.late.TableWatermarks;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.run.Inputs;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.sql.Column;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How far each branch of a table is loaded.
 *
 * @param view the stamp of the incremental view that feeds the table
 */
public record Watermarks(TableWatermarks table, Optional<ViewStamp> view) {
    private static final DateTimeFormatter TIME = new DateTimeFormatterBuilder()
            .append(DateTimeFormatter.ISO_LOCAL_DATE)
            .appendPattern("[[ ]['T']")
            .append(DateTimeFormatter.ISO_LOCAL_TIME)
            .appendPattern("][ ][XXXXX][XX][X]")
            .parseDefaulting(ChronoField.HOUR_OF_DAY, 0)
            .toFormatter(Locale.ROOT);

    /** A watermark that is a time has an age, in seconds. */
    public record Mark(
            String suffix,
            String column,
            String value,
            @Nullable Long age) {}

    public List<Mark> read() {
        return table.starts(List.of()).entrySet().stream()
                .map(start ->
                        new Mark(start.getKey(), table.watermark().name(), start.getValue(), age(start.getValue())))
                .toList();
    }

    /** The rows that the incremental view's source has after the watermarks, or in branches that have none. */
    public Optional<Inspection.Pending> pending() {
        final Warehouse warehouse = table.warehouse();
        final String name = view.map(ViewStamp::window)
                .map(window -> window.strategy().sourceWatermark())
                .orElse(table.watermark().name());
        return view.map(ViewStamp::inputs)
                .map(Inputs::whole)
                .map(new Catalog(warehouse, Lineage.NONE)::describe)
                .flatMap(source -> source.columns()
                        .named(name)
                        .map(column -> new Inspection.Pending(
                                Inspection.count(
                                        warehouse,
                                        source.name(),
                                        after(column, table.branched() && Branches.areIn(source.columns()))),
                                "rows of %s are after the watermark"
                                        .formatted(source.name().name()))));
    }

    private String after(final Column column, final boolean branched) {
        final Warehouse warehouse = table.warehouse();
        final Map<String, String> starts = table.starts(List.of());
        final Function<String, String> inBranch = suffix -> branched ? Branches.is(warehouse.syntax(), suffix) : "TRUE";
        final Stream<String> newer = starts.entrySet().stream()
                .map(start -> "(%s AND %s > %s)"
                        .formatted(
                                inBranch.apply(start.getKey()),
                                column,
                                warehouse.dialect().literal(table.watermark(), start.getValue())));
        final String known = Stream.concat(
                        Stream.of("FALSE"), starts.keySet().stream().map(inBranch))
                .collect(Collectors.joining(" OR "));
        final Stream<String> unloaded =
                branched || starts.isEmpty() ? Stream.of("NOT COALESCE(%s, FALSE)".formatted(known)) : Stream.of();
        return Stream.concat(newer, unloaded).collect(Collectors.joining(" OR "));
    }

    private @Nullable Long age(final String value) {
        if (!table.watermark().kind().isTemporal()) {
            return null;
        }
        try {
            final TemporalAccessor time = TIME.parse(value);
            final ZoneId zone = Objects.requireNonNullElse(time.query(TemporalQueries.zone()), ZoneId.of(table.zone()));
            return Duration.between(LocalDateTime.from(time).atZone(zone).toInstant(), Instant.now())
                    .toSeconds();
        } catch (final DateTimeParseException beforeOurEra) {
            return null;
        }
    }
}
