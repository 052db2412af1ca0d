package io.incremental.nifi.bulk;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TemporaryFolderTest {
    @Test
    void goesWithItsFiles() throws IOException {
        Path rows;
        try (TemporaryFolder folder = TemporaryFolder.create()) {
            rows = Files.writeString(folder.resolve("rows.csv"), "1");
        }
        assertThat(rows.getParent()).doesNotExist();
    }

    @Test
    void oneThatAKilledProcessLeftIsRemovedAndOneInUseStays(@TempDir Path parent) throws IOException {
        try (TemporaryFolder folder = TemporaryFolder.create()) {
            Path left = Files.createDirectory(parent.resolve("incremental-rows-1"));
            Path used = Files.createDirectory(parent.resolve("incremental-rows-2"));
            Files.createLink(used.resolve("lock"), folder.resolve("lock"));
            Files.writeString(left.resolve("lock"), "0");
            Files.writeString(left.resolve("rows.csv"), "1");
            TemporaryFolder.removeAbandoned(parent);
            assertThat(left).doesNotExist();
            assertThat(used).exists();
        }
    }
}
