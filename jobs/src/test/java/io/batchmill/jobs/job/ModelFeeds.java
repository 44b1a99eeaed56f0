package io.batchmill.jobs.job;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.yaml.snakeyaml.Yaml;

/** Reads a job file for the graph model, without the job's own reader. */
final class ModelFeeds {
  private ModelFeeds() {}

  /** The keys of each feed, by its name. */
  static Map<String, Map<String, Object>> of(Path jobFile) throws IOException {
    Map<String, Map<String, Map<String, Object>>> job = new Yaml().load(Files.readString(jobFile));
    return job.get("feeds");
  }
}
