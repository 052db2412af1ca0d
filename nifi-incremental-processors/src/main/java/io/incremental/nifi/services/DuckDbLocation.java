package io.incremental.nifi.services;

import io.incremental.nifi.error.Failure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.regex.Pattern;

/** Where a DuckDB database lives. */
sealed interface DuckDbLocation {
    String MEMORY = ":memory:";
    Pattern URL = Pattern.compile("^(:|[A-Za-z][A-Za-z0-9]+:)");

    static DuckDbLocation parse(final String text) {
        final String name = text.strip();
        if (MEMORY.equalsIgnoreCase(name)) {
            return new InMemory();
        }
        if (name.isEmpty() || URL.matcher(name).find()) {
            throw notAPath(name);
        }
        try {
            final Path path =
                    name.startsWith("~/") ? Path.of(System.getProperty("user.home"), name.substring(2)) : Path.of(name);
            return new OnDisk(path.toAbsolutePath());
        } catch (final InvalidPathException e) {
            throw notAPath(name);
        }
    }

    private static Failure notAPath(final String name) {
        return Failure.invalidSetting(
                Failure.excerpt(name) + " is not the path of a local file.",
                "Give a path such as /data/warehouse.duckdb, with no jdbc:duckdb: before it, or " + MEMORY + ".");
    }

    record InMemory() implements DuckDbLocation {}

    record OnDisk(Path path) implements DuckDbLocation {
        private static final int MAX_LINKS = 40;

        public OnDisk {
            // DuckDB drops the rest of the name, so it would open another file.
            if (path.toString().contains("?") || path.toString().contains(";")) {
                throw Failure.invalidSetting(
                        "DuckDB cannot open a path that contains a question mark or a semicolon: " + path + ".",
                        "Choose another name.");
            }
        }

        void requireCreatable() {
            Path folder = path;
            while (folder != null && !Files.exists(folder)) {
                folder = folder.getParent();
            }
            if (folder == null || !Files.isDirectory(folder) || !Files.isWritable(folder)) {
                throw Failure.invalidSetting(
                        path + " cannot be created.", "Choose a folder that NiFi's user may write to.");
            }
        }

        /**
         * Creates the file's folders and resolves links, also one whose target doesn't exist yet. The write-ahead log
         * lies beside the name that was opened, so every spelling must come to the same name.
         */
        OnDisk resolve() throws IOException {
            Path file = path;
            for (int links = 0; links < MAX_LINKS && Files.isSymbolicLink(file); links++) {
                file = file.resolveSibling(Files.readSymbolicLink(file));
            }
            final Path folder = file.getParent();
            if (folder == null || Files.isDirectory(file)) {
                throw Failure.invalidSetting(
                        path + " is a folder.", "Name a file in it, such as " + path.resolve("warehouse.duckdb") + ".");
            }
            if (Files.exists(file)) {
                return new OnDisk(file.toRealPath());
            }
            final Path realFolder = folder.toFile().getCanonicalFile().toPath();
            return new OnDisk(Files.createDirectories(realFolder).resolve(file.getFileName()));
        }
    }
}
