package io.incremental.nifi.load.quality;

import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.sql.Relation;
import io.incremental.nifi.template.UserStage;
import io.incremental.nifi.template.UserTemplate;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A property that holds a test's query, or several with {@code #stage} before each.
 *
 * @param name the name of a query that has no {@code #stage}
 */
public record QueryTests(String name, UserTemplate template, boolean warns) {
    /** So that one query serves in SqlTest and in a load, {@code $this} and {@code $source} both name the table. */
    Stream<NamedCheck> render(final RunContext context, final @Nullable Relation table) {
        final List<UserStage> queries = template.renderQueries(context.syntax(), context.variables(table, table));
        return queries.stream()
                .map(query -> new NamedCheck(
                        query.name().equals(template.property()) && queries.size() == 1 ? name : query.name(),
                        new Check.Custom(query.sql()),
                        warns));
    }
}
