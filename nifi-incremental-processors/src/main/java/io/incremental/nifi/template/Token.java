package io.incremental.nifi.template;

import io.incremental.nifi.sql.Syntax;
import java.util.Locale;
import java.util.stream.Stream;

/** A word, a placeholder, a run of blanks, one other character, or a whole quoted text or comment. */
record Token(SqlScanner.Region region, String text, boolean closed) {
    static Stream<Token> stream(final Syntax syntax, final String sql) {
        final Cursor cursor = new Cursor(new SqlScanner(syntax, sql), sql);
        return Stream.generate(cursor::next).takeWhile(token -> !token.text.isEmpty());
    }

    boolean significant() {
        return region == SqlScanner.Region.CODE ? !isBlank(text.charAt(0)) : !region.isComment();
    }

    boolean is(final String code) {
        return region == SqlScanner.Region.CODE && text.equalsIgnoreCase(code);
    }

    boolean isPlaceholder() {
        return text.charAt(0) == Markers.OPEN;
    }

    /** A word in upper case; empty for any other token. */
    String keyword() {
        return SqlScanner.startsWord(text.charAt(0)) ? text.toUpperCase(Locale.ROOT) : "";
    }

    private static boolean isBlank(final char character) {
        return Character.isWhitespace(character) || Character.isSpaceChar(character);
    }

    private static final class Cursor {
        private final SqlScanner scanner;
        private final String sql;
        private int position;

        Cursor(final SqlScanner scanner, final String sql) {
            this.scanner = scanner;
            this.sql = sql;
        }

        Token next() {
            final int start = position;
            if (start == sql.length()) {
                return new Token(SqlScanner.Region.CODE, "", true);
            }
            position = scanner.step(position);
            final SqlScanner.Region region = scanner.region();
            while (position < sql.length() && continues(region, sql.charAt(start))) {
                position = scanner.step(position);
            }
            final boolean closed =
                    scanner.region() == SqlScanner.Region.CODE || region == SqlScanner.Region.LINE_COMMENT;
            return new Token(region, sql.substring(start, position), closed);
        }

        private boolean continues(final SqlScanner.Region region, final char first) {
            if (region != SqlScanner.Region.CODE) {
                return scanner.region() == region;
            }
            final char next = sql.charAt(position);
            if (first == Markers.OPEN) {
                return sql.charAt(position - 1) != Markers.CLOSE && (next == Markers.CLOSE || Character.isDigit(next));
            }
            return SqlScanner.startsWord(first) ? SqlScanner.continuesWord(next) : isBlank(first) && isBlank(next);
        }
    }
}
