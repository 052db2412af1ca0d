package io.incremental.nifi.template;

import io.incremental.nifi.error.Failure;
import io.incremental.nifi.sql.Syntax;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Decides which of a template's dollar and hash signs are Velocity's, checks those, and hides the rest, so that SQL
 * survives as people type it. Lines keep their numbers.
 */
final class SourceEscaper {
    private static final Pattern REFERENCE = Pattern.compile("\\$!?(\\{)?(" + Declarations.NAME + ")");
    private static final Pattern MEMBER = Pattern.compile("\\." + Declarations.NAME);
    private static final Pattern DIRECTIVE =
            Pattern.compile("#(?:\\{(" + Declarations.NAME + ")}|(" + Declarations.NAME + "))([ \\t]*+\\()?");
    private static final Pattern LINE_START = Pattern.compile("(?<=\\n[ \\t]{0,200})");
    private static final Pattern SYSTEM_PREFIX = Pattern.compile("(?i)(?<=\\b(?:METADATA|SYSTEM))\\$(?!\\{)");
    private static final Set<String> BLOCKS = Set.of("if", "foreach", "macro");
    private static final Set<String> WITH_ARGUMENTS = Set.of("if", "elseif", "foreach", "macro", "set", "stage");
    private static final Set<String> WITHOUT_ARGUMENTS = Set.of("else", "end", "break", "stop");

    private final String text;
    private final Declarations declarations;
    private final SqlScanner scanner;
    private final StringBuilder escaped = new StringBuilder();
    private final Deque<Integer> openBlocks = new ArrayDeque<>();
    private int position;
    private int quoteStart;
    private int constructEnd = -1;

    SourceEscaper(final Syntax syntax, final String text, final Declarations declarations) {
        this.text = text;
        this.declarations = declarations;
        this.scanner = new SqlScanner(syntax, text);
    }

    String escape() {
        final Matcher reserved = Markers.RESERVED.matcher(text);
        if (reserved.find()) {
            position = reserved.start();
            throw Failure.invalidTemplate(
                    "The SQL holds the character U+%04X.".formatted((int) text.charAt(position)), "Remove it.");
        }
        while (position < text.length()) {
            final char character = text.charAt(position);
            if ((character == '$' && reference()) || (character == '#' && (verbatim() || comment() || directive()))) {
                scanner.endWord();
                constructEnd = position;
            } else {
                sql();
            }
        }
        if (!openBlocks.isEmpty()) {
            position = openBlocks.getFirst();
            throw Failure.invalidTemplate("This block has no #end.", "Add #end, outside any quotes and comments.");
        }
        // In a directive's double quotes, Velocity would take a backslash for an escape of the variable after it.
        return escaped.toString().replace("\\$", Markers.hide('\\') + "$");
    }

    /** The line that {@link #escape} has reached. */
    int line() {
        return 1
                + (int) text.chars()
                        .limit(position)
                        .filter(character -> character == '\n')
                        .count();
    }

    private void sql() {
        if (inCode()) {
            quoteStart = position;
        }
        for (final int end = scanner.step(position); position < end; position++) {
            escaped.append(Markers.hide(text.charAt(position)));
        }
    }

    private boolean reference() {
        final Matcher reference = at(REFERENCE, position);
        if (!reference.lookingAt() || isSql(reference)) {
            return false;
        }
        declarations.checkReference(text, position);
        if (reference.group(1) != null) {
            final int end = afterBrackets(reference.start(1));
            escaped.append(text, position, end);
            position = end;
            return true;
        }
        // In braces, Velocity reads nothing of the SQL that follows as a part of the reference.
        final int end = afterMembers(reference.end());
        escaped.append("${").append(text, reference.start(2), end).append('}');
        position = end;
        return true;
    }

    private boolean isSql(final Matcher reference) {
        final String name = reference.group(2);
        final boolean known = declarations.isVariable(name);
        if (!known && scanner.region().isComment()) {
            return true;
        }
        if (reference.group(1) != null) {
            return false;
        }
        if (text.startsWith("$", reference.end()) && !(known && variableAt(reference.end()))) {
            return !known || text.indexOf(reference.group() + "$") != text.lastIndexOf(reference.group() + "$");
        }
        final boolean inWord =
                position > 0 && position != constructEnd && SqlScanner.continuesWord(text.charAt(position - 1));
        return inWord
                && !Declarations.resemblesBuiltIn(name)
                && (!known
                        || at(SYSTEM_PREFIX, position)
                                .useTransparentBounds(true)
                                .lookingAt());
    }

    private boolean variableAt(final int start) {
        final Matcher reference = at(REFERENCE, start);
        return reference.lookingAt() && declarations.isVariable(reference.group(2));
    }

    private int afterMembers(final int start) {
        int end = start;
        while (true) {
            final Matcher member = at(MEMBER, end);
            if (member.lookingAt()) {
                end = text.startsWith("(", member.end()) ? afterBrackets(member.end()) : member.end();
            } else if (text.startsWith("[", end)) {
                end = afterBrackets(end);
            } else {
                return end;
            }
        }
    }

    private boolean verbatim() {
        if (!text.startsWith("#[[", position) || (!inCode() && text.indexOf("]]#", position) < 0)) {
            return false;
        }
        final int end = after("]]#", position + 3);
        for (position += 3; position < end - 3; ) {
            sql();
        }
        position = end;
        return true;
    }

    /** A comment leaves its line breaks behind, so that it joins no two words. */
    private boolean comment() {
        if (inCode() && text.startsWith("##", position)) {
            final int lineEnd = text.indexOf('\n', position);
            position = lineEnd < 0 ? text.length() : lineEnd;
            return true;
        }
        if (inCode() && text.startsWith("#*", position)) {
            final int end = after("*#", position + 2);
            escaped.append(' ').append(text.substring(position, end).replaceAll("[^\n]", ""));
            position = end;
            return true;
        }
        return false;
    }

    private boolean directive() {
        final Matcher directive = at(DIRECTIVE, position);
        if (scanner.region().isComment() || !directive.lookingAt()) {
            return false;
        }
        final String name = Objects.requireNonNullElse(directive.group(1), directive.group(2));
        final boolean arguments = directive.group(3) != null;
        final boolean continuesBlock = name.equals("else") || name.equals("elseif") || name.equals("end");
        final boolean blockInQuotes = !openBlocks.isEmpty() && openBlocks.getFirst() > quoteStart;
        if (!inCode() && (name.equals("stage") || (!blockInQuotes && (continuesBlock || !arguments)))) {
            return false;
        }
        if (continuesBlock && openBlocks.isEmpty()) {
            throw Failure.invalidTemplate(
                    "#" + name + " belongs to no #if or #foreach.", "Remove it, or open the block.");
        }
        if (WITHOUT_ARGUMENTS.contains(name)) {
            if (name.equals("end")) {
                openBlocks.pop();
            }
            position = arguments ? directive.start(3) : directive.end();
            // Velocity would take a parenthesis after #break or #stop for its arguments.
            escaped.append("#{").append(name).append(continuesBlock ? "}" : "}()");
            return keepLineBreak(directive.start(), name);
        }
        final boolean known = WITH_ARGUMENTS.contains(name) || declarations.isMacro(name);
        if (known && arguments) {
            withArguments(name, directive.end());
            return keepLineBreak(directive.start(), name);
        }
        if (inCode() && (known || arguments)) {
            throw known
                    ? Failure.invalidTemplate("#" + name + " has no parentheses.", "Write #" + name + "(...).")
                    : Failure.invalidTemplate(
                            Failure.excerpt("#" + name) + " is not a directive that a template can use.",
                            "Use #stage, #if, #foreach, #set or #macro, in lower case. For SQL's # operator, put a"
                                    + " space after it.");
        }
        return false;
    }

    private void withArguments(final String name, final int arguments) {
        final int end = afterBrackets(arguments - 1);
        if (BLOCKS.contains(name)) {
            openBlocks.push(position);
        }
        if (name.equals("stage")) {
            StageHeading.check(text.substring(arguments, end));
            escaped.append("${" + Rendering.VARIABLE + ".stage(")
                    .append(text, arguments, end)
                    .append('}');
        } else {
            escaped.append(text, position, end);
        }
        position = end;
    }

    /** Velocity drops a line break after a directive even when SQL precedes it, which would join two words. */
    private boolean keepLineBreak(final int start, final String name) {
        if (declarations.isMacro(name)
                || !at(LINE_START, start).useTransparentBounds(true).lookingAt()) {
            escaped.append(Markers.NOTHING);
        }
        return true;
    }

    /** Finds the end of Velocity's brackets, and checks the references in them. */
    private int afterBrackets(final int start) {
        int depth = 0;
        char quote = 0;
        for (int index = start; index < text.length(); index++) {
            final char character = text.charAt(index);
            if (character == '$' && quote != '\'') {
                declarations.checkReference(text, index);
            } else if (quote == '"' && (text.startsWith("##", index) || text.startsWith("#*", index))) {
                throw Failure.invalidTemplate(
                        "A comment starts inside a directive's double quotes.", "Use single quotes.");
            } else if (quote != 0) {
                quote = character == quote ? 0 : quote;
            } else if (character == '\'' || character == '"') {
                quote = character;
            } else if ("([{".indexOf(character) >= 0) {
                depth++;
            } else if (")]}".indexOf(character) >= 0 && --depth == 0) {
                return index + 1;
            }
        }
        throw Failure.invalidTemplate(
                "A " + text.charAt(start) + " is never closed.", "Check the brackets and quotes.");
    }

    private int after(final String closer, final int start) {
        final int found = text.indexOf(closer, start);
        if (found < 0) {
            throw Failure.invalidTemplate(text.substring(position, start) + " is never closed.", "Add " + closer + ".");
        }
        return found + closer.length();
    }

    private boolean inCode() {
        return scanner.region() == SqlScanner.Region.CODE;
    }

    private Matcher at(final Pattern pattern, final int start) {
        return pattern.matcher(text).region(start, text.length());
    }
}
