package io.batchmill.sampling;

import io.batchmill.adjacency.GraphStore;
import io.batchmill.adjacency.Neighbourhoods;
import io.batchmill.adjacency.NodeEdges;
import io.batchmill.adjacency.NodeList;
import io.batchmill.columnar.Column;
import io.batchmill.columnar.ListColumn;
import io.batchmill.graph.GraphFeed;
import io.batchmill.graph.GraphSchema;
import io.batchmill.random.Permutation;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.function.LongConsumer;
import java.util.function.LongPredicate;
import java.util.stream.IntStream;

/**
 * Draws each row's negatives by trying the nodes of a {@link NodeList} in the order of a random
 * permutation. It skips only the source and its links, so unlike rejection sampling it always ends.
 */
final class NegativeSampler {
  /** Finding one link in a hub costs about as much as reading this many in turn. */
  private static final int SCANS_PER_LOOKUP = 16;

  private static final int MAX_LINKS_ON_HEAP = 3 << 19;

  private final SamplingRequest request;
  private final NodeList.OfType candidates;
  private final List<GraphLayout.Links> links;
  private final List<Neighbourhoods> linkEdges;
  private final boolean sourceIsCandidate;
  private final Map<Long, UnlinkedNodes> unlinkedBySource;
  private final LongArrayList drawn = new LongArrayList();

  /** The ranks of the nodes that a source does not link to, as far as they have been listed. */
  static final class UnlinkedNodes {
    private final IntArrayList ranks = new IntArrayList();
    private int listed;

    int size() {
      return ranks.size();
    }
  }

  NegativeSampler(GraphFeed feed, SamplingRequest request, GraphView graph) {
    GraphSchema schema = feed.graph().schema();
    this.request = request;
    this.candidates = graph.nodes().ofType(schema.dstType(request.relation()), request.size());
    this.links = new GraphLayout(feed).linksOf(request.relation());
    this.linkEdges =
        links.stream()
            .map(
                link ->
                    graph
                        .snapshot()
                        .neighbourhoods(
                            request.nodes(), Column.constant(request.size(), link.edgeSet())))
            .toList();
    this.sourceIsCandidate = schema.hasOneNodeType(request.relation());
    this.unlinkedBySource = graph.unlinkedNodes(request.relation());
  }

  /** Draws for each row, among the nodes that had appeared by its time if the rows have times. */
  ListColumn draw(int wanted, boolean byTime) {
    long[] randomKeys = request.randomKeys();
    int[] starts = new int[request.size() + 1];
    int[] counts = new int[request.size()];
    int all = candidates.size();
    Arrays.setAll(
        counts, row -> byTime ? candidates.countUpTo(request.timeLimits().get(row)) : all);
    // The first tries are read together, so that their cache misses overlap.
    int[] firstRanks = new int[counts.length];
    Arrays.setAll(firstRanks, row -> Permutation.at(randomKeys[row], counts[row], 0));
    long[] firstTries = new long[counts.length];
    Arrays.setAll(firstTries, row -> counts[row] == 0 ? 0 : candidates.idAt(firstRanks[row]));
    for (int row = 0; row < request.size(); row++) {
      int count = counts[row];
      int end = drawn.size() + wanted;
      LongPredicate isAllowed = allowedFor(row);
      if (degree(row) > count - count / 16) {
        drawFromList(unlinked(row, count, isAllowed), count, randomKeys[row], wanted);
      } else {
        for (int tried = 0; tried < count && drawn.size() < end; tried++) {
          long node =
              tried == 0
                  ? firstTries[row]
                  : candidates.idAt(Permutation.at(randomKeys[row], count, tried));
          if (isAllowed.test(node)) {
            drawn.add(node);
          }
        }
      }
      starts[row + 1] = drawn.size();
    }
    return new ListColumn(starts, Column.of(drawn));
  }

  private long degree(int row) {
    long degree = 0;
    for (Neighbourhoods edges : linkEdges) {
      degree += edges.degree(row);
    }
    return degree;
  }

  private LongPredicate allowedFor(int row) {
    long source = request.nodes().get(row);
    NodeEdges[] edges = new NodeEdges[links.size()];
    Arrays.setAll(edges, i -> linkEdges.get(i).edgesOf(row));
    return node -> {
      boolean isLinked = sourceIsCandidate && node == source;
      for (int i = 0; i < edges.length && !isLinked; i++) {
        isLinked = edges[i].hasNeighbour(node, links.get(i).relation());
      }
      return !isLinked;
    };
  }

  /**
   * A source that links to nearly all nodes would need many tries for each of its targets, so the
   * others are listed once for each tick instead.
   */
  private IntArrayList unlinked(int row, int count, LongPredicate isAllowed) {
    UnlinkedNodes nodes =
        unlinkedBySource.computeIfAbsent(request.nodes().get(row), source -> new UnlinkedNodes());
    if (nodes.listed < count && degree(row) < (long) SCANS_PER_LOOKUP * (count - nodes.listed)) {
      // Later targets have more candidates, and doubling keeps the scans few.
      listByScan(row, nodes, (int) Math.min(candidates.size(), 2L * count));
    }
    for (; nodes.listed < count; nodes.listed++) {
      if (isAllowed.test(candidates.idAt(nodes.listed))) {
        nodes.ranks.add(nodes.listed);
      }
    }
    return nodes.ranks;
  }

  /**
   * Lists the unlinked nodes below a rank. Each pass takes a share of the ids, which bounds the
   * heap.
   */
  private void listByScan(int row, UnlinkedNodes nodes, int count) {
    int passes = (int) (degree(row) / MAX_LINKS_ON_HEAP) + 1;
    BitSet isLinked = new BitSet(count);
    for (int pass = 0; pass < passes; pass++) {
      int share = pass;
      LongSet linked = new LongOpenHashSet((int) (degree(row) / passes));
      if (sourceIsCandidate) {
        linked.add(request.nodes().get(row));
      }
      LongConsumer addIfInShare =
          node -> {
            if (GraphStore.shardOf(node, passes) == share) {
              linked.add(node);
            }
          };
      for (int i = 0; i < links.size(); i++) {
        linkEdges.get(i).edgesOf(row).forEachNeighbour(links.get(i).relation(), addIfInShare);
      }
      for (int rank = isLinked.nextClearBit(nodes.listed);
          rank < count;
          rank = isLinked.nextClearBit(rank + 1)) {
        if (linked.contains(candidates.idAt(rank))) {
          isLinked.set(rank);
        }
      }
    }
    IntStream.range(nodes.listed, count)
        .filter(rank -> !isLinked.get(rank))
        .forEach(nodes.ranks::add);
    nodes.listed = count;
  }

  private void drawFromList(IntArrayList ranks, int count, long randomKey, int wanted) {
    int found = Arrays.binarySearch(ranks.elements(), 0, ranks.size(), count);
    int size = found < 0 ? -found - 1 : found;
    for (int i = 0; i < Math.min(wanted, size); i++) {
      drawn.add(candidates.idAt(ranks.getInt(Permutation.at(randomKey, size, i))));
    }
  }
}
