package io.batchmill.graph;

import io.batchmill.counts.Counts;
import io.batchmill.feed.SplitOverlap;
import io.batchmill.feed.Splits;
import io.batchmill.input.Fields;
import io.batchmill.input.Rejection;
import org.jspecify.annotations.Nullable;

/** Finds the split of a target, or of an add that may be held out. */
final class SplitChooser {
  private final Splits splits;
  private final NodeReader nodes;
  private final SplitOverlap overlap;

  SplitChooser(Splits splits, NodeReader nodes) {
    this.splits = splits;
    this.nodes = nodes;
    this.overlap = new SplitOverlap(splits);
  }

  /** Takes a pair or, if {@code dst} is null, a single node. */
  int choose(
      Fields fields, NodeReader.Node src, NodeReader.@Nullable Node dst, long asOf, Counts counts)
      throws Rejection {
    if (splits.goByTime()) {
      return splits.at(asOf);
    } else if (splits.names().size() == 1 && !splits.areNamedByRows()) {
      return 0;
    }
    long hash = dst == null ? nodes.hash(src) : nodes.pairHash(src, dst);
    if (!splits.areNamedByRows()) {
      return splits.of(hash);
    }
    int split = splits.namedBy(fields);
    overlap.add(
        hash,
        split,
        counts,
        () ->
            dst == null
                ? "the node " + src.quoted()
                : "the pair of " + src.quoted() + " and " + dst.quoted());
    return split;
  }
}
