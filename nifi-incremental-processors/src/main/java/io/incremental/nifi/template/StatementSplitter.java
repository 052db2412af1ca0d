package io.incremental.nifi.template;

import io.incremental.nifi.error.Failure;
import io.incremental.nifi.sql.Syntax;
import io.incremental.nifi.sql.Syntax.Feature;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** Splits a stage at the semicolons that end statements, keeping procedural blocks whole. */
final class StatementSplitter {
    private static final Set<String> ROUTINES = Set.of("PROCEDURE", "FUNCTION", "TASK", "ALERT");
    private static final Set<String> BEFORE_BODY = Set.of("AS", "THEN");
    private static final Set<String> BEFORE_STATEMENT = Set.of(";", "BEGIN", "THEN", "ELSE", "DO", "LOOP", "REPEAT");
    private static final Set<String> BEFORE_BLOCK_END = Set.of(";", "BEGIN", "ATOMIC");
    private static final Set<String> AFTER_TRANSACTION_BEGIN = Set.of("", ";", "TRANSACTION", "WORK", "NAME");
    private static final Set<String> AFTER_CONTROL_END = Set.of("IF", "FOR", "LOOP", "WHILE", "REPEAT");

    private final Syntax syntax;
    private final List<Token> significant;
    /** The DECLARE, BEGIN and CASE words that still wait for their END, innermost first. */
    private final Deque<String> open = new ArrayDeque<>();

    private int first;
    private int parentheses;
    private boolean routine;

    private StatementSplitter(final Syntax syntax, final List<Token> tokens) {
        this.syntax = syntax;
        this.significant = tokens.stream().filter(Token::significant).toList();
    }

    /** The statements without their semicolons. Those that hold only blanks and comments are left out. */
    static List<List<Token>> split(final Syntax syntax, final String stage, final List<Token> tokens) {
        return new StatementSplitter(syntax, tokens).split(stage, tokens);
    }

    private List<List<Token>> split(final String stage, final List<Token> tokens) {
        final List<List<Token>> statements = new ArrayList<>();
        int start = 0;
        int index = 0;
        for (int position = 0; position < tokens.size(); position++) {
            if (tokens.get(position).significant() && endsStatement(index++)) {
                statements.add(tokens.subList(start, position));
                start = position + 1;
            }
        }
        if (!open.isEmpty()) {
            throw Failure.invalidTemplate(
                    "It is unclear where the " + open.getLast() + " block in stage " + Failure.excerpt(stage)
                            + " ends.",
                    "Close the block with \"; END\", and start each other statement with #stage('Name').");
        }
        statements.add(tokens.subList(start, tokens.size()));
        statements.removeIf(statement -> statement.stream().noneMatch(Token::significant));
        return statements;
    }

    private boolean endsStatement(final int index) {
        final String word = word(index);
        if (word.equals(";") && open.isEmpty() && parentheses <= 0) {
            first = index + 1;
            parentheses = 0;
            routine = false;
            return true;
        }
        if (word.equals("(") || word.equals(")")) {
            parentheses += word.equals("(") ? 1 : -1;
        } else if (!open.isEmpty()) {
            followBlock(index);
        } else if (opensBlock(index)) {
            open.push(word);
        } else {
            routine |= ROUTINES.contains(word);
        }
        return false;
    }

    private boolean opensBlock(final int index) {
        if (syntax.has(Feature.SCRIPT_BLOCKS)) {
            return (index == first || (routine && BEFORE_BODY.contains(word(index - 1))))
                    && (word(index).equals("DECLARE") || beginsBlock(index));
        }
        return syntax.has(Feature.ATOMIC_BLOCKS)
                && routine
                && word(index).equals("BEGIN")
                && word(index + 1).equals("ATOMIC");
    }

    private boolean beginsBlock(final int index) {
        return word(index).equals("BEGIN") && !AFTER_TRANSACTION_BEGIN.contains(word(index + 1));
    }

    private void followBlock(final int index) {
        final String word = word(index);
        final String previous = word(index - 1);
        if (previous.equals(".") || previous.equals(":")) {
            return;
        }
        if (beginsBlock(index) && BEFORE_STATEMENT.contains(previous)) {
            if (open.getFirst().equals("DECLARE")) {
                open.pop();
            }
            open.push(word);
        } else if (word.equals("CASE") && !previous.equals("END")) {
            open.push(word);
        } else if (word.equals("END")
                && !(previous.equals(";") && AFTER_CONTROL_END.contains(word(index + 1)))
                && (open.getFirst().equals("CASE") || BEFORE_BLOCK_END.contains(previous))) {
            open.pop();
        }
    }

    private String word(final int index) {
        return index < 0 || index >= significant.size()
                ? ""
                : significant.get(index).text().toUpperCase(Locale.ROOT);
    }
}
