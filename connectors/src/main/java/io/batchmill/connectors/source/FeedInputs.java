package io.batchmill.connectors.source;

import io.batchmill.feed.Feed;
import io.batchmill.ingest.ParsedRecords;
import io.batchmill.operators.feed.FeedMessages;
import io.batchmill.options.OptionReader;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** The inputs of one feed. One source reads them all, so that they close their windows together. */
public record FeedInputs(Feed feed, List<InputConnector> all) {
  /** Reads the options of each of the feed's inputs. It contacts no broker. */
  public static FeedInputs choose(
      Feed feed, OptionReader feedOptions, Path folderOfJobFile, Map<String, String> kafka) {
    return new FeedInputs(
        feed,
        feed.inputs().stream()
            .map(input -> InputConnector.choose(feed, input, feedOptions, folderOfJobFile, kafka))
            .toList());
  }

  /** The uid of the feed's source. */
  public String uid() {
    return feed.settings().name() + "/read";
  }

  /** Looks up the partitions of the inputs, and adds the source that reads them. */
  public DataStream<ParsedRecords> attach(StreamExecutionEnvironment env) {
    return env.fromSource(
            new FeedSource(InputConnector.withBackfills(all)),
            WatermarkStrategy.noWatermarks(),
            feed.settings().name() + ": read",
            FeedMessages.PARSED_RECORDS)
        .setDescription("Parses records into blocks, and gives each row its window")
        .uid(uid());
  }

  /** The topics that any input reads. */
  public List<String> topics() {
    return all.stream().flatMap(input -> input.topics().stream()).distinct().toList();
  }

  /** The size on disk of the files that the inputs read. */
  public long fileBytes() {
    return all.stream().mapToLong(InputConnector::fileBytes).sum();
  }

  public boolean areBounded() {
    return all.stream().allMatch(InputConnector::isBounded);
  }
}
