package io.incremental.nifi.template;

import io.incremental.nifi.dialect.Dialects;
import io.incremental.nifi.error.ErrorCode;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.sql.Syntax;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.velocity.Template;
import org.apache.velocity.exception.VelocityException;
import org.apache.velocity.runtime.parser.ParseException;

/** A user's replacements for built-in templates, from files at paths such as {@code snowflake/view/create.sql.vm}. */
public final class TemplateFolder {
    public static final TemplateFolder NONE = new TemplateFolder(Map.of());

    /** Users' files depend on these names and on their variables, which docs/sql-templates.md lists. */
    public static final List<String> REPLACEABLE =
            List.of("table/create", "table/create-like", "table/drop", "view/create", "view/drop", "dynamic/create");

    private static final long MAX_BYTES = 1024 * 1024;
    private static final int MAX_DEPTH = 4;
    private static final Pattern IGNORED = Pattern.compile("(?is)(.*/)?\\..*|.*(\\.md|\\.txt|~)");

    private final Map<String, Template> files;

    private TemplateFolder(final Map<String, Template> files) {
        this.files = files;
    }

    /** Fails on the first file that replaces nothing, or that Velocity cannot parse. */
    public static TemplateFolder read(final String typed) {
        final Map<String, Template> files = new HashMap<>();
        try {
            final Path folder = Path.of(typed.strip());
            if (!Files.isDirectory(folder)) {
                throw unreadable(typed, "it is not a folder");
            }
            try (Stream<Path> paths = Files.walk(folder, MAX_DEPTH, FileVisitOption.FOLLOW_LINKS)) {
                for (final Path file : (Iterable<Path>) paths.filter(Files::isRegularFile)::iterator) {
                    final String name = folder.relativize(file).toString().replace('\\', '/');
                    if (!IGNORED.matcher(name).matches()) {
                        requireReplaceable(name);
                        files.put(name, compile(name, text(file, name)));
                    }
                }
            }
        } catch (final IOException | UncheckedIOException | InvalidPathException e) {
            throw unreadable(typed, e.toString());
        }
        return new TemplateFolder(files);
    }

    /** The file in the warehouse's folder wins over the common one. */
    Optional<Template> find(final Syntax syntax, final String name) {
        return paths(syntax, name).map(files::get).filter(Objects::nonNull).findFirst();
    }

    static Failure failed(final String path, final Exception cause) {
        final String reason =
                String.valueOf(cause.getMessage()).lines().findFirst().orElse("");
        return new Failure(
                ErrorCode.INVALID_TEMPLATE,
                "The file %s in Template Folder failed: %s.".formatted(path, reason),
                "Check its syntax, and use only the variables that the manual lists under Replacing built-in SQL.",
                cause);
    }

    private static void requireReplaceable(final String path) {
        for (final Syntax syntax : Dialects.syntaxes()) {
            for (final String name : REPLACEABLE) {
                if (paths(syntax, name).anyMatch(path::equals)
                        && Templates.builtIn(syntax, name).isPresent()) {
                    return;
                }
            }
        }
        final List<String> folders =
                Dialects.syntaxes().stream().map(Syntax::folder).toList();
        throw Failure.invalidSetting(
                "The file %s is not a template that can be replaced.".formatted(Failure.excerpt(path)),
                ("Remove it, or give it a path such as snowflake/view/create.sql.vm. The first part is common or"
                                + " one of %s. The rest is one of these templates that the warehouse uses: %s.")
                        .formatted(String.join(", ", folders), String.join(", ", REPLACEABLE)));
    }

    private static Stream<String> paths(final Syntax syntax, final String name) {
        return Stream.of(syntax.folder(), "common").map(folder -> folder + "/" + name + ".sql.vm");
    }

    private static Template compile(final String path, final String text) {
        try {
            return Engine.TRUSTED.compile(path, text);
        } catch (final ParseException | VelocityException exception) {
            throw failed(path, exception);
        }
    }

    private static String text(final Path file, final String name) throws IOException {
        if (Files.size(file) > MAX_BYTES) {
            throw Failure.limitExceeded("The file %s is larger than 1 MB.".formatted(name), "Shorten it.");
        }
        // Windows editors put a byte order mark first, and people end a statement with a semicolon.
        final String text =
                Files.readString(file).replaceFirst("^\\uFEFF", "").strip().replaceFirst(";\\z", "");
        if (text.isBlank()) {
            throw Failure.invalidTemplate(
                    "The file %s is empty.".formatted(name), "Remove it, or write one statement in it.");
        }
        return text + "\n";
    }

    private static Failure unreadable(final String typed, final String reason) {
        return Failure.invalidSetting(
                "%s cannot be read: %s.".formatted(Failure.excerpt(typed), reason),
                "Name a folder of UTF-8 files that NiFi can read, on every node.");
    }
}
