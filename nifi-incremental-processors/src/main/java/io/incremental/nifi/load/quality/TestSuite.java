package io.incremental.nifi.load.quality;

import io.incremental.nifi.error.ErrorCode;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.run.Lineage;
import io.incremental.nifi.sql.Columns;
import io.incremental.nifi.sql.Relation;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A processor's tests. All are run and reported, and then those that failed make one failure. */
public record TestSuite(List<NamedCheck> checks, List<QueryTests> queries, int sampleSize) {
    public static final TestSuite NONE = new TestSuite(List.of(), List.of(), 0);
    private static final int MAX_SAMPLE_SIZE = 100;

    public static int sampleSize(final String typed) {
        if (!typed.strip().matches("\\d{1,3}") || Integer.parseInt(typed.strip()) > MAX_SAMPLE_SIZE) {
            throw Failure.invalidSetting(
                    "%s is not a whole number from 0 to %d.".formatted(Failure.excerpt(typed), MAX_SAMPLE_SIZE),
                    "To see every row, run the report's query yourself.");
        }
        return Integer.parseInt(typed.strip());
    }

    /** Runs the tests. The table is null if nothing names one, which a query may not need. */
    public void run(final Tested tested, final @Nullable Relation table) {
        run(tested, resolve(tested, table), "Correct the data, or set Severity to Warn.");
    }

    /**
     * The work of testing a table inside a load's transaction. A mistyped column fails here, before the load reads
     * anything, and without a statement.
     */
    public Runnable beforeCommit(
            final RunContext context, final Lineage lineage, final Relation table, final Columns columns) {
        final Tested tested = Tested.planned(context, lineage, table, columns);
        final List<NamedCheck> all = resolve(tested, table);
        return () -> run(
                tested,
                all,
                "The load was rolled back. Correct the data, or put the word warn before the name of the"
                        + " test's property.");
    }

    private List<NamedCheck> resolve(final Tested tested, final @Nullable Relation table) {
        checks.stream()
                .filter(test -> !test.name().isEmpty())
                .forEach(test -> tested.columns(test.check().names(), "The test " + Failure.excerpt(test.name())));
        return Stream.concat(checks.stream(), queries.stream().flatMap(query -> query.render(tested.context(), table)))
                .toList();
    }

    private void run(final Tested tested, final List<NamedCheck> all, final String remedy) {
        final List<NamedCheck> failed = new ArrayList<>();
        final List<String> findings = new ArrayList<>();
        for (final NamedCheck test : all) {
            new TestRun(tested, test, sampleSize).finding().ifPresent(finding -> {
                if (test.warns()) {
                    tested.context().journal().warnOfFinding(finding);
                } else {
                    failed.add(test);
                    findings.add(finding);
                }
            });
        }
        if (failed.isEmpty()) {
            return;
        }
        // The names come first, because a long message is cut short.
        final String summary = all.size() == 1
                ? ""
                : "%d of %d tests failed: %s. ".formatted(failed.size(), all.size(), names(failed));
        throw new Failure(
                ErrorCode.TEST_FAILED,
                summary + String.join(" ", findings),
                remedy + " The report has each query and a sample.");
    }

    private static String names(final List<NamedCheck> tests) {
        return tests.stream().map(test -> Failure.excerpt(test.name())).collect(Collectors.joining(", "));
    }
}
