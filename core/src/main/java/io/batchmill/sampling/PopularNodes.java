package io.batchmill.sampling;

import io.batchmill.adjacency.EdgeField;
import io.batchmill.adjacency.NodeEdges;
import io.batchmill.adjacency.NodeList;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongPredicate;

/** The nodes that a relation leads to, to be drawn by their in-degree to the power 0.75. */
final class PopularNodes {
  private final NodeEdges byDegree;
  private final List<WeightedDraw.WeightClass> classes = new ArrayList<>();

  PopularNodes(NodeList nodes, int relation) {
    byDegree = nodes.byDegree(relation);
    for (long degree = 1; byDegree.since(degree).size() > 0; degree *= 2) {
      classes.add(
          new WeightedDraw.WeightClass(
              byDegree.since(degree).before(2 * degree), weight(2 * degree - 1)));
    }
  }

  /** Square roots give the same bits on every machine, which {@code Math.pow} does not. */
  private static double weight(long degree) {
    double root = Math.sqrt((double) degree);
    return root * Math.sqrt(root);
  }

  boolean isEmpty() {
    return classes.isEmpty();
  }

  /** Adds up to this many distinct nodes that pass a test and had appeared by a time. */
  void draw(int wanted, long time, LongPredicate isAllowed, long randomKey, LongArrayList out) {
    WeightedDraw draw =
        new WeightedDraw(classes, entry -> weight(byDegree.get(EdgeField.TIME, entry)), randomKey);
    for (int end = out.size() + wanted; out.size() < end && draw.left() > 0; ) {
      long entry = draw.next();
      if (byDegree.get(EdgeField.ID, entry) <= time && isAllowed.test(byDegree.sequence(entry))) {
        out.add(byDegree.sequence(entry));
      }
    }
  }
}
