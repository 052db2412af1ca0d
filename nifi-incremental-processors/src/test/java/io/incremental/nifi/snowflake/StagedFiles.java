package io.incremental.nifi.snowflake;

import io.incremental.nifi.testing.Syntaxes;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.zip.GZIPInputStream;

/** Gives the stand-in a file stage: PUT keeps a file's rows, and COPY INTO inserts them through its own select list. */
final class StagedFiles {
    private static final Pattern PUT = Pattern.compile("PUT 'file://([^']+)' '@([^']+)'");
    private static final Pattern COPY = Pattern.compile("(?s)COPY INTO (.*?)\nFROM \\(\n(.*)FROM '@([^']+)'");
    private static final Pattern FIELD = Pattern.compile("\\G(?:\"((?:[^\"]++|\"\")*+)\"|([^,\n]*))([,\n])");

    /** A temporary stage belongs to its session. Here the processor's thread stands for that. */
    private final Map<String, List<String>> rows = new ConcurrentHashMap<>();

    private StagedFiles() {}

    static void addTo(TranslatedSnowflake snowflake) {
        StagedFiles files = new StagedFiles();
        snowflake
                .instead("CREATE OR REPLACE TEMPORARY STAGE|DROP STAGE", sql -> {
                    files.rows.remove(session());
                    return List.of();
                })
                .instead("PUT ", files::put)
                .instead("COPY INTO", files::copy);
    }

    private static String session() {
        return Thread.currentThread().getName().replace(" bulk writer", "");
    }

    private List<String> put(String sql) throws SQLException {
        Matcher put = PUT.matcher(sql);
        if (!put.lookingAt()) {
            throw new SQLException("Not a PUT of one file: " + sql);
        }
        try (InputStream in = new GZIPInputStream(Files.newInputStream(Path.of(put.group(1))))) {
            List<String> values = new ArrayList<>();
            Matcher field = FIELD.matcher(new String(in.readAllBytes(), StandardCharsets.UTF_8));
            while (field.find()) {
                String text = field.group(1) != null ? field.group(1).replace("\"\"", "\"") : field.group(2);
                values.add(
                        field.group(1) == null && text.isEmpty()
                                ? "CAST(NULL AS VARCHAR)"
                                : Syntaxes.SNOWFLAKE.literal(text));
                if (field.group(3).equals("\n")) {
                    rows.computeIfAbsent(session(), name -> new ArrayList<>())
                            .add(IntStream.range(0, values.size())
                                    .mapToObj(index -> values.get(index) + " AS F" + (index + 1))
                                    .collect(Collectors.joining(", ", "SELECT ", "")));
                    values.clear();
                }
            }
        } catch (IOException e) {
            throw new SQLException(e);
        }
        return List.of();
    }

    private List<String> copy(String sql) throws SQLException {
        Matcher copy = COPY.matcher(sql);
        if (!copy.lookingAt()) {
            throw new SQLException("Not a COPY from a stage: " + sql);
        }
        String staged = String.join(" UNION ALL ", rows.getOrDefault(session(), List.of()));
        return staged.isEmpty()
                ? List.of()
                : List.of("INSERT INTO %s %s FROM (%s) AS staged"
                        .formatted(copy.group(1), copy.group(2).replaceAll("\\$(\\d+)", "F$1"), staged));
    }
}
