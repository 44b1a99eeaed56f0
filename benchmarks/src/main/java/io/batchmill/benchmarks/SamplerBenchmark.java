package io.batchmill.benchmarks;

import io.batchmill.input.Rejection;
import org.openjdk.jmh.annotations.AuxCounters;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/** Times whole batches with JMH, from targets to bytes, on a graph that 100 windows have built. */
@State(Scope.Benchmark)
@Fork(value = 1, jvmArgsAppend = "-Xmx4g")
@Warmup(iterations = 3, time = 2)
@Measurement(iterations = 7, time = 2)
public class SamplerBenchmark {
  private final CoreGraphFeed graph = new CoreGraphFeed(CoreGraphFeed.KEYS);

  /** JMH reports this field per second. */
  @State(Scope.Thread)
  @AuxCounters
  public static class Sampled {
    public long edges;

    @Setup(Level.Iteration)
    public void reset() {
      edges = 0;
    }
  }

  @Setup
  public void load() throws Rejection {
    graph.load(Rmat.STANDARD, 100);
  }

  @Benchmark
  public byte[] batch(Sampled sampled) {
    long before = graph.sampledEdges();
    byte[] batch = graph.sample();
    sampled.edges += graph.sampledEdges() - before;
    return batch;
  }
}
