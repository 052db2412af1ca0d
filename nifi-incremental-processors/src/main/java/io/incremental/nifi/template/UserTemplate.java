package io.incremental.nifi.template;

import io.incremental.nifi.dialect.Dialects;
import io.incremental.nifi.error.ErrorCode;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.sql.Digest;
import io.incremental.nifi.sql.Syntax;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.velocity.Template;
import org.apache.velocity.exception.MacroOverflowException;
import org.apache.velocity.exception.VelocityException;
import org.apache.velocity.runtime.parser.ParseException;

/** SQL that a user typed in a property. Parse it once, and render it from any thread. */
public final class UserTemplate {
    private static final int MAX_BYTES = 1024 * 1024;
    private static final Pattern LINE = Pattern.compile("line (\\d+), column");
    private static final Set<String> QUERY_KEYWORDS =
            Set.of("SELECT", "WITH", "VALUES", "FROM", "TABLE", "PIVOT", "UNPIVOT");
    private static final String CHECK_SYNTAX =
            "Check the directives and variables there. To keep text as SQL, put it between #[[ and ]]#.";

    private static final Pattern WORD = Pattern.compile("(?s)(--[^\\n]*+|##[^\\n]*+|/\\*.*?\\*/|#\\*.*?\\*#)"
            + "|('[^']*+'|\"[^\"]*+\"|\\$\\$.*?\\$\\$)|(?U:\\w++|\\S)");

    private final String property;
    private final String text;
    private final String definition;
    /** Warehouses disagree on where strings and comments end, so each compiles the text in its own way. */
    private final Map<Syntax, Template> templates = new ConcurrentHashMap<>();

    private UserTemplate(final String property, final String text, final String definition) {
        this.definition = definition;
        this.property = property;
        this.text = text;
    }

    /** Fails, naming the property and the line, on every mistake that shows without running the template. */
    public static UserTemplate parse(final String property, final String text) {
        return parse(property, text, text);
    }

    /** The same for text that has values filled in. The definition is the text without them, for the digest. */
    public static UserTemplate parse(final String property, final String text, final String definition) {
        if (text.length() > MAX_BYTES || text.getBytes(StandardCharsets.UTF_8).length > MAX_BYTES) {
            throw Failure.located(
                    property,
                    0,
                    Failure.limitExceeded("The text is larger than 1 MB.", "Split it over several processors."));
        }
        final UserTemplate template = new UserTemplate(property, text, definition);
        final List<Failure> failures = new ArrayList<>();
        for (final Syntax syntax : Dialects.syntaxes()) {
            try {
                template.templates.put(syntax, template.compile(syntax));
                return template;
            } catch (final Failure failure) {
                failures.add(failure);
            }
        }
        throw failures.getFirst();
    }

    /** The same for two templates that differ only in layout, comments, or the case of words outside quotes. */
    public String digest() {
        final String words = WORD.matcher(definition)
                .results()
                .filter(word -> word.group(1) == null)
                .map(word -> word.group(2) == null ? word.group().toLowerCase(Locale.ROOT) : word.group())
                .collect(Collectors.joining(" "));
        return Digest.of(words.replaceFirst(" ;\\z", ""));
    }

    /** The statements of every phase, in order, with distinct names. */
    public List<UserStage> render(final Syntax syntax, final Variables variables) {
        return render(syntax, variables, Stages::all);
    }

    /** The template's one query, without a semicolon. It may end in a line comment. */
    public String renderQuery(final Syntax syntax, final Variables variables) {
        final List<UserStage> stages = render(syntax, variables, Stages::unnamed);
        if (stages.size() != 1) {
            throw notOneQuery("There are " + stages.size() + " statements.");
        }
        final UserStage query = stages.getFirst();
        if (!QUERY_KEYWORDS.contains(query.firstKeyword())) {
            throw notOneQuery(Failure.excerpt(query.sql()) + " is not a query.");
        }
        return query.sql();
    }

    /** The template's queries, of which there is at least one. Each has the name of its stage, or of the property. */
    public List<UserStage> renderQueries(final Syntax syntax, final Variables variables) {
        final List<UserStage> queries = render(syntax, variables);
        if (queries.isEmpty()) {
            throw notQueries("There is no query.");
        }
        for (final UserStage query : queries) {
            if (!QUERY_KEYWORDS.contains(query.firstKeyword())) {
                throw notQueries(Failure.excerpt(query.sql()) + " is not a query.");
            }
            if (!query.runsIn("Run")) {
                throw notQueries("The stage %s leaves out the Run phase.".formatted(Failure.excerpt(query.name())));
            }
        }
        return queries;
    }

    public String property() {
        return property;
    }

    private List<UserStage> render(
            final Syntax syntax, final Variables variables, final Function<Stages, List<UserStage>> reader) {
        final Template template = templates.computeIfAbsent(syntax, this::compile);
        final Rendering rendering = new Rendering(syntax, variables);
        try {
            return reader.apply(new Stages(property, rendering, Sandbox.render(template, rendering)));
        } catch (final Failure
                | VelocityException
                | ArithmeticException
                | NumberFormatException
                | StackOverflowError thrown) {
            throw Failure.located(property, rendering.line(), explain(thrown));
        }
    }

    private Template compile(final Syntax syntax) {
        final SourceEscaper escaper = new SourceEscaper(syntax, text, new Declarations(text));
        try {
            return Sandbox.INSTANCE.compile("template", escaper.escape());
        } catch (final Failure failure) {
            throw Failure.located(property, escaper.line(), failure);
        } catch (final ParseException | RuntimeException | StackOverflowError thrown) {
            final Matcher line = LINE.matcher(String.valueOf(thrown.getMessage()));
            throw Failure.located(property, line.find() ? Integer.parseInt(line.group(1)) : 0, explain(thrown));
        }
    }

    private static Failure explain(final Throwable thrown) {
        if (thrown instanceof StackOverflowError || thrown instanceof MacroOverflowException) {
            return Failure.limitExceeded(
                    "Blocks, brackets or macro calls are nested too deeply.",
                    "Flatten them; macros may call each other 20 deep.");
        }
        return Engine.failureIn(thrown).orElseGet(() -> {
            final String reason = String.valueOf(thrown.getMessage()).split("\\R|( at| in)? template\\[", 2)[0];
            return new Failure(
                    ErrorCode.INVALID_TEMPLATE,
                    "Velocity stopped with " + Failure.excerpt(Markers.restore(reason)) + ".",
                    CHECK_SYNTAX,
                    thrown);
        });
    }

    private Failure notOneQuery(final String problem) {
        return Failure.located(property, 0, Failure.invalidTemplate(problem, Stages.ONE_QUERY));
    }

    private Failure notQueries(final String problem) {
        return Failure.located(
                property,
                0,
                Failure.invalidTemplate(
                        problem,
                        "Write a SELECT after each #stage('Name'), and move other statements to a RunSql processor."));
    }

    /** Whether the text has, outside its comments, a word that matches the pattern in lower case, quoted or not. */
    public boolean mentions(final String words) {
        final Pattern pattern = Pattern.compile("'?(?:" + words + ")'?");
        return WORD.matcher(text)
                .results()
                .anyMatch(found -> found.group(1) == null
                        && pattern.matcher(found.group().toLowerCase(Locale.ROOT))
                                .matches());
    }
}
