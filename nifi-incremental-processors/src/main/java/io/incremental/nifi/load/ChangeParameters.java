package io.incremental.nifi.load;

import io.incremental.nifi.error.ErrorCode;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.late.ReloadParameters;
import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.run.Phase;
import io.incremental.nifi.sql.Identifier;
import io.incremental.nifi.sql.Relation;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The job parameters by which the user answers a run that has stopped at a change. */
record ChangeParameters(RunContext context, Relation table) {
    private static final String RENAMED = "renamed";

    /** Whether the run loads the whole table anew. */
    boolean rebuilds() {
        return new ReloadParameters(context, table).fullReload()
                && context.run().parameters().selection().suffixes().isEmpty();
    }

    boolean newRowsOnly() {
        return context.run().parameters().flag("newrowsonly");
    }

    /** Pairs of an old and a new name, as typed. Empty if the run does not say; the word none gives no pairs. */
    Optional<Map<Identifier, Identifier>> renamed() {
        return context.run().parameters().loosely(RENAMED).map(typed -> {
            final Map<Identifier, Identifier> pairs = new LinkedHashMap<>();
            for (final String pair : typed.equalsIgnoreCase("none") ? List.<String>of() : Identifier.splitList(typed)) {
                final List<String> names = Identifier.split(pair.replaceFirst("[-=]>|(?i)\\s+to\\s+", ":"), ":=");
                if (names.size() != 2 || names.stream().anyMatch(String::isBlank)) {
                    throw Failure.invalidParameter(
                            "The parameter %s is %s.".formatted(RENAMED, Failure.excerpt(typed)),
                            "Write old:new for each column, with commas between them, or none.");
                }
                pairs.put(Identifier.parse(names.getFirst()), Identifier.parse(names.getLast()));
            }
            return pairs;
        });
    }

    /** Stops a run. A deploy writes no rows, so it only tells what the next run will say. */
    void stop(final String problem, final String remedy) {
        if (context.run().phase() == Phase.RUN) {
            throw new Failure(ErrorCode.DEFINITION_CHANGED, problem, remedy + whyNotRebuilt());
        }
        context.warn("The next run will stop. " + problem + " " + remedy);
    }

    private String whyNotRebuilt() {
        if (rebuilds() || !context.run().parameters().flag("fullreload")) {
            return "";
        }
        return new ReloadParameters(context, table).fullReload()
                ? " This run's reload does not count, because it selects only some branches."
                : " This run's reload does not count, because reloadtables leaves the table out.";
    }
}
