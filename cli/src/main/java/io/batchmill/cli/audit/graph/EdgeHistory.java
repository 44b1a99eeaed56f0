package io.batchmill.cli.audit.graph;

import io.batchmill.cli.audit.model.Arrival;
import io.batchmill.cli.audit.output.Batch;
import io.batchmill.options.OptionReader;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Every edge that a graph feed's input adds, with the time for which it lives. */
final class EdgeHistory {
  /** All that a batch shows of an edge. A field that {@code edge-fields} leaves out is null. */
  record EdgeKey(Link link, @Nullable Long id, @Nullable Long time, long features) {}

  final boolean showsIds;
  final boolean showsTimes;
  private final boolean showsMoreThanLinks;
  private final boolean replacesDuplicates;
  private final boolean sumsWeights;

  // After finish, both hold only adds, in the order of their earliest moments.
  private final Map<Link, List<EdgeUpdate>> byLink = new HashMap<>();
  private final Map<EdgeKey, List<EdgeUpdate>> byKey = new HashMap<>();

  /** Reads the job file itself, since the job holds these options in types of its sampling code. */
  EdgeHistory(OptionReader options) {
    showsIds = options.list("edge-fields").stream().anyMatch("id"::equalsIgnoreCase);
    showsTimes = options.list("edge-fields").stream().anyMatch("time"::equalsIgnoreCase);
    showsMoreThanLinks =
        showsIds
            || showsTimes
            || options.list("edge-fields").stream().anyMatch("features"::equalsIgnoreCase);
    replacesDuplicates = options.has("duplicates") && !options.isKeyword("duplicates", "keep");
    sumsWeights = options.isKeyword("duplicates", "sum");
  }

  void add(EdgeUpdate update) {
    byLink.computeIfAbsent(update.link, unused -> new ArrayList<>(1)).add(update);
  }

  /** Applies the deletes and the splits, once the arrivals have their latest ticks. */
  void finish(Function<Link, Answer> inTraining) {
    for (List<EdgeUpdate> updates : byLink.values()) {
      if (updates.size() > 1) {
        updates.sort(Comparator.comparing(update -> Moment.earliest(update.arrival)));
        Predicate<EdgeUpdate> removes =
            update -> update.isAdd ? replacesDuplicates : update.id == null;
        markPossibleRemovals(updates, removes);
        // Rows may name both kinds of split for one link. The graph of the neighbours has no
        // held-out add, so there one of those replaces nothing.
        for (Answer training : List.of(Answer.YES, Answer.NO)) {
          markSureRemovals(
              updates.stream().filter(each -> !each.isAdd || each.inTraining == training).toList(),
              removes);
        }
      }
      if (updates.stream().anyMatch(update -> !update.isAdd && update.id != null)) {
        updates.stream()
            .filter(update -> update.id != null)
            .collect(Collectors.groupingBy(update -> update.id))
            .values()
            .forEach(
                sameId -> {
                  markPossibleRemovals(sameId, update -> !update.isAdd);
                  markSureRemovals(sameId, update -> !update.isAdd);
                });
      }
      boolean orderIsCertain = updates.stream().allMatch(update -> update.arrival.isCertain());
      List<EdgeUpdate> lateDeletes =
          updates.stream()
              .filter(update -> !update.isAdd && update.time < update.arrival.earliestTick)
              .toList();
      updates.removeIf(update -> !update.isAdd);
      if (sumsWeights && updates.size() > 1) {
        sumWeights(
            updates.stream().filter(add -> add.inTraining == Answer.YES).toList(), orderIsCertain);
      }
      long livesUntil = Long.MIN_VALUE;
      for (EdgeUpdate add : updates) {
        livesUntil = Math.max(livesUntil, add.livesUntil());
        add.linkLivesUntil = livesUntil;
        add.lateDeletes = lateDeletes.isEmpty() ? List.of() : lateDeletes;
        add.inTraining = add.inTraining.and(inTraining.apply(add.link));
        if (showsMoreThanLinks) {
          byKey.computeIfAbsent(key(add), unused -> new ArrayList<>(1)).add(add);
        }
      }
    }
  }

  /** Gives each update the first removal that surely follows it. */
  private static void markSureRemovals(List<EdgeUpdate> updates, Predicate<EdgeUpdate> removes) {
    List<Arrival> removals = updates.stream().filter(removes).map(each -> each.arrival).toList();
    UnaryOperator<Moment> sure = firstAfter(removals, Moment::earliest, Moment::latest);
    for (EdgeUpdate update : updates) {
      update.surelyRemoved = update.surelyRemoved.min(sure.apply(Moment.latest(update.arrival)));
    }
  }

  /** Gives each update the first removal that may follow it. */
  private static void markPossibleRemovals(
      List<EdgeUpdate> updates, Predicate<EdgeUpdate> removes) {
    List<Arrival> removals = updates.stream().filter(removes).map(each -> each.arrival).toList();
    UnaryOperator<Moment> possible = firstAfter(removals, Moment::latest, Moment::earliest);
    for (EdgeUpdate update : updates) {
      update.maybeRemoved =
          update.maybeRemoved.min(possible.apply(Moment.earliest(update.arrival)));
    }
  }

  /** For a moment, finds the least {@code result} of the arrivals whose {@code bound} is later. */
  private static UnaryOperator<Moment> firstAfter(
      List<Arrival> arrivals, Function<Arrival, Moment> bound, Function<Arrival, Moment> result) {
    NavigableMap<Moment, Moment> least = new TreeMap<>(Map.of(Moment.NEVER, Moment.NEVER));
    arrivals.forEach(arrival -> least.put(bound.apply(arrival), result.apply(arrival)));
    Moment soFar = Moment.NEVER;
    for (Map.Entry<Moment, Moment> entry : least.descendingMap().entrySet()) {
      soFar = soFar.min(entry.getValue());
      entry.setValue(soFar);
    }
    return moment -> least.higherEntry(moment).getValue();
  }

  /** Under {@code duplicates: sum}, an add of weight 0 takes the weight of the edge it replaces. */
  private static void sumWeights(List<EdgeUpdate> adds, boolean orderIsCertain) {
    EdgeUpdate previous = null;
    for (EdgeUpdate add : adds) {
      if (add.hasWeight == Answer.NO && !orderIsCertain) {
        add.hasWeight = Answer.MAYBE;
      } else if (add.hasWeight == Answer.NO
          && previous != null
          && previous.surelyRemoved.equals(Moment.latest(add.arrival))) {
        boolean expired = previous.expiry <= add.arrival.earliestTick;
        add.hasWeight = previous.hasWeight.and(expired ? Answer.MAYBE : Answer.YES);
      }
      previous = add;
    }
  }

  /** Before {@link #finish}, a link's adds from one partition come in its order. */
  void forEachAdd(Consumer<EdgeUpdate> action) {
    byLink
        .values()
        .forEach(updates -> updates.stream().filter(update -> update.isAdd).forEach(action));
  }

  /** Whether some add differs from a sampled edge only by its features. */
  boolean hasWithOtherFeatures(EdgeKey key) {
    return byLink.getOrDefault(key.link(), List.of()).stream()
        .map(this::key)
        .anyMatch(
            other -> other.equals(new EdgeKey(key.link(), key.id(), key.time(), other.features())));
  }

  EdgeKey key(EdgeUpdate add) {
    return new EdgeKey(
        add.link, showsIds ? add.id : null, showsTimes ? add.time : null, add.features);
  }

  /** The adds that a sampled edge can be, by their earliest ticks and then their times. */
  List<EdgeUpdate> adds(EdgeKey key) {
    return showsMoreThanLinks
        ? byKey.getOrDefault(key, List.of())
        : byLink.getOrDefault(key.link(), List.of());
  }

  /** Whether the link may have an edge after all updates of a batch's tick. */
  boolean mayExist(Link link, Batch batch) {
    VisibleEdges graph = VisibleEdges.afterTick(batch);
    List<EdgeUpdate> adds = byLink.getOrDefault(link, List.of());
    int i = lastIndex(adds, add -> add.arrival.earliestTick <= batch.tick());
    while (i >= 0 && !graph.mayHave(adds.get(i).lifetime())) {
      i--;
    }
    return i >= 0;
  }

  /** An add by which the link surely has an edge after all updates of a tick. */
  Optional<EdgeUpdate> sureEdge(Link link, long tick) {
    List<EdgeUpdate> adds = byLink.getOrDefault(link, List.of());
    int last = lastIndex(adds, add -> add.arrival.earliestTick <= tick);
    for (int i = last; i >= 0 && adds.get(i).linkLivesUntil > tick; i--) {
      if (adds.get(i).arrival.latestTick() <= tick && adds.get(i).livesUntil() > tick) {
        return Optional.of(adds.get(i));
      }
    }
    return Optional.empty();
  }

  /** Finds by binary search the last item that passes a test, or -1. Those that pass come first. */
  static <T> int lastIndex(List<T> items, Predicate<T> test) {
    // No element compares as equal, so the search gives the insertion point.
    return -2 - Collections.binarySearch(items, null, (item, unused) -> test.test(item) ? -1 : 1);
  }
}
