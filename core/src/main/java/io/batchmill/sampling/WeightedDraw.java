package io.batchmill.sampling;

import io.batchmill.adjacency.NodeEdges;
import io.batchmill.random.Seeds;
import it.unimi.dsi.fastutil.ints.Int2IntOpenHashMap;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongToDoubleFunction;
import org.jspecify.annotations.Nullable;

/**
 * Draws one edge after another in proportion to its weight, from classes of similar weights. It
 * picks an edge as if all had their class's highest weight, and accepts it with the share of that
 * which it has, at least a half. Unlike prefix sums of floats, this does not depend on how the
 * edges are cut into segments.
 */
final class WeightedDraw {
  private final List<Remaining> classes = new ArrayList<>();
  private final LongToDoubleFunction weightOf;
  private final long stream;
  private long left;
  private long draw;

  /** Some edges of a node, and a weight that none of them exceeds. */
  record WeightClass(NodeEdges edges, double maxWeight) {}

  /** The edges of a class that have not been taken. */
  private static final class Remaining {
    final WeightClass of;
    int left;

    /** The ranks that a Fisher-Yates shuffle has moved, by their new index. */
    private @Nullable Int2IntOpenHashMap moved;

    Remaining(WeightClass of) {
      this.of = of;
      this.left = of.edges.size();
    }

    int rankAt(int index) {
      return moved == null ? index : moved.getOrDefault(index, index);
    }

    void take(int index) {
      int last = rankAt(--left);
      if (moved == null) {
        moved = new Int2IntOpenHashMap(4);
      }
      moved.put(index, last);
    }
  }

  WeightedDraw(List<WeightClass> all, LongToDoubleFunction weightOf, long randomKey) {
    this.weightOf = weightOf;
    this.stream = Seeds.scramble(randomKey);
    for (WeightClass each : all) {
      classes.add(new Remaining(each));
      left += classes.get(classes.size() - 1).left;
    }
  }

  /** How many edges have not been drawn. */
  long left() {
    return left;
  }

  /** Returns the address of the next edge, of which there must be one. */
  long next() {
    while (true) {
      Remaining part = pick(Seeds.fraction(Seeds.child(stream, draw++)));
      int index = Seeds.below(Seeds.child(stream, draw++), part.left);
      long edge = part.of.edges.at(part.rankAt(index));
      if (Seeds.fraction(Seeds.child(stream, draw++)) * part.of.maxWeight
          < weightOf.applyAsDouble(edge)) {
        part.take(index);
        left--;
        return edge;
      }
    }
  }

  private Remaining pick(double fraction) {
    double total = 0;
    for (Remaining part : classes) {
      total += part.left * part.of.maxWeight;
    }
    double sum = 0;
    Remaining picked = classes.get(0);
    for (int i = 0; i < classes.size() && sum <= fraction * total; i++) {
      if (classes.get(i).left > 0) {
        picked = classes.get(i);
        sum += picked.left * picked.of.maxWeight;
      }
    }
    return picked;
  }
}
