package io.batchmill.benchmarks.load;

import static org.apache.flink.util.Preconditions.checkState;

import io.batchmill.batch.Safetensors;
import io.batchmill.batch.Tensor;
import io.batchmill.connectors.reader.BatchReader;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;

/**
 * Reads a topic's committed batches, whose steps must have no gaps, and digests their rows: each
 * target's pair, each sentence's length, or each sample's first feature.
 */
final class OutputReader implements AutoCloseable {
  private final BatchReader reader;
  private final MultisetDigest rows;
  private long steps;

  OutputReader(Map<String, String> kafka, String topic, MultisetDigest rows) {
    this.reader = BatchReader.ofTopic(kafka, topic);
    this.rows = rows;
  }

  /** Reads until the output ends, or has been silent for this long. */
  void read(Duration silence) {
    for (Optional<byte[]> next = reader.next(silence);
        next.isPresent();
        next = reader.next(silence)) {
      Safetensors batch = Safetensors.parse(next.get());
      checkState(batch.metadata("step").equals("" + steps), "step %s is missing", steps);
      steps++;
      switch (batch.metadata("kind")) {
        case "graph" -> addTargets(batch);
        case "text" -> addSentences(batch.tensor("attention_mask"));
        default -> addSamples(batch.tensor("x"));
      }
    }
  }

  private void addTargets(Safetensors batch) {
    float[] labels = batch.tensor("edge_label").floats();
    Tensor ends = batch.tensor("edge_label_index");
    Tensor nodes = batch.tensor("n_id");
    for (int pair = 0; pair < labels.length && labels[pair] == 1; pair++) {
      rows.add(
          nodes.integer((int) ends.integer(pair)) << 32
              | nodes.integer((int) ends.integer(labels.length + pair)));
    }
  }

  private void addSentences(Tensor mask) {
    int width = mask.shape()[1];
    for (int start = 0; start < mask.size(); start += width) {
      long length = 0;
      for (int at = start; at < start + width; at++) {
        length += mask.integer(at);
      }
      rows.add(length);
    }
  }

  private void addSamples(Tensor features) {
    float[] values = features.floats();
    for (int start = 0; start < values.length; start += features.shape()[1]) {
      rows.add((long) values[start]);
    }
  }

  long steps() {
    return steps;
  }

  boolean ended() {
    return reader.ended();
  }

  @Override
  public void close() {
    reader.close();
  }
}
