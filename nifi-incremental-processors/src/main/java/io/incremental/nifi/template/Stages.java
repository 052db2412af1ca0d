package io.incremental.nifi.template;

import io.incremental.nifi.error.Failure;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Cuts a rendered template into named statements. */
final class Stages {
    static final String ONE_QUERY = "Write exactly one SELECT, and move other statements to a RunSql processor.";

    private final Rendering rendering;
    private final List<Token> tokens;
    private final List<UserStage> stages = new ArrayList<>();
    private final Set<String> names = new HashSet<>();
    private final Map<String, Integer> lastNumbers = new HashMap<>();
    private final StageHeading opening;
    private long length;

    Stages(final String property, final Rendering rendering, final String rendered) {
        this.rendering = rendering;
        this.tokens = Token.stream(rendering.syntax(), rendered).toList();
        this.opening = StageHeading.of(List.of(property));
    }

    List<UserStage> all() {
        if (!tokens.isEmpty() && !tokens.getLast().closed()) {
            rendering.line(0);
            final String text =
                    Markers.PLACEHOLDER.matcher(tokens.getLast().text()).replaceAll("...");
            throw Failure.invalidTemplate(
                    "The quote or comment that starts at " + Failure.excerpt(text) + " never ends.",
                    "Close it. Inside a string, write a quote twice.");
        }
        StageHeading heading = opening;
        int start = 0;
        for (int index = 0; index < tokens.size(); index++) {
            final StageHeading next = heading(tokens.get(index));
            if (next != null) {
                add(heading, tokens.subList(start, index));
                heading = next;
                start = index + 1;
            }
        }
        add(heading, tokens.subList(start, tokens.size()));
        return List.copyOf(stages);
    }

    /** The statements of a template that may not use {@code #stage}. */
    List<UserStage> unnamed() {
        if (tokens.stream().anyMatch(token -> heading(token) != null)) {
            throw Failure.invalidTemplate("A query cannot hold #stage.", ONE_QUERY);
        }
        return all();
    }

    private @Nullable StageHeading heading(final Token token) {
        return token.isPlaceholder() && rendering.valueOf(token.text()) instanceof Value.Stage stage
                ? stage.heading()
                : null;
    }

    private void add(final StageHeading heading, final List<Token> body) {
        rendering.line(0);
        for (final List<Token> statement : StatementSplitter.split(rendering.syntax(), heading.name(), body)) {
            final String sql = Binder.bind(rendering, statement);
            length += sql.length();
            Rendering.checkOutput(length);
            final String keyword = Token.stream(rendering.syntax(), sql)
                    .filter(token -> token.significant() && !token.is("("))
                    .findFirst()
                    .map(Token::keyword)
                    .orElse("");
            stages.add(new UserStage(distinct(heading.name()), sql, keyword, heading.phases()));
        }
    }

    private String distinct(final String name) {
        String candidate = name;
        while (!names.add(candidate)) {
            candidate = name + " (" + (lastNumbers.merge(name, 1, Integer::sum) + 1) + ")";
        }
        return candidate;
    }
}
