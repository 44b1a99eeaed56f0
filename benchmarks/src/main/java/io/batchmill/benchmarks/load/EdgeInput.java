package io.batchmill.benchmarks.load;

import io.batchmill.batch.Safetensors;
import io.batchmill.batch.Tensor;
import io.batchmill.benchmarks.BrokerProcess;
import io.batchmill.benchmarks.Rmat;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.LongUnaryOperator;
import java.util.stream.LongStream;

/**
 * Writes a bounded input of edges to a topic or a file, and keeps its digest.
 *
 * @param keys the options of the feed's {@code input}
 * @param headers the number of records that are read but hold no edge
 */
record EdgeInput(Map<String, ?> keys, MultisetDigest pairs, int headers) {
  private static final long EPOCH = 1_700_006_400_000L;
  private static final int EDGES_PER_RECORD = 4096;

  /** A number of edges, spread evenly between two times. Each is computed from its index. */
  record EdgeRange(int edges, LongUnaryOperator pairAt, Duration from, Duration to) {
    long time(long edge) {
      return EPOCH + from.toMillis() + to.minus(from).toMillis() * edge / edges;
    }
  }

  /** Writes a topic with one partition for each range. */
  static EdgeInput ofTopic(BrokerProcess broker, String topic, List<EdgeRange> partitions) {
    broker.create(topic, partitions.size());
    MultisetDigest all = new MultisetDigest();
    for (int partition = 0; partition < partitions.size(); partition++) {
      EdgeRange range = partitions.get(partition);
      for (int first = 0; first < range.edges(); first += EDGES_PER_RECORD) {
        int end = Math.min(range.edges(), first + EDGES_PER_RECORD);
        long[] pairs = LongStream.range(first, end).map(range.pairAt()).toArray();
        long[] times = LongStream.range(first, end).map(range::time).toArray();
        Arrays.stream(pairs).forEach(all::add);
        broker.send(topic, partition, System.currentTimeMillis(), record(pairs, times));
      }
    }
    broker.flush();
    return new EdgeInput(Map.of("topic", topic, "format", "safetensors", "until", "end"), all, 0);
  }

  private static byte[] record(long[] pairs, long[] times) {
    Tensor src = Tensor.of(Arrays.stream(pairs).mapToInt(Rmat::src).toArray(), pairs.length);
    Tensor dst = Tensor.of(Arrays.stream(pairs).mapToInt(Rmat::dst).toArray(), pairs.length);
    return new Safetensors(
            Map.of(), Map.of("src", src, "dst", dst, "time", Tensor.of(times, times.length)))
        .toBytes();
  }

  static EdgeInput ofFile(Path file, EdgeRange range) throws IOException {
    MultisetDigest all = new MultisetDigest();
    try (Writer out = Files.newBufferedWriter(file)) {
      out.write("src,dst,time\n");
      for (int edge = 0; edge < range.edges(); edge++) {
        long pair = range.pairAt().applyAsLong(edge);
        all.add(pair);
        out.write(Rmat.src(pair) + "," + Rmat.dst(pair) + "," + range.time(edge) + "\n");
      }
    }
    return new EdgeInput(Map.of("file", file.toString()), all, 1);
  }
}
