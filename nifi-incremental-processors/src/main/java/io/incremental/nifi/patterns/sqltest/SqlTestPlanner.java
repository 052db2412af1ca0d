package io.incremental.nifi.patterns.sqltest;

import io.incremental.nifi.bookkeeping.RunViews;
import io.incremental.nifi.catalog.Catalog;
import io.incremental.nifi.error.ErrorCode;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.patterns.Planner;
import io.incremental.nifi.patterns.Result;
import io.incremental.nifi.plan.Answer;
import io.incremental.nifi.plan.Row;
import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.plan.Stage;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.run.Phase;
import io.incremental.nifi.sql.ObjectName;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Runs a test. One that passes costs one query, and only one that fails is counted. */
public record SqlTestPlanner(Check check, @Nullable ObjectName source, boolean warns, int sampleSize)
        implements Planner {
    public static final int MAX_SAMPLE_SIZE = 100;

    private static final int MAX_ROW_LENGTH = 1000;

    public static int sampleSize(final String typed) {
        if (!typed.strip().matches("\\d{1,3}") || Integer.parseInt(typed.strip()) > MAX_SAMPLE_SIZE) {
            throw Failure.invalidSetting(
                    "%s is not a whole number from 0 to %d.".formatted(Failure.excerpt(typed), MAX_SAMPLE_SIZE),
                    "To see every row, run the report's query yourself.");
        }
        return Integer.parseInt(typed.strip());
    }

    @Override
    public Result carryOut(final RunContext context, final Lineage lineage) {
        if (context.run().phase() == Phase.RUN) {
            test(context, lineage);
        }
        return Result.of(context, lineage);
    }

    private void test(final RunContext context, final Lineage lineage) {
        final Check.Tested tested = new Check.Tested(context, lineage, source);
        final String query = check.query(tested);
        final Stage find = context.stage("Test", "query/limit", Map.of("query", query, "limit", sampleSize + 1));
        final Answer found = context.onWritten(
                () -> {
                    final Answer answer = context.executor().ask(find);
                    new RunViews(context, new Catalog(context, lineage)).requireUnchanged(lineage.views(), query);
                    return answer;
                },
                () -> new Answer(List.of(), context.executor().readBack(find)));
        if (found.rows().isEmpty()) {
            return;
        }
        final long count = found.rows().size() <= sampleSize
                ? found.rows().size()
                : context.read("Count Offending Rows", "query/count", Map.of("query", query))
                        .getFirst()
                        .number(0);
        final List<Row> sample = found.rows().stream().limit(sampleSize).toList();
        for (int index = 0; index < sample.size(); index++) {
            context.inform("Offending row %d: %s".formatted(index + 1, show(found.columns(), sample.get(index))));
        }
        final String problem =
                "%s: %d offending %s.".formatted(check.finding(tested), count, count == 1 ? "row" : "rows");
        if (!warns) {
            throw new Failure(
                    ErrorCode.TEST_FAILED,
                    problem,
                    "The report has the query and a sample. Correct the data, or set Severity to Warn.");
        }
        context.warn(problem);
    }

    private static String show(final List<String> columns, final Row row) {
        final String text = IntStream.range(0, columns.size())
                .mapToObj(column -> columns.get(column) + "="
                        + (row.optional(column) == null ? "NULL" : Failure.excerpt(row.text(column))))
                .collect(Collectors.joining(", "));
        return text.length() > MAX_ROW_LENGTH ? text.substring(0, MAX_ROW_LENGTH) + "..." : text;
    }
}
