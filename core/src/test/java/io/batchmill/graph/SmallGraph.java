package io.batchmill.graph;

import io.batchmill.batch.Safetensors;
import io.batchmill.input.TextFields;
import io.batchmill.testing.InMemoryFeed;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;

/** A graph feed that tests can write edges into by hand. */
final class SmallGraph {
  final InMemoryFeed feed;

  /** Takes keys and values in turn. */
  SmallGraph(Object... keysAndValues) {
    Map<String, Object> keys = new HashMap<>();
    for (int i = 0; i < keysAndValues.length; i += 2) {
      keys.put((String) keysAndValues[i], keysAndValues[i + 1]);
    }
    feed = new InMemoryFeed(InMemoryFeed.read(keys, GraphOptions::read), 3);
  }

  /** Adds an edge, with any further fields as names and values in turn. */
  void add(long time, Object src, Object dst, String... fields) {
    Map<String, String> record =
        new HashMap<>(Map.of("src", src.toString(), "dst", dst.toString()));
    for (int i = 0; i < fields.length; i += 2) {
      record.put(fields[i], fields[i + 1]);
    }
    feed.add(time, new TextFields(record));
  }

  /** The neighbours that were drawn for a node, in any subgraph. */
  static long[] neighbours(Safetensors batch, long node) {
    long[] ids = batch.tensor("n_id").longs();
    long[] index = batch.tensor("edge_index").longs();
    int edges = index.length / 2;
    return IntStream.range(0, edges)
        .filter(e -> ids[(int) index[edges + e]] == node)
        .mapToLong(e -> ids[(int) index[e]])
        .sorted()
        .toArray();
  }

  static long[] negatives(Safetensors batch) {
    long[] ids = batch.tensor("n_id").longs();
    long[] index = batch.tensor("edge_label_index").longs();
    float[] labels = batch.tensor("edge_label").floats();
    return IntStream.range(0, labels.length)
        .filter(i -> labels[i] == 0)
        .mapToLong(i -> ids[(int) index[labels.length + i]])
        .toArray();
  }
}
