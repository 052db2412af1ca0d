package io.incremental.nifi.template;

import java.util.Set;
import java.util.regex.Pattern;

/**
 * One statement of a user's template, and the phases that it names.
 *
 * @param firstKeyword the first word in upper case, after any comments and parentheses; empty if it is no word
 */
public record UserStage(String name, String sql, String firstKeyword, Set<String> phases) {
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
        return SETTINGS.contains(firstKeyword)
                || (firstKeyword.equals("ALTER") && ALTER_SESSION.matcher(sql).find());
    }

    /** Whether it leaves a setting or a temporary object on the connection. */
    public boolean outlastsItsRun() {
        return setsUpSession() || TEMPORARY.matcher(sql).find();
    }
}
