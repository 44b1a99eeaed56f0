package io.batchmill.connectors.sink;

import io.batchmill.operators.feed.FeedStreams;
import io.batchmill.operators.settings.SettingException;
import io.batchmill.options.OptionReader;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * The output of one feed, which is either topics or a folder. It publishes each batch, dictionary
 * entry and rejected record exactly once.
 */
public interface OutputConnector {
  /**
   * Reads the keys of a feed's {@code output} and touches nothing.
   *
   * @param splits the feed's splits; only {@code train} if the job file sets none
   * @param splitsSet whether it sets any, which puts their names into the topics' names
   */
  static OutputConnector choose(
      OptionReader output,
      Path folderOfJobFile,
      Map<String, String> kafka,
      List<String> splits,
      boolean splitsSet) {
    output.describe("topic", "A topic", "");
    output.describe("dir", "A folder", "");
    boolean toTopic = output.has("topic");
    boolean toFolder = output.has("dir");
    int partitions = output.integer("partitions", 1, 1, TopicOutput.MAX_PARTITIONS);
    output.describe("retention", "A duration, or `forever`", "The broker's");
    if (toFolder && output.has("retention")) {
      throw output.error("retention", "is for topics; a folder keeps its batches");
    } else if (!toTopic && !toFolder) {
      output.rejectUnknownKeys();
      throw output.error("topic", "is required, or else 'dir'");
    } else if (toTopic && toFolder) {
      throw output.error("dir", "cannot be set together with 'topic'");
    }
    for (String split : splits) {
      if (!split.matches("\\w[\\w-]*")) {
        throw new SettingException(
            "splits: '" + split + "' names a topic or folder, so use only a-z, A-Z, 0-9, _ and -");
      }
    }
    return toTopic
        ? new TopicOutput(output, TopicNames.of(output, splits, splitsSet), partitions, kafka)
        : new FolderOutput(output, folderOfJobFile, splits);
  }

  /**
   * Returns this output with room for the changes of node features.
   *
   * @param history for how many milliseconds a batch may need a version that has been replaced
   */
  default OutputConnector mirroringFeatures(long history) {
    return this;
  }

  /**
   * Keeps other runs out until the result is closed. A client that lives as long as its job calls
   * it before {@link #prepare}.
   *
   * @throws SettingException if another run is writing to the output
   */
  default Closeable lock() throws IOException {
    return () -> {};
  }

  /**
   * Creates what is missing. It runs on the client, before or after {@link #attach}, and before the
   * job is submitted.
   *
   * @throws SettingException if the job starts anew and the output holds an earlier run's data
   * @throws UncheckedIOException if the brokers or the folder cannot be used
   */
  void prepare(boolean resuming);

  /** Adds the operators that publish a feed. */
  void attach(String feed, FeedStreams streams);

  /** "topic T" or "folder D", with D absolute. */
  String describe();

  /** The names of its files or topics, for those who read it. */
  OutputLocation location();

  /** Throws as {@link #prepare} does for a job that starts anew, and changes nothing. */
  void requireUnused() throws IOException;

  /** Throws if a job could not start anew even after {@link #deleteEarlierRun}. */
  void requireReplaceable() throws IOException;

  /** Deletes what earlier runs wrote, where that is safe. The caller holds the {@link #lock}. */
  default void deleteEarlierRun() throws IOException {}
}
