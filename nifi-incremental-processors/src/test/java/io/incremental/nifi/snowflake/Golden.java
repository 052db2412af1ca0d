package io.incremental.nifi.snowflake;

import static org.assertj.core.api.Assertions.assertThat;

import io.incremental.nifi.contract.Contract;
import io.incremental.nifi.contract.Passage;
import io.incremental.nifi.contract.Step;
import io.incremental.nifi.contract.TestWarehouse;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.regex.Pattern;

/**
 * Compares the statements that processors send to the stand-in with {@link GoldenFiles}. A feature's subclass is named
 * {@code *GoldenTest}, so that scripts/update-golden finds it.
 */
public abstract class Golden extends Contract {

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
        // A chained view's digest covers how far upstream has been followed, which differs in each run.
        List<String> sent = repeatable(statements).stream()
                .map(sql -> name.startsWith("chain/") ? sql.replaceAll("(?<=\"digest\":\")\\w+", "0") : sql)
                .toList();
        try {
            if (Boolean.getBoolean("golden.update")) {
                GoldenFiles.write(name, sent);
            }
            // A stream's content is compared line by line, so a failure shows only the lines that differ.
            assertThat(new ByteArrayInputStream(script(sent).getBytes(StandardCharsets.UTF_8)))
                    .as("The case %s. If the change is meant, run scripts/update-golden", name)
                    .hasSameContentAs(new ByteArrayInputStream(
                            script(GoldenFiles.read(name)).getBytes(StandardCharsets.UTF_8)));
        } catch (IOException e) {
            throw new UncheckedIOException("If the case " + name + " is new, run scripts/update-golden", e);
        }
    }

    private static String script(List<String> statements) {
        return String.join(";\n\n", statements);
    }

    /** Replaces what differs from run to run. */
    private static List<String> repeatable(List<String> statements) {
        RunIds ids = new RunIds();
        // A source's address and its tables' ids vary, and an extract's load key and feed are digests of it.
        boolean extract = statements.stream().anyMatch(sql -> sql.contains("jdbc:"));
        return statements.stream()
                .map(sql -> withFixedPresent(ids.replace(sql))
                        .replaceFirst("file://.*/incremental-rows-\\d+/", "file:///tmp/")
                        .replaceAll("(?<=At\":)\\d{10}", "1893456000")
                        .replaceAll("'H4sI[^']*'", "'packed report'")
                        .replaceAll("'\\{\"runId\"[^']*'", "'summary'")
                        .replaceAll("(?<='2030-01-01)T[\\d:.]+Z", "T00:00:00Z")
                        .replaceAll("jdbc:(postgresql|duckdb):[^']*", "jdbc:$1://source/db")
                        .replaceAll("\"\\d+/(\\d+)\"", "\"1/$1\""))
                .map(sql -> extract ? sql.replaceAll("\\b[0-9a-f]{32}\\b", "0".repeat(32)) : sql)
                .toList();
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
