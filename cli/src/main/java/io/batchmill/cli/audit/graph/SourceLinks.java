package io.batchmill.cli.audit.graph;

import io.batchmill.cli.audit.output.Batch;
import io.batchmill.graph.NegativeSettings;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds the links by which {@code negative-check} keeps a node from being a target's negative. */
final class SourceLinks {
  private record LinkAtTime(Link link, long time) {}

  final boolean checksSameTime;
  private final GraphModel model;
  private final List<EdgeHistory> histories;
  private final Map<LinkAtTime, List<EdgeUpdate>> byTime = new HashMap<>();

  SourceLinks(GraphModel model) {
    this.model = model;
    this.checksSameTime =
        model.graph.negativeSampling().check() == NegativeSettings.Check.SAME_TIME;
    this.histories = List.of(model.history, model.targetLinks);
    if (checksSameTime) {
      for (EdgeHistory history : histories) {
        history.forEachAdd(
            add ->
                byTime
                    .computeIfAbsent(
                        new LinkAtTime(add.link, add.time), unused -> new ArrayList<>(1))
                    .add(add));
      }
    }
  }

  /** An add or a target that surely rules a node out. */
  Optional<EdgeUpdate> sureLink(Pair target, int node, Batch batch) {
    for (Link link : links(target, node)) {
      Optional<EdgeUpdate> found =
          checksSameTime
              ? atTime(link, target).filter(add -> isStored(add, batch) == Answer.YES).findFirst()
              : model
                  .history
                  .sureEdge(link, batch.tick())
                  .or(() -> model.targetLinks.sureEdge(link, batch.tick()));
      if (found.isPresent()) {
        return found;
      }
    }
    return Optional.empty();
  }

  boolean isSurelyUnlinked(Pair target, int node, Batch batch) {
    return node != target.src()
        && links(target, node).stream()
            .noneMatch(
                link ->
                    checksSameTime
                        ? atTime(link, target).anyMatch(add -> isStored(add, batch) != Answer.NO)
                        : histories.stream().anyMatch(history -> history.mayExist(link, batch)));
  }

  private Stream<EdgeUpdate> atTime(Link link, Pair target) {
    return byTime.getOrDefault(new LinkAtTime(link, target.time()), List.of()).stream();
  }

  /** A deleted link counts too, unless its target is so late that the job has dropped it. */
  private Answer isStored(EdgeUpdate add, Batch batch) {
    long oldestStored = batch.window() - model.retention.history;
    long horizon = model.timeline.windowOf(oldestStored);
    return add.expiry <= oldestStored
        ? Answer.NO
        : Answer.of(
            add.arrival.latestTick() <= batch.tick() && add.maybeRemoved.tick() >= horizon,
            add.arrival.earliestTick <= batch.tick() && add.surelyRemoved.tick() >= horizon);
  }

  private List<Link> links(Pair target, int node) {
    Link forward = model.link(target.relation(), target.src(), node);
    return model.graph.undirected()
        ? List.of(forward, model.link(target.relation(), node, target.src()))
        : List.of(forward);
  }
}
