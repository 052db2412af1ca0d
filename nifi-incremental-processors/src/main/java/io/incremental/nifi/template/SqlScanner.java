package io.incremental.nifi.template;

import io.incremental.nifi.sql.Syntax;
import io.incremental.nifi.sql.Syntax.Feature;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Steps through SQL and knows whether it stands in code, in quotes or in a comment. */
final class SqlScanner {
    private static final Pattern DOLLAR_TAG = Pattern.compile("\\$(?:[\\p{L}_][\\p{L}\\p{N}_]*+)?\\$");
    /** Snowflake's PUT and GET take an unquoted URL, whose slashes start no comment. */
    private static final Pattern FILE_URL = Pattern.compile("(?i)(?<=\\bfile)://[\\w/.*?:~-]*+");

    enum Region {
        CODE,
        STRING,
        /** A string in which a backslash escapes the next character. */
        ESCAPE_STRING,
        QUOTED_NAME,
        DOLLAR_QUOTE,
        LINE_COMMENT,
        BLOCK_COMMENT;

        boolean isComment() {
            return this == LINE_COMMENT || this == BLOCK_COMMENT;
        }

        boolean isString() {
            return this == STRING || this == ESCAPE_STRING;
        }
    }

    private final Syntax syntax;
    private final String text;
    private final Matcher dollarTag;
    private Region region = Region.CODE;
    private String closingTag = "";
    private int commentDepth;
    private int wordLength;

    SqlScanner(final Syntax syntax, final String text) {
        this.syntax = syntax;
        this.text = text;
        this.dollarTag = DOLLAR_TAG.matcher(text);
    }

    static boolean startsWord(final char character) {
        return character < 128
                ? character == '_' || Character.isLetter(character)
                : !Character.isSpaceChar(character) && character != Markers.OPEN && character != Markers.CLOSE;
    }

    static boolean continuesWord(final char character) {
        return startsWord(character) || character == '$' || Character.isDigit(character);
    }

    Region region() {
        return region;
    }

    /** Tells the scanner that the caller skipped something that is not SQL. */
    void endWord() {
        wordLength = 0;
    }

    /** Reads the character or delimiter at a position, and returns the position after it. */
    int step(final int position) {
        return position
                + switch (region) {
                    case CODE -> code(position);
                    case STRING -> quoted(position, '\'');
                    case ESCAPE_STRING ->
                        text.startsWith("\\\\", position) || text.startsWith("\\'", position)
                                ? 2
                                : quoted(position, '\'');
                    case QUOTED_NAME -> quoted(position, '"');
                    case DOLLAR_QUOTE -> dollarQuoted(position);
                    case LINE_COMMENT -> "\r\n".indexOf(text.charAt(position)) < 0 ? 1 : enter(Region.CODE, 1);
                    case BLOCK_COMMENT -> blockComment(position);
                };
    }

    private int code(final int position) {
        final char character = text.charAt(position);
        if (wordLength > 0 ? continuesWord(character) : startsWord(character)) {
            wordLength++;
            return 1;
        }
        final boolean afterE = wordLength == 1 && Character.toUpperCase(text.charAt(position - 1)) == 'E';
        wordLength = 0;
        if (character == '\'') {
            return enter(afterE || syntax.backslashEscapes() ? Region.ESCAPE_STRING : Region.STRING, 1);
        }
        if (character == '"') {
            return enter(Region.QUOTED_NAME, 1);
        }
        if (text.startsWith("--", position)
                || (syntax.has(Feature.SLASH_COMMENTS) && text.startsWith("//", position))) {
            return enter(Region.LINE_COMMENT, 2);
        }
        if (text.startsWith("/*", position)) {
            commentDepth = 1;
            return enter(Region.BLOCK_COMMENT, 2);
        }
        if (character == ':' && syntax.has(Feature.FILE_URLS)) {
            final Matcher url =
                    FILE_URL.matcher(text).region(position, text.length()).useTransparentBounds(true);
            return url.lookingAt() ? url.end() - position : 1;
        }
        if (character == '$'
                && dollarTag.region(position, text.length()).lookingAt()
                && (syntax.has(Feature.TAGGED_DOLLAR_QUOTES)
                        || dollarTag.group().equals("$$"))) {
            closingTag = dollarTag.group();
            return enter(Region.DOLLAR_QUOTE, closingTag.length());
        }
        return 1;
    }

    private int quoted(final int position, final char quote) {
        if (text.charAt(position) != quote) {
            return 1;
        }
        return position + 1 < text.length() && text.charAt(position + 1) == quote ? 2 : enter(Region.CODE, 1);
    }

    private int dollarQuoted(final int position) {
        if (text.startsWith(closingTag, position)) {
            return enter(Region.CODE, closingTag.length());
        }
        return text.startsWith("$$", position) && !text.startsWith(closingTag, position + 1) ? 2 : 1;
    }

    private int blockComment(final int position) {
        if (text.startsWith("*/", position)) {
            return --commentDepth == 0 ? enter(Region.CODE, 2) : 2;
        }
        if (syntax.has(Feature.NESTED_COMMENTS) && text.startsWith("/*", position)) {
            commentDepth++;
            return 2;
        }
        return 1;
    }

    private int enter(final Region next, final int length) {
        region = next;
        return length;
    }
}
