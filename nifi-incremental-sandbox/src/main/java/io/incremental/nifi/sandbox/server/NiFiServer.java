package io.incremental.nifi.sandbox.server;

import io.incremental.nifi.error.ErrorCode;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.sandbox.Wait;
import io.incremental.nifi.sandbox.canvas.Canvas;
import io.incremental.nifi.sandbox.canvas.ProcessGroup;
import io.incremental.nifi.sandbox.rest.Resource;
import io.incremental.nifi.sandbox.rest.RestClient;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/** A NiFi process with our NAR installed. It is stopped when this JVM exits, at the latest. */
public final class NiFiServer implements AutoCloseable {
    private static final long GRACE_SECONDS = 30;

    private final Installation installation;
    private final String scheme;
    private final RestClient rest;
    private volatile Process process;

    private NiFiServer(final Installation installation, final @Nullable SSLContext login) {
        this.installation = installation;
        this.scheme = login == null ? "http" : "https";
        this.rest = new RestClient(address("/nifi-api"), login);
        this.process = spawn(installation);
    }

    /** Installs NiFi in an empty folder, starts it, and returns once it serves the canvas. */
    public static NiFiServer start(final ServerOptions options) {
        Ports.requireFree(options.port());
        return start(Installation.create(options));
    }

    public static NiFiServer start(final Installation installation) {
        return start(installation, null);
    }

    /** The same for a secured NiFi, with the certificate of the user who works on it. */
    public static NiFiServer start(final Installation installation, final @Nullable SSLContext login) {
        final NiFiServer server = new NiFiServer(installation, login);
        Runtime.getRuntime().addShutdownHook(new Thread(server::close));
        server.awaitReady();
        return server;
    }

    public Canvas canvas() {
        return new Canvas(rest);
    }

    /** Where a browser shows this flow. */
    public URI url(final ProcessGroup flow) {
        return address("/nifi/#" + flow.resource().path());
    }

    public Path log() {
        return installation.log();
    }

    public int port() {
        return installation.options().port();
    }

    public long pid() {
        return process.pid();
    }

    /**
     * Returns once every edit so far is on disk. Each edit puts NiFi's save off by half a second, and not even an
     * orderly shutdown catches up on it.
     */
    public void awaitSaved() {
        final String lastEdit = UUID.randomUUID().toString();
        new Resource(
                        rest,
                        "process-groups",
                        rest.get("/process-groups/root").path("id").asText())
                .update(Map.of("comments", lastEdit));
        Wait.until("the flow to be saved", () -> installation.savedFlow().contains(lastEdit));
    }

    /** Starts NiFi again on the same port, with its flow and repositories, stopping it first if it still runs. */
    public void restart() {
        if (process.isAlive()) {
            awaitSaved();
        }
        close();
        process = spawn(installation);
        awaitReady();
    }

    /** SIGKILL, as in a crash. It loses the edits since {@link #awaitSaved}. */
    public void kill() {
        process.destroyForcibly().onExit().join();
    }

    public void awaitExit() {
        process.onExit().join();
    }

    /** Shuts NiFi down in order. */
    @Override
    public void close() {
        process.destroy();
        process.onExit()
                .completeOnTimeout(process, GRACE_SECONDS, TimeUnit.SECONDS)
                .join();
        kill();
    }

    private URI address(final String path) {
        return URI.create(
                scheme + "://" + Ports.HOST + ":" + installation.options().port() + path);
    }

    private static Process spawn(final Installation installation) {
        Ports.requireFree(installation.options().port());
        try {
            return installation.command().start();
        } catch (final IOException exception) {
            throw new UncheckedIOException(exception);
        }
    }

    private void awaitReady() {
        Wait.until("NiFi to start", () -> {
            if (!process.isAlive()) {
                throw new Failure(
                        ErrorCode.INTERNAL,
                        "NiFi exited with status " + process.exitValue() + " while starting.",
                        "See " + log() + ".");
            }
            return rest.answers("/flow/process-groups/root");
        });
    }
}
