package io.incremental.nifi.testing;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The server programs of a PostgreSQL 15 or later. */
public record PostgresInstallation(Path programs) {
    public static final String REMEDY = "Run scripts/test, which installs PostgreSQL, or install version 15 or later"
            + " and set POSTGRES_BIN to the folder that holds its initdb.";

    private static final int OLDEST_VERSION = 15;
    private static final Pattern VERSION = Pattern.compile("\\(PostgreSQL\\) (\\d+)");
    private static final boolean ROOT = "root".equals(System.getProperty("user.name"));
    // PostgreSQL refuses to run as root.
    private static final String UNPRIVILEGED_USER = "nobody";

    /** Looks in {@code POSTGRES_BIN}, then on {@code PATH}, then where Debian installs it. */
    public static Optional<PostgresInstallation> find() {
        final Stream<Path> configured = Stream.of("POSTGRES_BIN", "PATH")
                .flatMap(name -> Stream.ofNullable(System.getenv(name)))
                .flatMap(folders -> Stream.of(folders.split(File.pathSeparator)))
                .map(Path::of);
        final Stream<Path> debian = Stream.ofNullable(new File("/usr/lib/postgresql").listFiles())
                .flatMap(Stream::of)
                .sorted(Comparator.reverseOrder())
                .map(version -> version.toPath().resolve("bin"));
        return Stream.concat(configured, debian)
                .map(folder -> new PostgresInstallation(folder.toAbsolutePath()))
                .filter(PostgresInstallation::isUsable)
                .findFirst();
    }

    /** A temporary folder that belongs to the user whom the programs run as. */
    Path createFolder(final Path parent) throws IOException {
        final Path folder = Files.createTempDirectory(parent, "postgres-");
        if (ROOT) {
            Files.setOwner(
                    folder,
                    folder.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName(UNPRIVILEGED_USER));
        }
        return folder;
    }

    void run(final Path folder, final String program, final String... arguments) {
        final List<String> command = new ArrayList<>();
        if (ROOT) {
            command.addAll(List.of("/sbin/runuser", "-u", UNPRIVILEGED_USER, "--"));
        }
        command.add(programs.resolve(program).toString());
        command.addAll(List.of(arguments));
        output(new ProcessBuilder(command).directory(folder.toFile()));
    }

    private boolean isUsable() {
        final Path initdb = programs.resolve("initdb");
        // Client-only packages, such as Homebrew's libpq, have initdb but no server.
        if (!Files.isExecutable(initdb) || !Files.isExecutable(programs.resolve("postgres"))) {
            return false;
        }
        final Matcher version = VERSION.matcher(output(new ProcessBuilder(initdb.toString(), "--version")));
        return version.find() && Integer.parseInt(version.group(1)) >= OLDEST_VERSION;
    }

    private static String output(final ProcessBuilder builder) {
        // Variables such as PGPORT and PGDATA describe the developer's own server.
        builder.environment().keySet().removeIf(name -> name.startsWith("PG"));
        builder.environment().put("LC_ALL", "C");
        try {
            final Process process = builder.redirectErrorStream(true).start();
            final String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
            if (process.onExit().join().exitValue() != 0) {
                throw new IllegalStateException(String.join(" ", builder.command()) + " failed:\n" + output);
            }
            return output;
        } catch (final IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
