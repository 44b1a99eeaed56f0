package io.batchmill.disk;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TemporaryFolderTest {
  @TempDir Path parent;
  @TempDir Path elsewhere;

  @Test
  void onlyWhatAKilledProcessLeftIsDeleted() throws IOException {
    Path killed = leave(parent.resolve("batchmill-1"), "process 1");
    Files.createSymbolicLink(killed.resolve("link"), elsewhere);
    Path starting = leave(parent.resolve("batchmill-2"), "");
    Path checkout = Files.createDirectory(parent.resolve("batchmill-main"));
    Path linked = leave(elsewhere.resolve("linked"), "process 3");
    Files.createSymbolicLink(parent.resolve("batchmill-3"), linked);

    Path live;
    try (TemporaryFolder first = TemporaryFolder.in(parent)) {
      live = Files.createFile(first.path().resolve("data"));
      TemporaryFolder.in(parent).close();
      assertThat(live).exists();
    }
    assertThat(parent.toFile().list())
        .containsExactlyInAnyOrder("batchmill-2", "batchmill-3", "batchmill-main");
    assertThat(starting.resolve("data")).exists();
    assertThat(linked.resolve("data")).exists();
    assertThat(checkout).exists();
  }

  private static Path leave(Path folder, String holder) throws IOException {
    Files.createDirectories(folder.resolve("data"));
    Files.writeString(folder.resolve("batchmill-temporary.lock"), holder);
    return folder;
  }
}
