package io.batchmill.benchmarks;

import io.batchmill.adjacency.GraphStore;
import io.batchmill.operators.state.KeyGroups;
import io.batchmill.sampling.SamplingResponse;
import io.batchmill.wire.WireWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.LongToIntFunction;

/**
 * Measures how evenly the standard graph and batch spread over subtasks, and the throughput of the
 * operators that have only one subtask.
 */
final class ScaleBenchmarks {
  private static final int BATCHES = 50;
  private static final KeyGroups SHARDS = new KeyGroups(64);

  private ScaleBenchmarks() {}

  static void print() throws Exception {
    CoreGraphFeed graph = new CoreGraphFeed(CoreGraphFeed.KEYS);
    graph.load(Rmat.STANDARD, BenchmarkJobs.WINDOWS);
    System.out.println(
        "| Subtasks | Most edges held, over the mean | Most edges drawn, over the mean | Queries"
            + " and answers per batch |\n"
            + "|---|---|---|---|");
    for (int subtasks : new int[] {2, 8, 32}) {
      printSpread(graph, subtasks);
    }
    CoreGraphFeed dense = new CoreGraphFeed(Map.of("node-ids", "dense", "window", "1 s"));
    dense.load(Rmat.STANDARD, BenchmarkJobs.WINDOWS);
    System.out.printf(
        Locale.ROOT,
        "%nThe dictionary: %.1f M pairs per CPU second%n",
        Rmat.STANDARD.pairs() / dense.dictionarySeconds() / 1e6);
    Meter.rate(2, graph::planLastWindow);
    System.out.printf(
        Locale.ROOT,
        "The planner: %.1f M targets per CPU second%n",
        Meter.rate(3, graph::planLastWindow) / 1e6);
    OutputBenchmarks.print();
  }

  private static void printSpread(CoreGraphFeed graph, int subtasks) {
    LongToIntFunction owner =
        node -> SHARDS.owner(GraphStore.shardOf(node, SHARDS.count()), subtasks);
    long[] held = new long[subtasks];
    for (long pair : Rmat.STANDARD.window(0, 1)) {
      held[owner.applyAsInt(Rmat.src(pair))]++;
      held[owner.applyAsInt(Rmat.dst(pair))]++;
    }
    long[] drawn = new long[subtasks];
    LongAdder bytes = new LongAdder();
    for (int batch = 0; batch < BATCHES; batch++) {
      graph.sample(
          (request, server) -> {
            List<SamplingResponse> responses = new ArrayList<>();
            request
                .split(owner)
                .forEach(
                    (subtask, part) -> {
                      SamplingResponse response = server.apply(part);
                      drawn[subtask] += response.edges().size();
                      bytes.add(new WireWriter().put(part).put(response).size());
                      responses.add(response);
                    });
            return SamplingResponse.merge(request.sequenceNumber(), responses);
          });
    }
    System.out.printf(
        Locale.ROOT,
        "| %d | %.2f | %.2f | %d KB |%n",
        subtasks,
        skew(held),
        skew(drawn),
        bytes.sum() / BATCHES / 1000);
  }

  private static double skew(long[] counts) {
    LongSummaryStatistics statistics = Arrays.stream(counts).summaryStatistics();
    return statistics.getMax() / statistics.getAverage();
  }
}
