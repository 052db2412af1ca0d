package io.incremental.nifi.query;

import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import net.sf.jsqlparser.JSQLParserException;
import net.sf.jsqlparser.parser.CCJSqlParserUtil;
import net.sf.jsqlparser.statement.create.view.CreateView;
import net.sf.jsqlparser.statement.select.Select;

/** Hands SQL to JSqlParser, but not where that would split it into other words than the warehouse does. */
final class Parsing {
    private static final String QUOTED = "'[^']*+'|\"[^\"]*+\"";
    private static final Pattern PIECE =
            Pattern.compile("(?<quoted>" + QUOTED + ")|(?:\\s|--[^\\n\\r]*+|/\\*(?:(?!/\\*|\\*/)(?s:.))*+\\*/)++");

    /** Dollar quotes, nested comments, escape strings, a string in two parts, and //, which is no comment. */
    private static final Pattern READ_DIFFERENTLY = Pattern.compile("(?<!\\w)\\$|/\\*|//|`|(?i)\\b(?:E|U&)['\"]|'' ''");

    /** In a PostgreSQL view's text these follow a literal that says the same. JSqlParser does not read them. */
    private static final String INTERVAL_FIELDS = "'::interval (?:year|month|day|hour|minute|second)\\b(?: to \\w+)?";

    private static final long TIMEOUT_MILLIS = 10_000;

    private Parsing() {}

    /** Takes a SELECT, or the CREATE VIEW statement of one. */
    static Select select(final String sql) {
        final String plain = PIECE.matcher(sql)
                .replaceAll(piece -> piece.group(1) == null ? " " : Matcher.quoteReplacement(piece.group()))
                .replaceAll(INTERVAL_FIELDS, "'::interval")
                .replaceFirst("[; ]+$", "");
        final Matcher doubtful = READ_DIFFERENTLY.matcher(withoutQuoted(plain));
        if (doubtful.find()) {
            throw NotIncremental.uses(doubtful.group());
        }
        try (ExecutorService thread = Executors.newSingleThreadExecutor()) {
            final Object parsed = CCJSqlParserUtil.parse(plain, thread, parser -> parser.withTimeOut(TIMEOUT_MILLIS));
            if (parsed instanceof CreateView view) {
                return view.getSelect();
            }
            if (parsed instanceof Select select) {
                return select;
            }
            throw NotIncremental.uses(plain);
        } catch (final JSQLParserException e) {
            final Matcher word = Pattern.compile("token: (\"[^\"]*\")").matcher(String.valueOf(e.getMessage()));
            throw new NotIncremental("its query has syntax that the parser does not know"
                    + (word.find() ? ", at " + word.group(1) : ""));
        }
    }

    /** The text with its strings and quoted names emptied. */
    static String withoutQuoted(final String sql) {
        return Pattern.compile(QUOTED)
                .matcher(sql)
                .replaceAll(found -> found.group().substring(0, 1).repeat(2));
    }
}
