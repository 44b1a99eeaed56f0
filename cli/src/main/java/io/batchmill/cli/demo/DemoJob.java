package io.batchmill.cli.demo;

import io.batchmill.jobs.job.Job;
import io.batchmill.options.OptionReader;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The demo's job: a graph feed and a text feed, each on made-up records or on a file of the user's.
 */
public record DemoJob(
    Map<String, String> kafka, boolean endless, @Nullable Path edges, @Nullable Path text) {
  public static final String EDGES = "edges";
  public static final String SENTENCES = "sentences";

  /** The topic of a feed's batches. */
  public static String output(String feed) {
    return feed + "-batches";
  }

  public Job job() {
    Map<String, Object> graph = feed(EDGES, edges, Map.of());
    graph.putAll(
        Map.of(
            "kind",
            "graph",
            "batch-size",
            256,
            "fanouts",
            List.of(10, 5),
            "negatives",
            1,
            "undirected",
            true,
            "node-ids",
            edges == null ? "as-is" : "dense"));
    Map<String, Object> sentences = feed(SENTENCES, text, Map.of("format", "text"));
    sentences.putAll(Map.of("kind", "text", "batch-size", 32));
    Map<String, Object> feeds = new TreeMap<>(Map.of(EDGES, graph, SENTENCES, sentences));
    return Job.read(
        "demo",
        new OptionReader(
            Map.of(
                "seed",
                42,
                "kafka",
                kafka,
                "flink",
                Map.of("parallelism.default", 2),
                "feeds",
                feeds)),
        Path.of("").toAbsolutePath());
  }

  private Map<String, Object> feed(
      String name, @Nullable Path file, Map<String, String> topicOptions) {
    Map<String, Object> feed = new HashMap<>(Map.of("output", Map.of("topic", output(name))));
    if (file != null) {
      feed.put("input", Map.of("file", file.toString()));
    } else {
      Map<String, String> input = new HashMap<>(topicOptions);
      input.putAll(Map.of("topic", name, "until", endless ? "never" : "end"));
      feed.putAll(Map.of("input", input, "window", "2 s", "out-of-order", "0 s"));
    }
    return feed;
  }

  /** The records that the demo has to make up, by topic. */
  Map<String, Iterator<String>> generatedRecords() {
    Map<String, Iterator<String>> records = new TreeMap<>();
    if (edges == null) {
      records.put(EDGES, DemoData.edges(1).iterator());
    }
    if (text == null) {
      records.put(SENTENCES, DemoData.sentences(1).iterator());
    }
    return records;
  }
}
