package io.incremental.nifi.sandbox.demo;

import io.incremental.nifi.error.ErrorCode;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.sandbox.Project;
import io.incremental.nifi.sandbox.canvas.ProcessGroup;
import io.incremental.nifi.sandbox.server.NiFiServer;
import io.incremental.nifi.sandbox.server.ServerOptions;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;

/** What {@code scripts/demo} runs. */
public final class Demo {
    private Demo() {}

    public static void main(final String[] arguments) throws IOException {
        final DemoOptions options = DemoOptions.parse(arguments);
        final AtomicBoolean interrupted = new AtomicBoolean();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> interrupted.set(true)));
        final String name = "demo-" + options.port();
        final Path lock =
                Files.createDirectories(Project.root().resolve(".sandbox")).resolve(name + ".lock");
        try (FileChannel channel = FileChannel.open(lock, StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
            // A NiFi that is still starting doesn't hold its port yet, and its folder must not be emptied under it.
            if (channel.tryLock() == null) {
                throw new Failure(
                        ErrorCode.INVALID_SETTING,
                        "Another demo is using port " + options.port() + ".",
                        "Stop it, or choose another port with --port N.");
            }
            run(options, Project.emptyFolder(name), System.out);
        } catch (final Failure failure) {
            // After Ctrl-C, a request that NiFi no longer answers is no news.
            if (!interrupted.get()) {
                System.err.println(failure.getMessage());
                System.exit(1);
            }
        }
    }

    private static void run(final DemoOptions options, final Path folder, final PrintStream out) {
        final List<Scenario> scenarios = Scenario.all().stream()
                .filter(scenario -> options.wants(scenario.template().name()))
                .toList();
        for (final String template : options.named()) {
            if (scenarios.stream()
                    .noneMatch(scenario -> scenario.template().name().equals(template))) {
                throw new Failure(
                        ErrorCode.INVALID_SETTING,
                        "The template " + template + " has no demo on DuckDB.",
                        "Upload templates/" + template + ".json on the canvas instead.");
            }
        }
        out.println("Starting NiFi in " + Project.root().relativize(folder) + " ...");
        try (NiFiServer server = NiFiServer.start(ServerOptions.in(folder).withPort(options.port()))) {
            final List<ProcessGroup> flows = scenarios.stream()
                    .map(scenario -> Performance.give(scenario, server.canvas(), folder, out))
                    .toList();
            out.println();
            out.println("Canvas: " + server.url(flows.getFirst()));
            out.println("  Runs and lineage: right-click Finish, and choose Advanced.");
            out.println("  Rows, watermarks and SQL: the same on a processor that makes a table or view.");
            out.println(
                    "  A SQL console: right-click the canvas, Controller Services, then Advanced in Warehouse's menu.");
            if (options.exit()) {
                out.println("Stopping NiFi.");
                return;
            }
            out.println("The schedules are stopped: right-click one and choose Run Once. Ctrl-C stops NiFi.");
            server.awaitExit();
            throw new Failure(ErrorCode.INTERNAL, "NiFi has stopped.", "See " + server.log() + ".");
        }
    }
}
