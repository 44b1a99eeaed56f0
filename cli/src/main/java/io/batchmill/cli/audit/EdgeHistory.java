package io.batchmill.cli.audit;

import static io.batchmill.cli.audit.Arrival.BY_EARLIEST;
import static io.batchmill.cli.audit.Arrival.BY_LATEST;
import static io.batchmill.cli.audit.Arrival.IN_TICK;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.BinaryOperator;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Every add of a graph feed, with the ticks between which it lives. Where idleness leaves the order
 * of an add and a delete open, an edge has a time when it may be gone and one when it surely is.
 */
final class EdgeHistory {
  /** The edges that one delete removes. */
  record Link(int relation, int src, int dst) {
    GraphModel.Ends ends() {
      return GraphModel.Ends.of(src, dst);
    }
  }

  /** An add or a delete. */
  static final class Update {
    final Arrival arrival;
    final boolean adds;

    /** Null for a delete of all copies. */
    final @Nullable Long id;

    /** The start of the first window that is past this add's retention. */
    final long expiry;

    /** Whether its weight lets it be drawn. */
    Chance hasWeight;

    /** The first update that surely removes this add. */
    @Nullable Arrival removedBy;

    /** The first update that may. */
    @Nullable Arrival mayBeRemovedBy;

    /** The highest {@link #safeUntil} of its link's adds up to this one. */
    long linkSafeUntil;

    Update(Arrival arrival, boolean adds, @Nullable Long id, long expiry, boolean hasWeight) {
      this.arrival = arrival;
      this.adds = adds;
      this.id = id;
      this.expiry = expiry;
      this.hasWeight = hasWeight ? Chance.YES : Chance.NO;
    }

    /** The first tick at which this add may be gone. */
    long safeUntil() {
      return mayBeRemovedBy == null ? expiry : Math.min(expiry, mayBeRemovedBy.earliest);
    }

    View.Life life() {
      return new View.Life(
          arrival.earliest,
          arrival.time,
          expiry,
          removedBy == null ? Arrival.NEVER : removedBy.latest,
          removedBy == null ? Arrival.NEVER : removedBy.time);
    }
  }

  /** What a batch shows of an edge; null stands for a field that it does not have. */
  record Shown(Link link, @Nullable Long id, @Nullable Long time) {}

  private final GraphRules rules;
  private final Map<Link, List<Update>> byLink = new HashMap<>();
  private final Map<Shown, List<Update>> byFields = new HashMap<>();

  EdgeHistory(GraphRules rules) {
    this.rules = rules;
  }

  void add(Link link, Update update) {
    byLink.computeIfAbsent(link, unused -> new ArrayList<>(1)).add(update);
  }

  /** Works out the life of each add, once the arrivals have their latest ticks. */
  void close() {
    byLink.forEach(
        (link, updates) -> {
          updates.sort(Comparator.comparing(update -> update.arrival, BY_EARLIEST));
          if (updates.size() > 1) {
            remove(updates, update -> update.adds ? rules.replacesDuplicates() : update.id == null);
            if (updates.stream().anyMatch(update -> !update.adds && update.id != null)) {
              updates.stream()
                  .filter(update -> update.id != null)
                  .collect(Collectors.groupingBy(update -> update.id))
                  .values()
                  .forEach(sameId -> remove(sameId, update -> !update.adds));
            }
          }
          boolean certain = updates.stream().allMatch(update -> update.arrival.isCertain());
          updates.removeIf(update -> !update.adds);
          if (rules.sumsWeights()) {
            sumWeights(updates, certain);
          }
          long safeUntil = Long.MIN_VALUE;
          for (Update add : updates) {
            safeUntil = Math.max(safeUntil, add.safeUntil());
            add.linkSafeUntil = safeUntil;
            if (rules.showsIds() || rules.showsTimes()) {
              byFields.computeIfAbsent(shown(link, add), unused -> new ArrayList<>(1)).add(add);
            }
          }
        });
  }

  /** An add of weight 0 has the weight of the one that it replaces. */
  private static void sumWeights(List<Update> adds, boolean orderIsCertain) {
    for (int i = 0; i < adds.size() && adds.size() > 1; i++) {
      Update add = adds.get(i);
      if (add.hasWeight == Chance.NO && !orderIsCertain) {
        add.hasWeight = Chance.MAYBE;
      } else if (add.hasWeight == Chance.NO
          && i > 0
          && add.arrival.equals(adds.get(i - 1).removedBy)) {
        Update old = adds.get(i - 1);
        add.hasWeight =
            old.hasWeight.and(old.expiry > add.arrival.earliest ? Chance.YES : Chance.MAYBE);
      }
    }
  }

  private static void remove(List<Update> updates, Predicate<Update> removes) {
    List<Arrival> early = updates.stream().filter(removes).map(update -> update.arrival).toList();
    List<Arrival> late = early.stream().sorted(BY_LATEST).toList();
    List<Arrival> surest = leastFromEach(early, BY_LATEST);
    List<Arrival> soonest = leastFromEach(late, BY_EARLIEST);
    for (Update update : updates) {
      Arrival add = update.arrival;
      int surelyAfter =
          Search.leading(early, other -> !precedes(add.latest, add, other.earliest, other));
      if (surelyAfter < early.size()
          && (update.removedBy == null
              || BY_LATEST.compare(surest.get(surelyAfter), update.removedBy) < 0)) {
        update.removedBy = surest.get(surelyAfter);
      }
      int maybeAfter =
          Search.leading(late, other -> !precedes(add.earliest, add, other.latest, other));
      if (maybeAfter < late.size()
          && (update.mayBeRemovedBy == null
              || BY_EARLIEST.compare(soonest.get(maybeAfter), update.mayBeRemovedBy) < 0)) {
        update.mayBeRemovedBy = soonest.get(maybeAfter);
      }
    }
  }

  private static boolean precedes(long tick, Arrival one, long otherTick, Arrival other) {
    return tick < otherTick || (tick == otherTick && IN_TICK.compare(one, other) < 0);
  }

  /** For each index, the least element from there on. */
  private static List<Arrival> leastFromEach(List<Arrival> arrivals, Comparator<Arrival> order) {
    List<Arrival> least = new ArrayList<>(arrivals);
    for (int i = least.size() - 2; i >= 0; i--) {
      least.set(i, BinaryOperator.minBy(order).apply(least.get(i), least.get(i + 1)));
    }
    return least;
  }

  /** Each link with its adds. */
  void forEach(BiConsumer<Link, List<Update>> action) {
    byLink.forEach(action);
  }

  Shown shown(Link link, Update add) {
    return new Shown(
        link, rules.showsIds() ? add.id : null, rules.showsTimes() ? add.arrival.time : null);
  }

  /** The adds that look like this, by their earliest ticks and then their times. */
  List<Update> adds(Shown shown) {
    return rules.showsIds() || rules.showsTimes()
        ? byFields.getOrDefault(shown, List.of())
        : byLink.getOrDefault(shown.link(), List.of());
  }

  boolean mayLive(Link link, View view) {
    List<Update> adds = byLink.getOrDefault(link, List.of());
    int i = Search.leading(adds, add -> add.arrival.earliest <= view.lastTick()) - 1;
    while (i >= 0 && view.hindrance(adds.get(i).life()) != null) {
      i--;
    }
    return i >= 0;
  }

  /** An add by which the link surely exists at the end of a tick. */
  Optional<Arrival> living(Link link, long tick) {
    List<Update> adds = byLink.getOrDefault(link, List.of());
    for (int i = Search.leading(adds, add -> add.arrival.earliest <= tick) - 1;
        i >= 0 && adds.get(i).linkSafeUntil > tick;
        i--) {
      if (adds.get(i).arrival.latest <= tick && adds.get(i).safeUntil() > tick) {
        return Optional.of(adds.get(i).arrival);
      }
    }
    return Optional.empty();
  }
}
