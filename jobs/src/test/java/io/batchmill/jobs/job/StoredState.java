package io.batchmill.jobs.job;

import io.batchmill.broker.LocalBroker;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Unpacks and resumes stored state. */
final class StoredState {
  private StoredState() {}

  /** Starts a job on the broker whose folder was stored with its state. */
  static LocalRun resume(Path jobFile, LocalBroker broker, List<String> overrides)
      throws Exception {
    List<String> all = new ArrayList<>(overrides);
    all.add("kafka.bootstrap.servers=" + broker.bootstrapServers());
    all.add("flink.rest.bind-port=0");
    all.add("flink.restart-strategy.type=none");
    all.add("flink.execution.checkpointing.interval=500ms");
    return LocalRun.start(Job.load(jobFile, all));
  }

  /** Leaves files that are already right alone, since another build may be reading them. */
  static void unzip(Path archive, Path target) throws IOException {
    try (FileSystem zip = FileSystems.newFileSystem(archive);
        Stream<Path> entries = Files.walk(zip.getPath(""))) {
      for (Path entry : entries.toList()) {
        Path path = target.resolve(entry.toString());
        if (Files.isDirectory(entry)) {
          Files.createDirectories(path);
        } else if (!Files.exists(path) || Files.mismatch(entry, path) >= 0) {
          Files.write(path, Files.readAllBytes(entry));
        }
      }
    }
  }
}
