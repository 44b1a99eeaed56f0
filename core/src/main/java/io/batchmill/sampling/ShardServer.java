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
 * Answers the requests of one {@link SamplingStep} from the shards that one subtask owns. It holds
 * a single version of the graph, so it applies a tick's updates only when no request that must not
 * see them can still arrive.
 *
 * @param <R> the address that a response is sent back to
 */
public final class ShardServer<R> {
  private static final int HEAP_BUDGET_ROWS = 1 << 21;

  private final SamplingStep step;
  private final Kernels kernels;
  private final int rowsPerLaunch;
  private final @Nullable GraphShard[] shards;
  private final List<GraphShard> ownedShards = new ArrayList<>();
  private final NavigableMap<Long, List<PendingRequest<R>>> pending = new TreeMap<>();
  private long updateWatermark = Long.MIN_VALUE;
  private long requestWatermark = Long.MIN_VALUE;
  private long appliedTick = Long.MIN_VALUE;

  private record PendingRequest<R>(SamplingRequest request, R replyTo) {}

  /** Restores each shard that this subtask owns from its store. */
  public ShardServer(
      SamplingStep step, Kernels kernels, int shardCount, Map<Integer, StateStore> stores) {
    this.step = step;
    this.kernels = kernels;
    this.rowsPerLaunch =
        step.maxDrawsPerRow() == 0 ? 0 : kernels.elementsPerLaunch() / step.maxDrawsPerRow();
    this.shards = new GraphShard[shardCount];
    stores.forEach(
        (number, store) -> {
          GraphShard shard =
              new GraphShard(step.adjacencySettings(), store, HEAP_BUDGET_ROWS / stores.size());
          shards[number] = shard;
          ownedShards.add(shard);
        });
  }

  public void addUpdates(int shard, long tick, EdgeUpdates updates) {
    shard(shard).add(tick, updates);
  }

  public void addRequest(SamplingRequest request, R replyTo) {
    pending
        .computeIfAbsent(request.tick(), tick -> new ArrayList<>())
        .add(new PendingRequest<>(request, replyTo));
  }

  /** Records that all updates up to this tick have arrived. */
  public void onUpdateWatermark(long tick) {
    updateWatermark = tick;
  }

  /** Records that all requests up to this tick have arrived. */
  public void onRequestWatermark(long tick) {
    requestWatermark = tick;
  }

  /**
   * Answers the requests whose updates are complete, then applies the updates that every remaining
   * or future request may see.
   */
  public void advance(BiConsumer<SamplingResponse, R> reply) {
    if (requestWatermark == Long.MIN_VALUE) {
      return;
    }
    long firstOpen = Math.min(requestWatermark, Windows.END - 1) + 1;
    while (!pending.isEmpty()
        && pending.firstKey() <= firstOpen
        && step.lastVisibleTick(pending.firstKey()) <= updateWatermark) {
      Map.Entry<Long, List<PendingRequest<R>>> due = pending.pollFirstEntry();
      applyUpTo(step.lastVisibleTick(due.getKey()));
      ownedShards.forEach(shard -> shard.enterWindowOf(due.getKey()));
      for (List<PendingRequest<R>> launch : groupIntoLaunches(due.getValue())) {
        List<SamplingRequest> requests = launch.stream().map(PendingRequest::request).toList();
        List<SamplingResponse> responses =
            respond(SamplingRequest.join(requests)).splitAmong(requests);
        for (int i = 0; i < responses.size(); i++) {
          reply.accept(responses.get(i), launch.get(i).replyTo());
        }
      }
    }
    applyUpTo(
        Math.min(
            updateWatermark,
            step.lastVisibleTick(
                pending.isEmpty() ? firstOpen : Math.min(firstOpen, pending.firstKey()))));
  }

  /** Returns whether the pending requests fill at most half of a device's kernel launch. */
  public boolean canWaitForMoreRequests() {
    return pending.size() == 1
        && 2L
                * pending.firstEntry().getValue().stream()
                    .mapToInt(entry -> entry.request().size())
                    .sum()
            <= rowsPerLaunch;
  }

  /** Groups the requests of a tick that have the same relation and fit into one kernel launch. */
  private List<List<PendingRequest<R>>> groupIntoLaunches(List<PendingRequest<R>> due) {
    due.sort(Comparator.comparingInt(entry -> entry.request().relation()));
    List<List<PendingRequest<R>>> launches = new ArrayList<>();
    for (int from = 0, to = 0; from < due.size(); from = to) {
      SamplingRequest first = due.get(to++).request();
      long rows = first.size();
      while (to < due.size()
          && due.get(to).request().relation() == first.relation()
          && rows + due.get(to).request().size() <= rowsPerLaunch) {
        rows += due.get(to++).request().size();
      }
      launches.add(due.subList(from, to));
    }
    return launches;
  }

  private void applyUpTo(long tick) {
    if (tick > appliedTick) {
      ownedShards.forEach(shard -> shard.applyUpTo(tick));
      appliedTick = tick;
    }
  }

  private SamplingResponse respond(SamplingRequest request) {
    return step.respond(
        request,
        new Neighbourhoods(request.nodes(), request.edgeSets(), shards.length, this::shard),
        kernels);
  }

  private GraphShard shard(int number) {
    return requireNonNull(
        shards[number],
        "this subtask does not own the shard; all operators of a graph feed need the same parallelism");
  }

  /** Returns the last tick whose requests have all been answered. */
  public long outputWatermark() {
    return pending.isEmpty()
        ? requestWatermark
        : Math.min(requestWatermark, pending.firstKey() - 1);
  }

  public GraphShard.Size size() {
    return ownedShards.stream()
        .map(GraphShard::size)
        .reduce(new GraphShard.Size(0, 0, 0, 0), GraphShard.Size::plus);
  }

  /**
   * Saves the shards. Requests are not saved: the updates that a request needs are sent before it,
   * so every request has been answered at an aligned checkpoint barrier.
   */
  public void save() {
    if (!pending.isEmpty()) {
      throw new IllegalStateException(
          "a checkpoint found unanswered sampling requests; checkpoints must be aligned and exactly-once");
    }
    ownedShards.forEach(GraphShard::save);
  }
}
