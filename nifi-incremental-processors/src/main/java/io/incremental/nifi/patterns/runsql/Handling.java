package io.incremental.nifi.patterns.runsql;

import io.incremental.nifi.dialect.Dialect;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.template.UserStage;
import java.util.Set;
import java.util.regex.Pattern;

/** What a warehouse lets us do around a user's statement. */
enum Handling {
    /** It can share a transaction with its entry in the log. */
    TRANSACTIONAL,
    /** It commits by itself, or is refused inside a transaction. */
    ALONE,
    /** It sets up the connection, so the stages after it need it on a replay too. */
    SESSION;

    private static final Set<String> CONTROL = Set.of("START", "COMMIT", "END", "ROLLBACK", "ABORT");
    private static final Set<String> DML =
            Set.of("SELECT", "WITH", "INSERT", "UPDATE", "DELETE", "MERGE", "TRUNCATE", "COPY");
    private static final Set<String> OUTSIDE = Set.of("VACUUM", "CHECKPOINT", "FORCE", "ATTACH", "DETACH", "INSTALL");
    private static final Pattern BLOCK = Pattern.compile("(?i)\\bEND\\b");
    private static final Pattern OUTSIDE_PHRASE = Pattern.compile("(?im)\\b(INDEX|TABLE|SCHEMA)\\s+CONCURRENTLY\\b"
            + "|^\\s*(CREATE|DROP|ALTER)\\s+(DATABASE|TABLESPACE|SYSTEM)\\b");

    /** @param single whether the user asks for one transaction, and so vouches for a procedure that is called */
    static Handling of(final Dialect dialect, final UserStage stage, final boolean single) {
        final String keyword = stage.firstKeyword();
        if (CONTROL.contains(keyword)
                || (keyword.equals("BEGIN") && !BLOCK.matcher(stage.sql()).find())) {
            throw refuse(stage, "begins or ends a transaction", "Remove it, and set Single Transaction to true.");
        }
        final Handling handling = classify(dialect, stage, single);
        if (single && handling == ALONE) {
            throw refuse(
                    stage,
                    "cannot be part of a transaction on this warehouse",
                    "Set Single Transaction to false, or limit the stage to Deploy with #stage('Name', 'Deploy').");
        }
        return handling;
    }

    private static Handling classify(final Dialect dialect, final UserStage stage, final boolean single) {
        final String keyword = stage.firstKeyword();
        if (stage.setsUpSession()) {
            return SESSION;
        }
        if (DML.contains(keyword)) {
            return TRANSACTIONAL;
        }
        if (keyword.equals("CALL")) {
            return single ? TRANSACTIONAL : ALONE;
        }
        final boolean outside =
                OUTSIDE.contains(keyword) || OUTSIDE_PHRASE.matcher(stage.sql()).find();
        return dialect.transactionalDdl() && !outside ? TRANSACTIONAL : ALONE;
    }

    private static Failure refuse(final UserStage stage, final String problem, final String remedy) {
        return Failure.invalidTemplate("The stage %s %s.".formatted(Failure.excerpt(stage.name()), problem), remedy);
    }
}
