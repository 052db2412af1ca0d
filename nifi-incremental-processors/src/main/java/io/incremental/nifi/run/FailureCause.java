package io.incremental.nifi.run;

import io.incremental.nifi.error.ErrorCode;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Why a run failed, as the sequence table keeps it. The parts that are unknown are null. */
public record FailureCause(
        @Nullable String processor,
        @Nullable String stage,
        @Nullable String code,
        String message) {
    private static final int MAX_CAUSES = 100;
    private static final Pattern MESSAGE = Pattern.compile("(?s)(.*?) failed at stage '(.*?)' \\[([A-Z_]+)]: (.*)");

    /** Reads a {@link RunError#message}. A user may have set the attribute to any text. */
    public static FailureCause parse(final String error) {
        final Matcher parts = MESSAGE.matcher(error);
        return parts.matches()
                ? new FailureCause(
                        RunError.tidy(parts.group(1)),
                        RunError.tidy(parts.group(2)),
                        parts.group(3),
                        RunError.tidy(parts.group(4)))
                : new FailureCause(null, null, null, RunError.tidy(error));
    }

    /** The errors of a joined run's other failed paths. */
    public static List<String> others(final Map<String, String> attributes) {
        return Json.read(attributes.getOrDefault(RunAttributes.OTHER_ERRORS, "[]"), String[].class).stream()
                .flatMap(Arrays::stream)
                .filter(Objects::nonNull)
                .toList();
    }

    /** The causes of a failed flow file: its own, its items' and those of the paths that were joined into it. */
    public static List<FailureCause> of(final Map<String, String> attributes, final List<ItemOutcome> items) {
        return Stream.concat(
                        of(attributes.getOrDefault(RunAttributes.ERROR, ""), items).stream(),
                        others(attributes).stream().map(FailureCause::parse))
                .distinct()
                .limit(MAX_CAUSES)
                .toList();
    }

    /** The run's error, and that of each failed item. An error that only sums those up is left out. */
    public static List<FailureCause> of(final String error, final List<ItemOutcome> items) {
        final FailureCause own = parse(error);
        final List<FailureCause> ofItems = items.stream()
                .flatMap(item -> Stream.ofNullable(item.error()))
                .map(failure -> parse(failure.message()))
                .toList();
        final boolean summary = ErrorCode.ITEM_FAILED.name().equals(own.code) && !ofItems.isEmpty();
        return Stream.concat(summary ? Stream.of() : Stream.of(own), ofItems.stream())
                .distinct()
                .limit(MAX_CAUSES)
                .toList();
    }
}
