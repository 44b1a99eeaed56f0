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
 * Unless both have files, a third feed joins features and late labels to made-up payments.
 */
public record DemoJob(
    Map<String, String> kafka, boolean endless, @Nullable Path edges, @Nullable Path text) {
  public static final String EDGES = "edges";
  public static final String SENTENCES = "sentences";
  private static final String FRAUD = "fraud";

  /** Makes up the records of a topic. */
  interface Records {
    /** Returns the record of a millisecond since the start, which has this timestamp, or null. */
    @Nullable String at(long millisecond, long time);
  }

  /** The names of the feeds, in the order in which they are shown. */
  public List<String> feeds() {
    return edges != null && text != null
        ? List.of(EDGES, SENTENCES)
        : List.of(EDGES, SENTENCES, FRAUD);
  }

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
    if (feeds().contains(FRAUD)) {
      feeds.put(FRAUD, fraudFeed());
    }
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

  private Map<String, Object> fraudFeed() {
    Map<String, Object> feed = feed(FRAUD, null, Map.of());
    feed.put("kind", "graph");
    feed.put("task", "node");
    feed.put("input", topic("payments", Map.of("src", "payer", "dst", "payee")));
    feed.put(
        "node-features",
        Map.of(
            "node",
            topic("accounts", Map.of("node", "account", "features", List.of("age", "balance")))));
    feed.put(
        "targets",
        topic("verdicts", Map.of("node", "account", "label", "verdict", "as-of", "paid_at")));
    feed.put("visibility", "before-target");
    feed.put("history", DemoPayments.VERDICT_DELAY_MILLIS + " ms");
    feed.put("undirected", true);
    feed.put("fanouts", List.of(5));
    feed.put("batch-size", 100);
    return feed;
  }

  private Map<String, Object> topic(String name, Map<String, Object> fields) {
    return Map.of("topic", name, "until", endless ? "never" : "end", "fields", fields);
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
  Map<String, Records> generatedRecords() {
    Map<String, Records> records = new TreeMap<>();
    if (edges == null) {
      records.put(EDGES, inTurn(DemoData.edges(1).iterator()));
    }
    if (text == null) {
      records.put(SENTENCES, inTurn(DemoData.sentences(1).iterator()));
    }
    if (feeds().contains(FRAUD)) {
      records.put("payments", (millisecond, time) -> DemoPayments.payment(millisecond));
      records.put("accounts", (millisecond, time) -> DemoPayments.account(millisecond));
      records.put("verdicts", DemoPayments::verdict);
    }
    return records;
  }

  private static Records inTurn(Iterator<String> values) {
    return (millisecond, time) -> values.next();
  }
}
