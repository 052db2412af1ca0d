package io.incremental.nifi.template;

import io.incremental.nifi.dialect.Dialects;
import io.incremental.nifi.sql.Syntax;
import java.util.Set;
import java.util.regex.Pattern;

/** One statement of a user's template, and the phases that it names. */
public record UserStage(String name, String sql, Set<String> phases) {
    private static final Set<String> USUAL_PHASES = Set.of("Run", "Deploy");
    private static final Set<String> SETTINGS = Set.of("SET", "UNSET", "RESET", "USE", "LOAD");
    private static final Pattern ALTER_SESSION = Pattern.compile("(?im)^\\s*ALTER\\s+SESSION\\b");
    private static final Pattern TEMPORARY =
            Pattern.compile("(?i)\\bCREATE\\s+(OR\\s+REPLACE\\s+)?((LOCAL|GLOBAL)\\s+)?(TEMP|TEMPORARY|VOLATILE)\\b");

    public UserStage {
        phases = Set.copyOf(phases);
    }

    public boolean runsIn(final String phase) {
        return (phases.isEmpty() ? USUAL_PHASES : phases).stream().anyMatch(phase::equalsIgnoreCase);
    }

    public boolean setsUpSession() {
        final String keyword = firstKeyword();
        return SETTINGS.contains(keyword)
                || (keyword.equals("ALTER") && ALTER_SESSION.matcher(sql).find());
    }

    /** Whether it leaves a setting or a temporary object on the connection. */
    public boolean outlastsItsRun() {
        return setsUpSession() || TEMPORARY.matcher(sql).find();
    }

    /** The first word in upper case, after any comments and parentheses; empty if something else comes first. */
    public String firstKeyword() {
        // The warehouses differ in what a comment is.
        return Dialects.syntaxes().stream()
                .map(this::firstKeyword)
                .filter(keyword -> !keyword.isEmpty())
                .findFirst()
                .orElse("");
    }

    private String firstKeyword(final Syntax syntax) {
        return Token.stream(syntax, sql)
                .filter(token -> token.significant() && !token.is("("))
                .findFirst()
                .map(Token::keyword)
                .orElse("");
    }
}
