package io.batchmill.sampling;

import static java.util.Objects.requireNonNull;

import io.batchmill.adjacency.EdgeUpdates;
import io.batchmill.adjacency.GraphShard;
import io.batchmill.adjacency.Neighbourhoods;
import io.batchmill.kernel.Kernels;
import io.batchmill.state.StateStore;
import io.batchmill.window.Windows;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * One subtask's shards of one round. It holds a single version of the graph, and moves it on only
 * when no query for an earlier tick can still come.
 */
public final class ShardServer<R> {
  private static final int HEAP_BUDGET = 1 << 21;

  private final SamplingStep step;
  private final Kernels kernels;
  private final int rowsPerLaunch;
  private final @Nullable GraphShard[] shards;
  private final List<GraphShard> owned = new ArrayList<>();
  private final NavigableMap<Long, List<Waiting<R>>> waiting = new TreeMap<>();
  private long updatesClosed = Long.MIN_VALUE;
  private long queriesClosed = Long.MIN_VALUE;
  private long applied = Long.MIN_VALUE;

  private record Waiting<R>(SamplingRequest query, R replyTo) {}

  /** Takes the store of each shard that this subtask owns. */
  public ShardServer(
      SamplingStep step, Kernels kernels, int shardCount, Map<Integer, StateStore> stores) {
    this.step = step;
    this.kernels = kernels;
    this.rowsPerLaunch =
        step.mostDrawsPerRow() == 0 ? 0 : kernels.elementsPerLaunch() / step.mostDrawsPerRow();
    this.shards = new GraphShard[shardCount];
    stores.forEach(
        (number, store) -> {
          GraphShard shard =
              new GraphShard(step.adjacencySettings(), store, HEAP_BUDGET / stores.size());
          shards[number] = shard;
          owned.add(shard);
        });
  }

  public void addUpdates(int shard, long tick, EdgeUpdates updates) {
    shard(shard).add(tick, updates);
  }

  public void addRequest(SamplingRequest request, R replyTo) {
    waiting
        .computeIfAbsent(request.tick(), tick -> new ArrayList<>())
        .add(new Waiting<>(request, replyTo));
  }

  /** All updates up to this tick have come. */
  public void onUpdateWatermark(long tick) {
    updatesClosed = tick;
  }

  /** All queries up to this tick have come. */
  public void onRequestWatermark(long tick) {
    queriesClosed = tick;
  }

  /** Answers what can be answered, and applies the updates that no query can object to. */
  public void advance(BiConsumer<SamplingResponse, R> reply) {
    if (queriesClosed == Long.MIN_VALUE) {
      return;
    }
    long firstOpen = Math.min(queriesClosed, Windows.END - 1) + 1;
    while (!waiting.isEmpty()
        && waiting.firstKey() <= firstOpen
        && step.lastVisibleTick(waiting.firstKey()) <= updatesClosed) {
      Map.Entry<Long, List<Waiting<R>>> due = waiting.pollFirstEntry();
      applyUpTo(step.lastVisibleTick(due.getKey()));
      owned.forEach(shard -> shard.enterWindowOf(due.getKey()));
      for (List<Waiting<R>> launch : launches(due.getValue())) {
        List<SamplingRequest> requests = launch.stream().map(Waiting::query).toList();
        List<SamplingResponse> responses =
            answer(SamplingRequest.join(requests)).splitAmong(requests);
        for (int i = 0; i < responses.size(); i++) {
          reply.accept(responses.get(i), launch.get(i).replyTo());
        }
      }
    }
    applyUpTo(
        Math.min(
            updatesClosed,
            step.lastVisibleTick(
                waiting.isEmpty() ? firstOpen : Math.min(firstOpen, waiting.firstKey()))));
  }

  /** Whether a device would have room for more queries in the launch of those that wait. */
  public boolean launchHasRoom() {
    return waiting.size() == 1
        && 2L
                * waiting.firstEntry().getValue().stream()
                    .mapToInt(asked -> asked.query().size())
                    .sum()
            <= rowsPerLaunch;
  }

  /** Puts the queries of a tick together, as far as they share a relation and fit a launch. */
  private List<List<Waiting<R>>> launches(List<Waiting<R>> due) {
    due.sort(Comparator.comparingInt(asked -> asked.query().relation()));
    List<List<Waiting<R>>> launches = new ArrayList<>();
    for (int from = 0, to = 0; from < due.size(); from = to) {
      SamplingRequest first = due.get(to++).query();
      long rows = first.size();
      while (to < due.size()
          && due.get(to).query().relation() == first.relation()
          && rows + due.get(to).query().size() <= rowsPerLaunch) {
        rows += due.get(to++).query().size();
      }
      launches.add(due.subList(from, to));
    }
    return launches;
  }

  private void applyUpTo(long tick) {
    if (tick > applied) {
      owned.forEach(shard -> shard.applyUpTo(tick));
      applied = tick;
    }
  }

  private SamplingResponse answer(SamplingRequest request) {
    return step.respond(
        request,
        new Neighbourhoods(request.nodes(), request.lanes(), shards.length, this::shard),
        kernels);
  }

  private GraphShard shard(int number) {
    return requireNonNull(
        shards[number],
        "a shard is not where it should be; all stages of a graph feed need the same parallelism");
  }

  /** The last tick whose queries have all been answered. */
  public long outputWatermark() {
    return waiting.isEmpty() ? queriesClosed : Math.min(queriesClosed, waiting.firstKey() - 1);
  }

  public GraphShard.Size size() {
    return owned.stream()
        .map(GraphShard::size)
        .reduce(new GraphShard.Size(0, 0, 0, 0), GraphShard.Size::plus);
  }

  /** A query's updates are sent before it, so none is left waiting at an aligned barrier. */
  public void save() {
    if (!waiting.isEmpty()) {
      throw new IllegalStateException(
          "a checkpoint found queries unanswered; checkpoints must be aligned and exactly-once");
    }
    owned.forEach(GraphShard::save);
  }
}
