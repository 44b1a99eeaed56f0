package io.batchmill.sampling;

import io.batchmill.adjacency.GraphSnapshot;
import io.batchmill.adjacency.NodeChanges;
import io.batchmill.adjacency.NodeList;
import io.batchmill.kernel.Kernels;
import io.batchmill.window.Windows;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Answers the requests of one {@link SamplingStep} from the snapshots of one subtask's shards.
 *
 * <p>The first step of a feed keeps each request until every subtask's {@link GraphWriter} has
 * published its tick. So no later step is ever ahead of a writer, and none has to wait.
 *
 * @param <R> the address that a response is sent back to
 */
public final class ShardServer<R> {
  private final SamplingStep step;
  private final DeviceHops device;
  private final SharedSnapshots snapshots;
  private final NodeList nodes;
  private final long[] publishedTicks;
  private final NavigableMap<Long, List<NodeChanges>> nodeChanges = new TreeMap<>();
  private final NavigableMap<Long, List<PendingRequest<R>>> pending = new TreeMap<>();
  private long requestWatermark = Long.MIN_VALUE;
  private long viewTick;
  private @Nullable GraphView view;

  private record PendingRequest<R>(SamplingRequest request, R replyTo) {}

  /**
   * Makes the server of a step.
   *
   * @param writers how many writers report their progress: all to the first step, none to the
   *     others
   */
  public ShardServer(
      SamplingStep step, Kernels kernels, SharedSnapshots snapshots, NodeList nodes, int writers) {
    this.step = step;
    this.device = new DeviceHops(step.feed(), kernels);
    this.snapshots = snapshots;
    this.nodes = nodes;
    this.publishedTicks = new long[writers];
    Arrays.fill(publishedTicks, Long.MIN_VALUE);
  }

  public void onProgress(GraphProgress progress) {
    if (progress.published()) {
      publishedTicks[progress.subtask()] = progress.tick();
    } else {
      nodeChanges.computeIfAbsent(progress.tick(), tick -> new ArrayList<>()).add(progress.nodes());
    }
  }

  public void addRequest(SamplingRequest request, R replyTo) {
    pending
        .computeIfAbsent(request.tick(), tick -> new ArrayList<>())
        .add(new PendingRequest<>(request, replyTo));
  }

  /** Records that all requests up to this tick have arrived. */
  public void onRequestWatermark(long tick) {
    requestWatermark = tick;
  }

  /**
   * Answers the requests that are due. The list of nodes has only one version, so a tick is due
   * once no request of an earlier one can arrive.
   */
  public void advance(BiConsumer<SamplingResponse, R> reply) {
    long firstOpen = Math.min(requestWatermark, Windows.END - 1) + 1;
    long lastDue = Math.min(firstOpen, Arrays.stream(publishedTicks).min().orElse(firstOpen));
    while (!pending.isEmpty() && pending.firstKey() <= lastDue) {
      Map.Entry<Long, List<PendingRequest<R>>> due = pending.pollFirstEntry();
      applyNodeChangesUpTo(due.getKey());
      answer(due.getKey(), due.getValue(), reply);
    }
    applyNodeChangesUpTo(pending.isEmpty() ? firstOpen : Math.min(firstOpen, pending.firstKey()));
  }

  private void applyNodeChangesUpTo(long tick) {
    while (!nodeChanges.isEmpty() && nodeChanges.firstKey() <= tick) {
      nodeChanges.pollFirstEntry().getValue().forEach(nodes::apply);
    }
  }

  private void answer(
      long tick, List<PendingRequest<R>> due, BiConsumer<SamplingResponse, R> reply) {
    try (GraphSnapshot snapshot = snapshots.share(tick)) {
      GraphView graph =
          view != null && viewTick == tick ? view.with(snapshot) : new GraphView(snapshot, nodes);
      view = graph;
      viewTick = tick;
      for (int done = 0; done < due.size(); ) {
        List<SamplingRequest> requests =
            due.subList(done, Math.min(due.size(), done + device.batchesPerCall())).stream()
                .map(PendingRequest::request)
                .toList();
        for (SamplingResponse response : device.respond(step, requests, graph)) {
          reply.accept(response, due.get(done++).replyTo());
        }
      }
    }
  }

  /** Returns whether more requests could share a call of the device with the pending ones. */
  public boolean canWaitForMoreRequests() {
    return pending.size() == 1 && pending.firstEntry().getValue().size() < device.batchesPerCall();
  }

  /** Returns the last tick whose requests have all been answered. */
  public long outputWatermark() {
    return pending.isEmpty()
        ? requestWatermark
        : Math.min(requestWatermark, pending.firstKey() - 1);
  }

  /**
   * Throws unless every request has been answered. That holds at an aligned checkpoint barrier,
   * because the updates that a request needs are sent before it, so a server needs no state.
   */
  public void checkAllAnswered() {
    if (!pending.isEmpty()) {
      throw new IllegalStateException(
          "a checkpoint found unanswered sampling requests; checkpoints must be aligned and exactly-once");
    }
  }
}
