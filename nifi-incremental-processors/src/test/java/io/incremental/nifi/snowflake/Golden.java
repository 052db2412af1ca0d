package io.incremental.nifi.snowflake;

import static org.assertj.core.api.Assertions.assertThat;

import io.incremental.nifi.contract.Contract;
import io.incremental.nifi.contract.Passage;
import io.incremental.nifi.contract.Step;
import io.incremental.nifi.contract.TestWarehouse;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Compares the statements that processors send to the stand-in with files. A feature's subclass is named
 * {@code *GoldenTest}, so that scripts/update-golden finds it.
 */
public abstract class Golden extends Contract {
    static final Path FOLDER = Path.of("src/test/resources/golden/snowflake");

    private static final Pattern DATE = Pattern.compile("(\\d{4}-\\d\\d-\\d\\d)( \\d\\d:\\d\\d:\\d\\d(?:\\.\\d+)?)?");

    protected TranslatedSnowflake snowflake;

    @Override
    protected TestWarehouse open() {
        snowflake = new TranslatedSnowflake();
        return snowflake;
    }

    /** What the steps send for the flow file, which must succeed. The name is like {@code run-view/union}. */
    protected Passage golden(String name, Passage start, Step... steps) {
        db.takeSent();
        Passage end = start.through(steps).succeeded();
        compare(name, db.takeSent());
        return end;
    }

    /** For a part of what was sent, or for a run that fails: see {@code db.takeSent()}. */
    protected static void compare(String name, List<String> statements) {
        assertThat(statements).isNotEmpty();
        String text = withFixedPresent(new RunIds()
                .replace(statements.stream()
                        .map(sql -> sql.replaceFirst("file://.*/incremental-rows-\\d+/", "file:///tmp/") + ";\n")
                        .collect(Collectors.joining("\n"))));
        text = text.replaceAll("(?<=At\":)\\d{10}", "1893456000");
        // A source's address has a port that varies, and an extract's load key is a digest of it.
        if (text.contains("jdbc:postgresql:")) {
            text = text.replaceAll("jdbc:postgresql:[^']*", "jdbc:postgresql://source/db")
                    .replaceAll("'[0-9a-f]{32}'", "'" + "0".repeat(32) + "'");
        }
        Path file = FOLDER.resolve(name + ".sql");
        try {
            if (Boolean.getBoolean("golden.update")) {
                Files.createDirectories(file.getParent());
                Files.writeString(file, text);
            }
            assertThat(file)
                    .as("If the change is meant, run scripts/update-golden")
                    .usingCharset("UTF-8")
                    .hasContent(text);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** A time that was read from the clock becomes the start of 2030. */
    private static String withFixedPresent(String text) {
        LocalDate today = LocalDate.now(ZoneOffset.UTC);
        List<String> near = today.minusDays(1)
                .datesUntil(today.plusDays(2))
                .map(LocalDate::toString)
                .toList();
        return DATE.matcher(text)
                .replaceAll(time -> !near.contains(time.group(1))
                        ? "$0"
                        : "2030-01-01"
                                + (time.group(2) == null ? "" : time.group(2).replaceAll("\\d", "0")));
    }
}
