package io.incremental.nifi.load.quality;

import io.incremental.nifi.error.Failure;
import io.incremental.nifi.error.Plural;
import io.incremental.nifi.plan.Answer;
import io.incremental.nifi.plan.Row;
import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.plan.Stage;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Runs one test. One that passes costs one query, and only one that fails is counted. */
record TestRun(Tested tested, NamedCheck test, int sampleSize) {
    private static final int MAX_ROW_LENGTH = 1000;

    /** What is wrong, if anything. The report's notes get it and a sample, and keep both if a load rolls back. */
    Optional<String> finding() {
        final RunContext context = tested.context();
        final String query = query();
        final Stage find = context.stage(test.stage(), "query/limit", Map.of("query", query, "limit", sampleSize + 1));
        final Answer found = context.onWritten(
                () -> {
                    final Answer answer = context.executor().ask(find);
                    tested.requireOwnViews(query);
                    return answer;
                },
                () -> new Answer(List.of(), context.executor().readBack(find)));
        if (found.rows().isEmpty()) {
            context.onWritten(() -> noteIfNamed(test.about("passed.")));
            return Optional.empty();
        }
        final long count = found.rows().size() <= sampleSize
                ? found.rows().size()
                : context.read("Count Offending Rows", "query/count", Map.of("query", query))
                        .getFirst()
                        .number(0);
        final String finding = test.about(Plural.format(
                count, "%s: %d offending {row|rows}.", test.check().finding(tested), count));
        if (!test.warns()) {
            noteIfNamed(finding);
        }
        for (int index = 0; index < Math.min(sampleSize, found.rows().size()); index++) {
            context.journal()
                    .recordFinding(test.about("Offending row %d: %s"
                            .formatted(
                                    index + 1,
                                    show(found.columns(), found.rows().get(index)))));
        }
        return Optional.of(finding);
    }

    private String query() {
        try {
            return test.check().query(tested);
        } catch (final Failure e) {
            throw test.name().isEmpty() ? e : Failure.located("Test " + Failure.excerpt(test.name()), 0, e);
        }
    }

    /** The result of a test without a name is that of its processor. */
    private void noteIfNamed(final String text) {
        if (!test.name().isEmpty()) {
            tested.context().journal().recordFinding(text);
        }
    }

    private static String show(final List<String> columns, final Row row) {
        final String text = IntStream.range(0, columns.size())
                .mapToObj(column -> columns.get(column) + "="
                        + (row.optional(column) == null ? "NULL" : Failure.excerpt(row.text(column))))
                .collect(Collectors.joining(", "));
        return text.length() > MAX_ROW_LENGTH ? text.substring(0, MAX_ROW_LENGTH) + "..." : text;
    }
}
