package io.incremental.nifi.snowflake;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * The golden files. Each distinct statement is one file in {@code statements}, named after its first words and a digest
 * of its text. A file in {@code cases} has a line for each statement sent: that file's name, then the comment with the
 * job, run and stage that ended the statement.
 */
final class GoldenFiles {
    static final Path STATEMENTS = Path.of("src/test/resources/golden/snowflake/statements");
    static final Path CASES = STATEMENTS.resolveSibling("cases");

    private static final Pattern TAGGED = Pattern.compile("(?s)(.*)\n/\\* ([^\n]*) \\*/;?");
    private static final Pattern KEYWORD = Pattern.compile("\\b[A-Z]+\\b");
    private static final String END = ";\n";

    private GoldenFiles() {}

    static void write(String name, List<String> sent) throws IOException {
        Files.createDirectories(STATEMENTS);
        List<String> lines = new ArrayList<>();
        for (String statement : sent) {
            Matcher parts = TAGGED.matcher(statement);
            assertThat(parts.matches())
                    .as("%s ends in a comment that names its stage", statement)
                    .isTrue();
            String file = fileName(parts.group(1));
            // Another test JVM may be reading this statement, so the file must never be half written.
            Path draft = Files.writeString(STATEMENTS.resolve(UUID.randomUUID() + ".tmp"), parts.group(1) + END);
            Files.move(draft, STATEMENTS.resolve(file), StandardCopyOption.ATOMIC_MOVE);
            lines.add("%-40s %s\n".formatted(file, parts.group(2)));
        }
        Path file = CASES.resolve(name + ".txt");
        Files.createDirectories(file.getParent());
        Files.writeString(file, String.join("", lines));
    }

    /** The statements of a case, as they were sent. */
    static List<String> read(String name) throws IOException {
        List<String> sent = new ArrayList<>();
        for (String line : Files.readAllLines(CASES.resolve(name + ".txt"))) {
            String[] parts = line.split(" +", 2);
            String text = Files.readString(STATEMENTS.resolve(parts[0]));
            String statement = text.substring(0, text.length() - END.length());
            sent.add(statement + "\n/* " + parts[1] + " */" + (statement.endsWith("\nEND") ? ";" : ""));
        }
        return sent;
    }

    private static String fileName(String sql) {
        String words = KEYWORD.matcher(sql.replace("OR REPLACE", "")
                        .lines()
                        .findFirst()
                        .orElse("")
                        .replaceFirst("[\"'(].*", ""))
                .results()
                .limit(3)
                .map(word -> word.group().toLowerCase(Locale.ROOT) + "-")
                .collect(Collectors.joining());
        return words
                + UUID.nameUUIDFromBytes(sql.getBytes(StandardCharsets.UTF_8))
                        .toString()
                        .substring(0, 8) + ".sql";
    }
}
