package io.incremental.nifi.snowflake;

import static org.assertj.core.api.Assertions.assertThat;

import io.incremental.nifi.contract.TestWarehouse;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.platform.commons.support.AnnotationSupport;
import org.junit.platform.commons.support.HierarchyTraversalMode;

/** The check against the stand-in. This keeps the check working, and shows nothing about Snowflake's own answers. */
class TranslatedCheckTest extends AccountCheck {
    private static final Pattern KIND = Pattern.compile(
            "^(?:(?:CREATE|ALTER|DROP|SHOW)(?: (?!IF|IN\\b|LIKE)[A-Z]+\\b)+|[A-Z]+)|(?<=TABLE\\()\\S+(?=\\()|SYSTEM\\$\\w+");

    /** A check's own schema is made outside the processors. */
    private static final Set<String> NOT_SENT = Set.of("CREATE SCHEMA");

    private static final Set<String> SENT = ConcurrentHashMap.newKeySet();
    private static final AtomicInteger CHECKS = new AtomicInteger();

    private TranslatedSnowflake snowflake;
    private Streams streams;
    private Tasks tasks;

    @Override
    protected TestWarehouse open() {
        snowflake = new TranslatedSnowflake();
        streams = new Streams(snowflake);
        tasks = new Tasks(snowflake);
        new Bucket(snowflake);
        snowflake.instead("SELECT \\w+ FROM TABLE\\(INFORMATION_SCHEMA.QUERY_HISTORY", this::queryHistory);
        snowflake.answer("EXPLAIN USING", "content", "{\"partitionsTotal\":1,\"partitionsAssigned\":1}");
        return snowflake.accept("CREATE MASKING POLICY|ALTER TABLE src SET DATA_RETENTION");
    }

    /** Here a script counts as its steps, and a statement needs a warehouse if it has a FROM. */
    private List<String> queryHistory(String query) {
        String history = Statements.rows(
                        "QUERY_TEXT|QUERY_TAG|QUERY_TYPE|WAREHOUSE_SIZE",
                        snowflake.history.stream()
                                .filter(sent -> query.contains(Statements.group("\"run\":\"([^\"]+)", sent.tag())))
                                .map(sent -> Stream.of(
                                                sent.sql(),
                                                sent.tag(),
                                                sent.sql().contains("REPLACE VIEW") ? "CREATE_VIEW" : "UNKNOWN",
                                                sent.sql().contains("FROM") ? "X-Small" : null)
                                        .map(Statements::literal)
                                        .collect(Collectors.joining(", "))))
                .getFirst();
        return List.of(
                query.replaceFirst("TABLE\\(.*\\)\\)", Matcher.quoteReplacement("(" + history + ") AS history")));
    }

    @Override
    protected boolean letTimePass() {
        tasks.started().forEach(task -> tasks.run(db, task));
        streams.age(Duration.ofMinutes(3));
        snowflake.dynamicTables.refreshOnSchedule(db);
        return false;
    }

    @Override
    protected void shortenLockWaits() {
        snowflake.hurry();
    }

    @AfterEach
    void noteStatements() {
        db.takeSent().stream().flatMap(TranslatedCheckTest::kinds).forEach(SENT::add);
        CHECKS.incrementAndGet();
    }

    @AfterAll
    static void theCheckSendsEachKindOfGoldenStatement() throws IOException {
        if (CHECKS.get()
                < AnnotationSupport.findAnnotatedMethods(
                                AccountCheck.class, Test.class, HierarchyTraversalMode.TOP_DOWN)
                        .size()) {
            return;
        }
        Set<String> missing = new TreeSet<>();
        try (Stream<Path> files = Files.list(GoldenFiles.STATEMENTS)) {
            for (Path file : files.toList()) {
                kinds(Files.readString(file)).forEach(missing::add);
            }
        }
        missing.removeAll(SENT);
        assertThat(missing)
                .as("Kinds of statement that AccountCheck never sends")
                .isSubsetOf(NOT_SENT);
    }

    private static Stream<String> kinds(String sql) {
        return KIND.matcher(sql.replace(" TRANSIENT", "")).results().map(MatchResult::group);
    }
}
