package io.incremental.nifi.files;

import io.incremental.nifi.sql.Times;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A change event's place in its database's log, as text that sorts in the order in which a row's changes happened. */
final class EventPosition {
    private static final int WIDTH = 20;
    private static final Pattern DIGITS = Pattern.compile("\\d+");

    private EventPosition() {}

    static @Nullable String time(final Map<String, @Nullable Object> source) {
        return source.get("ts_ms") instanceof Records.Numeral millis
                ? Times.text(Instant.ofEpochMilli(new BigDecimal(millis.text()).longValue()))
                : null;
    }

    /** Null for a row of a snapshot that has no place in the log. It then loses to every change. */
    static @Nullable String of(final Map<String, @Nullable Object> event, final Map<String, @Nullable Object> source) {
        final boolean snapshot = "r".equals(event.get("op"));
        if (source.containsKey("lsn")) {
            return byLsn(source, snapshot);
        }
        if (source.containsKey("file") && source.containsKey("pos")) {
            final String file = String.valueOf(source.get("file")).replaceFirst(".*\\.", "");
            return join(file, source.get("pos"), source.get("row"));
        }
        if (source.containsKey("commit_lsn")) {
            return join(source.get("commit_lsn"), source.get("change_lsn"), source.get("event_serial_no"));
        }
        if (source.containsKey("scn")) {
            final Object commit = source.get("commit_scn");
            return join(commit == null ? source.get("scn") : commit, source.get("scn"), source.get("ssn"));
        }
        return join(source.get("ts_ms"), source.get("ord"), event.get("ts_ms"));
    }

    /** The last commit comes first, because a transaction that ends after a snapshot may have written before it. */
    private static @Nullable String byLsn(final Map<String, @Nullable Object> source, final boolean snapshot) {
        final Object lsn = source.get("lsn");
        final List<String> sequence = DIGITS.matcher(String.valueOf(source.get("sequence")))
                .results()
                .map(MatchResult::group)
                .toList();
        if (lsn == null) {
            return sequence.isEmpty() ? null : join(sequence.getLast(), null);
        }
        return snapshot ? join(lsn, null) : join(sequence.size() == 2 ? sequence.getFirst() : lsn, lsn);
    }

    private static String join(final @Nullable Object... parts) {
        return Arrays.stream(parts)
                .map(part -> part == null ? "" : part.toString().replace(":", ""))
                .map(part -> "0".repeat(Math.max(0, WIDTH - part.length())) + part)
                .collect(Collectors.joining(":"));
    }
}
