package io.incremental.nifi.snowflake;

import com.fasterxml.jackson.databind.JsonNode;
import io.incremental.nifi.plan.Row;
import io.incremental.nifi.plan.Stage;
import io.incremental.nifi.plan.Warehouse;
import io.incremental.nifi.run.Json;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.sql.Syntax;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** How Snowflake's own refreshes of a dynamic table have gone. */
record RefreshReport(Warehouse warehouse, Relation table, Shown shown) {
    /**
     * A failed refresh, as a sentence.
     *
     * @param own false if the cause is in a table that this one reads, or is not known
     */
    record Failed(String text, boolean own) {}

    String age() {
        return shown.get("data_timestamp").isEmpty()
                ? "%s has no rows yet.".formatted(table)
                : "%s holds the data of %s.".formatted(table, shown.get("data_timestamp"));
    }

    /** Only the refresh history shows a failure. It needs a warehouse, and starts one only on a sign of trouble. */
    Optional<Failed> lastFailure(final Optional<Duration> lag, final boolean computing) {
        final boolean suspended = shown.get("scheduling_state").equals("SUSPENDED");
        final boolean behind = lag.filter(length -> shown.time("data_timestamp")
                        .filter(time -> time.plus(length).isAfter(Instant.now()))
                        .isEmpty())
                .isPresent();
        if (suspended || behind || computing || Shown.warehouseIsBusy(warehouse)) {
            return inHistory(suspended && behind);
        }
        return predictedError().flatMap(error -> {
            final Optional<Failed> failed = inHistory(false);
            if (failed.isEmpty()) {
                warehouse.warn("Snowflake expects the next refresh of %s to fail: %s".formatted(table, error));
            }
            return failed;
        });
    }

    /** The history forgets a failure after a week. */
    private Optional<Failed> inHistory(final boolean halted) {
        final Map<String, ?> model =
                Map.of("database", Syntax.quote(table.parts().getFirst()), "name", warehouse.literal(table.toString()));
        final List<Row> last = warehouse.read("Read Refresh History", "dynamic/history", model);
        if (last.isEmpty() && halted) {
            return Optional.of(new Failed("It is suspended, and has had no refresh in the last week.", false));
        }
        return last.stream()
                .filter(row -> !row.text(0).equals("SUCCEEDED"))
                .map(row -> new Failed(
                        "Its last refresh failed: " + sentence(row.text(1)),
                        row.text(0).equals("FAILED")))
                .findFirst();
    }

    /** What stops a refresh before it reads a row, such as a missing column. An account may refuse to predict that. */
    private Optional<String> predictedError() {
        final Stage predict = warehouse.stage("Predict Refresh", "dynamic/predict", Map.of("table", table));
        return warehouse.unlessRefused(() -> Shown.all(warehouse, predict)).orElse(List.of()).stream()
                .flatMap(row -> Json.read(row.get("effects"), JsonNode.class).stream())
                .flatMap(effects -> effects.findValuesAsText("expect_failure_reason").stream())
                .map(RefreshReport::sentence)
                .findFirst();
    }

    private static String sentence(final String message) {
        return message.strip().replaceFirst("(?<!\\.)$", ".");
    }
}
