package io.batchmill.cli.audit.graph;

import io.batchmill.cli.audit.model.Arrival;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Every row of a graph feed's node features. */
final class FeatureHistory {
  /** One row. Its features are a digest, or null if it is a delete. */
  static final class Version {
    final int node;
    final Arrival arrival;
    final @Nullable Long features;

    // The ticks in which a later version may have, and surely has, taken its place.
    long maybeReplaced = Arrival.NEVER;
    long surelyReplaced = Arrival.NEVER;

    /** It may have come so late that {@code retention} had dropped a later delete of its node. */
    boolean mayOutliveDelete;

    Version(int node, Arrival arrival, @Nullable Long features) {
      this.node = node;
      this.arrival = arrival;
      this.features = features;
    }
  }

  /** After {@link #finish}, a node's versions are in order of time, and then of arrival. */
  final Map<Integer, List<Version>> byNode = new HashMap<>();

  void add(int node, Arrival arrival, @Nullable Long features) {
    byNode
        .computeIfAbsent(node, unused -> new ArrayList<>(1))
        .add(new Version(node, arrival, features));
  }

  List<Version> of(int node) {
    return byNode.getOrDefault(node, List.of());
  }

  /** Works out when each version ends, once the arrivals have their latest ticks. */
  void finish(GraphModel model) {
    OptionalLong retention = model.retention.shortest();
    for (List<Version> versions : byNode.values()) {
      versions.sort(
          Comparator.comparingLong((Version version) -> version.arrival.time)
              .thenComparing(version -> Moment.earliest(version.arrival)));
      boolean orderIsKnown =
          IntStream.range(1, versions.size())
              .allMatch(i -> isKnownOrder(versions.get(i - 1).arrival, versions.get(i).arrival));
      long earliestLater = Arrival.NEVER;
      long latestLater = Arrival.NEVER;
      long deleteIsDropped = Arrival.NEVER;
      for (int i = versions.size() - 1; i >= 0; i--) {
        Version version = versions.get(i);
        Arrival arrival = version.arrival;
        version.mayOutliveDelete =
            deleteIsDropped != Arrival.NEVER && deleteIsDropped <= arrival.latestTick();
        version.maybeReplaced =
            orderIsKnown ? Math.max(arrival.earliestTick, earliestLater) : arrival.earliestTick;
        if (orderIsKnown && !version.mayOutliveDelete) {
          version.surelyReplaced = Math.max(arrival.latestTick(), latestLater);
        }
        earliestLater = Math.min(earliestLater, arrival.earliestTick);
        latestLater = Math.min(latestLater, arrival.latestTick());
        if (version.features == null && retention.isPresent()) {
          deleteIsDropped =
              model.windowAfter(arrival.time + retention.getAsLong() + model.retention.history);
        }
      }
    }
  }

  /** Rows with equal times change order only if idleness has moved one to a later tick. */
  static boolean isKnownOrder(Arrival one, Arrival other) {
    return one.time != other.time
        || (one.isCertain() && other.isCertain())
        || one.partition() == other.partition();
  }
}
