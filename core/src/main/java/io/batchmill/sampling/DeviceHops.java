package io.batchmill.sampling;

import io.batchmill.adjacency.EdgeField;
import io.batchmill.columnar.Column;
import io.batchmill.columnar.FloatLists;
import io.batchmill.columnar.Table;
import io.batchmill.counts.Counts;
import io.batchmill.graph.GraphFeed;
import io.batchmill.graph.GraphSettings;
import io.batchmill.kernel.HopBackEnd;
import io.batchmill.kernel.HopRequest;
import io.batchmill.kernel.HopResult;
import io.batchmill.kernel.Kernels;
import io.batchmill.wire.WireWritable;
import io.batchmill.wire.WireWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * Samples the hops of many batches in one call of a device, if there is one and it can draw as the
 * feed does. An instance serves one thread.
 */
final class DeviceHops {

  private final HopBackEnd backEnd;
  private final Kernels cpu;
  private final boolean fitsFeed;
  private final HopRequests requests;
  private int batchesPerCall = 1;
  private long calls;

  /** Sampled subgraphs with their counts, which a failed call must not have added to. */
  record Sampled(List<PartialSubgraph> subgraphs, Counts counts) {}

  DeviceHops(GraphFeed feed, Kernels kernels) {
    GraphSettings graph = feed.graph();
    this.backEnd = HopBackEnd.of(kernels);
    this.cpu = backEnd.cpu();
    this.fitsFeed =
        graph.fanouts().hops() > 0
            && graph.drawsByRank()
            && !graph.features().onEdges()
            && !HeldOutPairs.areStored(feed);
    this.requests = new HopRequests(graph);
  }

  Kernels cpu() {
    return cpu;
  }

  /** Returns how many batches are worth gathering for the next call, and the most that it takes. */
  int batchesPerCall() {
    return mayUseDevice() ? batchesPerCall : 1;
  }

  private boolean mayUseDevice() {
    return fitsFeed && backEnd.hasDevice();
  }

  /** Adds all hops to subgraphs that have their seed nodes. It may return only the first ones. */
  Sampled addHops(
      List<PartialSubgraph> subgraphs, List<NeighbourSamplingStep> hops, GraphView view) {
    List<EdgeField> fields =
        requests.fields(PartialSubgraph.relationCount(subgraphs.get(0).planned()));
    Function<List<PartialSubgraph>, Sampled> onCpu =
        some -> {
          Sampled done = new Sampled(new ArrayList<>(), new Counts());
          for (int i = 0;
              i < some.size() && fitting(done.counts.get("sampled_edges"), fields) > 0;
              i++) {
            done.subgraphs.add(Sampler.runSteps(hops, some.get(i), view, cpu, done.counts));
          }
          return done;
        };
    if (!mayUseDevice()) {
      return onCpu.apply(subgraphs);
    }
    Sampled sampled =
        backEnd.sampleHops(
            subgraphs.stream().mapToLong(each -> each.layers().get(0).nodes().length).sum(),
            device -> {
              Sampled result =
                  toLayers(
                      subgraphs,
                      hops,
                      fields,
                      device.sampleHops(requests.allHops(subgraphs, hops, fields, view)));
              spotCheck(
                  result.subgraphs.get(0),
                  () -> onCpu.apply(subgraphs.subList(0, 1)).subgraphs.get(0));
              return result;
            },
            () -> onCpu.apply(subgraphs),
            done -> (double) done.subgraphs.size() / subgraphs.size());
    resize(sampled.counts.get("sampled_edges") / sampled.subgraphs.size(), fields);
    return sampled;
  }

  private static Sampled toLayers(
      List<PartialSubgraph> seeds,
      List<NeighbourSamplingStep> hops,
      List<EdgeField> fields,
      List<List<HopResult>> results) {
    Counts counts = new Counts();
    List<PartialSubgraph> subgraphs = new ArrayList<>();
    for (int batch = 0; batch < results.size(); batch++) {
      PartialSubgraph subgraph = seeds.get(batch);
      for (NeighbourSamplingStep hop : hops) {
        HopResult result = results.get(batch).get(hop.hop());
        int edges = result.from().length;
        hop.count(subgraph, edges, result.excluded(), counts);
        Column zeros = Column.constant(result.nodes().length, 0);
        subgraph =
            subgraph.with(
                new SubgraphLayer(
                    result.nodes(),
                    result.types().length == 0 ? zeros : Column.of(result.types()),
                    zeros,
                    result.from(),
                    result.starts(),
                    edgeTable(Column.constant(edges, 0), fields, result)));
      }
      subgraphs.add(subgraph);
    }
    return new Sampled(subgraphs, counts);
  }

  /** Answers requests of one step and tick from this subtask's shards, or only the first ones. */
  List<SamplingResponse> respond(SamplingStep step, List<SamplingRequest> all, GraphView view) {
    if (!mayUseDevice() || !(step instanceof NeighbourSamplingStep hop)) {
      return List.of(step.respond(all.get(0), view, cpu));
    }
    List<EdgeField> fields = requests.fields(all.get(0).relationCount());
    Supplier<List<SamplingResponse>> onCpu =
        () -> {
          List<SamplingResponse> done = new ArrayList<>();
          while (done.size() < all.size() && fitting(edgesOf(done), fields) > 0) {
            done.add(step.respond(all.get(done.size()), view, cpu));
          }
          return done;
        };
    List<SamplingResponse> responses =
        backEnd.sampleHops(
            all.stream().mapToLong(SamplingRequest::size).sum(),
            device -> {
              List<List<HopResult>> results =
                  device.sampleHops(requests.oneHop(all, hop, fields, view));
              List<SamplingResponse> answers =
                  IntStream.range(0, results.size())
                      .mapToObj(i -> toResponse(all.get(i), fields, results.get(i).get(0)))
                      .toList();
              spotCheck(answers.get(0), () -> step.respond(all.get(0), view, cpu));
              return answers;
            },
            onCpu,
            done -> (double) done.size() / all.size());
    resize(edgesOf(responses) / responses.size(), fields);
    return responses;
  }

  private static long edgesOf(List<SamplingResponse> responses) {
    return responses.stream().mapToLong(response -> response.edges().size()).sum();
  }

  private static SamplingResponse toResponse(
      SamplingRequest request, List<EdgeField> fields, HopResult result) {
    return request.toResponse(
        result.starts(),
        edgeTable(Column.of(result.nodes()), fields, result),
        FloatLists.NONE,
        result.excluded());
  }

  private static Table edgeTable(Column neighbours, List<EdgeField> fields, HopResult result) {
    return EdgeField.tableOf(
        field ->
            field == EdgeField.NEIGHBOUR
                ? neighbours
                : fields.contains(field)
                    ? Column.of(result.columns().get(fields.indexOf(field)))
                    : Column.constant(neighbours.size(), 0));
  }

  /**
   * A device's compiler can be wrong without an error. So the CPU repeats a batch of the calls
   * number 1, 2, 4, 8 and so on, which soon costs nothing.
   */
  private void spotCheck(WireWritable sampled, Supplier<WireWritable> onCpu) {
    if (Long.bitCount(++calls) == 1
        && !Arrays.equals(
            new WireWriter().put(sampled).toBytes(), new WireWriter().put(onCpu.get()).toBytes())) {
      throw new IllegalStateException(
          "the device sampled other edges than the cpu; update its driver or set kernels: cpu");
    }
  }

  private void resize(long edgesPerBatch, List<EdgeField> fields) {
    batchesPerCall =
        (int) Math.max(1, Math.min(HopRequest.MAX_BATCHES, fitting(edgesPerBatch, fields)));
  }

  /** Returns how many times these edges fit into the results of one call. */
  private static long fitting(long edges, List<EdgeField> fields) {
    return HopRequest.MAX_VALUES / (1 + edges * (1 + fields.size()));
  }
}
