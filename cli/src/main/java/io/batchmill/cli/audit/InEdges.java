package io.batchmill.cli.audit;

import io.batchmill.feed.Splits;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The edges that can ever be drawn for each node, in the order of {@code strategy: recent}. */
final class InEdges {
  /** The edges of a node that share a fanout. */
  record Row(int node, int fanoutList) {}

  /**
   * One add.
   *
   * @param drawable whether its split and its weight let it be a neighbour
   */
  record Entry(EdgeHistory.Link link, EdgeHistory.Update add, Chance drawable) {}

  private static final int LEAF = 16;
  private static final Comparator<Entry> OLDEST_FIRST =
      Comparator.comparingLong((Entry entry) -> entry.add().arrival.time)
          .thenComparingLong(entry -> entry.add().arrival.earliest)
          .thenComparingLong(entry -> entry.add().arrival.position);

  /**
   * A part of a row. Its life and link let a search pass over a hub's later, deleted, expired and
   * excluded edges without a look at each.
   *
   * @param link the one that all its edges have, if there is one
   * @param halves the newer first; none for a leaf
   */
  private record Span(
      List<Entry> entries, View.Life life, EdgeHistory.@Nullable Link link, List<Span> halves) {
    static Span of(List<Entry> entries) {
      int size = entries.size();
      List<Span> halves =
          size <= LEAF
              ? List.of()
              : List.of(of(entries.subList(size / 2, size)), of(entries.subList(0, size / 2)));
      EdgeHistory.Link first = entries.get(0).link();
      return new Span(
          entries,
          (halves.isEmpty()
                  ? entries.stream().map(entry -> entry.add().life())
                  : halves.stream().map(Span::life))
              .reduce(View.Life::union)
              .orElseThrow(),
          entries.stream().allMatch(entry -> entry.link().equals(first)) ? first : null,
          halves);
    }

    boolean visit(View view, Exclusion exclusion, Predicate<Entry> goOn) {
      if (view.hindrance(life) != null || (link != null && exclusion.hidesPair(link))) {
        return true;
      } else if (!halves.isEmpty()) {
        return halves.get(0).visit(view, exclusion, goOn)
            && halves.get(1).visit(view, exclusion, goOn);
      }
      for (int i = entries.size() - 1; i >= 0; i--) {
        Entry entry = entries.get(i);
        if (view.hindrance(entry.add().life()) == null
            && !exclusion.hidesPair(entry.link())
            && !goOn.test(entry)) {
          return false;
        }
      }
      return true;
    }
  }

  private final Map<Row, Span> rows = new HashMap<>();

  InEdges(GraphModel model, Ties splits) {
    Map<Row, List<Entry>> all = new HashMap<>();
    model.history.forEach(
        (link, adds) -> {
          Chance trains =
              model.hasSplits()
                  ? splits
                      .splitOf(link.ends())
                      .map(split -> split.equals(Splits.TRAIN) ? Chance.YES : Chance.NO)
                      .orElse(Chance.MAYBE)
                  : Chance.YES;
          List<Entry> entries =
              adds.stream()
                  .map(add -> new Entry(link, add, trains.and(add.hasWeight)))
                  .filter(entry -> entry.drawable() != Chance.NO)
                  .toList();
          for (Row row : entries.isEmpty() ? List.<Row>of() : model.rows(link)) {
            all.computeIfAbsent(row, unused -> new ArrayList<>(1)).addAll(entries);
          }
        });
    all.forEach(
        (row, entries) -> {
          entries.sort(OLDEST_FIRST);
          rows.put(row, Span.of(entries));
        });
  }

  /** Goes through the edges that a view may have, from the newest back, until told to stop. */
  void visit(Row row, View view, Exclusion exclusion, Predicate<Entry> goOn) {
    Span span = rows.get(row);
    if (span != null) {
      span.visit(view, exclusion, goOn);
    }
  }
}
