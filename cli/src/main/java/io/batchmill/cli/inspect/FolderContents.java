package io.batchmill.cli.inspect;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.batchmill.batch.Safetensors;
import io.batchmill.cli.report.ReportText;
import io.batchmill.connectors.reader.BatchReader;
import io.batchmill.connectors.reader.FolderBatchReader;
import io.batchmill.operators.settings.SettingException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads a feed's output folder. */
public final class FolderContents implements FeedContents {
  private final Path root;
  private final List<Path> splits;

  /** Takes the feed's folder, or the folder of one split. */
  public FolderContents(Path dir) throws IOException {
    if (!Files.isDirectory(dir)) {
      throw new SettingException("there is no folder " + dir);
    }
    if (holdsBatches(dir)) {
      root = dir.resolve("..");
      splits = List.of(dir);
    } else {
      root = dir;
      try (Stream<Path> children = Files.list(dir)) {
        splits = children.filter(FolderContents::holdsBatches).sorted().toList();
      }
    }
    if (splits.isEmpty() && !Files.exists(root.resolve("summary.json"))) {
      throw new SettingException(dir + " holds no batches; give a feed's output.dir");
    }
  }

  @Override
  public List<String> locations() {
    return splits.stream().map(Path::toString).toList();
  }

  @Override
  public BatchReader open(String location) {
    return FolderBatchReader.fromOldest(Path.of(location));
  }

  @Override
  public DictionaryKeys dictionary(Safetensors batch) {
    return DictionaryKeys.ofFolder(root);
  }

  @Override
  public String describeCounts() {
    Path summary = root.resolve("summary.json");
    if (!Files.exists(summary)) {
      return "There is no summary.json: the job is still running, or it was stopped.";
    }
    try {
      return new ObjectMapper()
          .readTree(summary.toFile())
          .propertyStream()
          .filter(count -> !count.getValue().isObject())
          .map(count -> count.getKey() + " " + formatCount(count.getValue()))
          .collect(Collectors.joining(", ", "Counts: ", ""));
    } catch (IOException e) {
      throw new UncheckedIOException("cannot read " + summary, e);
    }
  }

  private static String formatCount(JsonNode count) {
    return count.isIntegralNumber() ? ReportText.number(count.asLong()) : count.toString();
  }

  private static boolean holdsBatches(Path dir) {
    if (!Files.isDirectory(dir)) {
      return false;
    }
    try (Stream<Path> files = Files.list(dir)) {
      return files.anyMatch(FolderBatchReader::isBatch);
    } catch (IOException e) {
      throw new UncheckedIOException("cannot read " + dir, e);
    }
  }
}
