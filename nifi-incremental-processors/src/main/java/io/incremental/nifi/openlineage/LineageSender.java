package io.incremental.nifi.openlineage;

import io.incremental.nifi.run.Report;
import io.incremental.nifi.run.RunError;
import io.openlineage.client.OpenLineage;
import io.openlineage.client.transports.ApiKeyTokenProvider;
import io.openlineage.client.transports.HttpConfig;
import io.openlineage.client.transports.HttpTransport;
import java.io.IOException;
import java.net.URI;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Sends runs in the background, so that a receiver can neither delay nor fail one. */
public final class LineageSender {
    private static final int TIMEOUT_MILLIS = 5000;
    private static final int MAX_WAITING_RUNS = 100;

    private final HttpConfig config = new HttpConfig();
    private final String namespace;
    private final Consumer<String> warnings;
    private final ExecutorService thread;

    public LineageSender(
            final URI url, final String namespace, final @Nullable String apiKey, final Consumer<String> warnings) {
        this.namespace = namespace;
        this.warnings = warnings;
        config.setUrl(url);
        config.setTimeoutInMillis(TIMEOUT_MILLIS);
        if (apiKey != null) {
            final ApiKeyTokenProvider token = new ApiKeyTokenProvider();
            token.setApiKey(apiKey);
            config.setAuth(token);
        }
        thread = new ThreadPoolExecutor(
                0,
                1,
                1,
                TimeUnit.MINUTES,
                new ArrayBlockingQueue<>(MAX_WAITING_RUNS),
                Thread.ofPlatform().name("Send Lineage").daemon().factory(),
                (dropped, pool) -> warnings.accept("The OpenLineage receiver is %d runs behind, so a run was not sent."
                        .formatted(MAX_WAITING_RUNS)));
    }

    public void send(final Report report) {
        final Report brief = report.holding(List.of(), List.of(), List.of(), List.of());
        thread.execute(() -> emit(brief));
    }

    /** The runs that wait are still sent. */
    public void close() {
        thread.shutdown();
    }

    private void emit(final Report report) {
        try (HttpTransport transport = new HttpTransport(config)) {
            for (final OpenLineage.RunEvent event : new LineageEvents(namespace, report).all()) {
                transport.emit(event);
            }
        } catch (final IOException | RuntimeException e) {
            warnings.accept(RunError.tidy("Run %s of job %s was not sent to the OpenLineage receiver: %s"
                    .formatted(report.runId(), report.job(), e.getMessage())));
        }
    }
}
