package io.batchmill.sampling;

import io.batchmill.adjacency.EdgeField;
import io.batchmill.adjacency.EdgeSetRole;
import io.batchmill.adjacency.GraphStore;
import io.batchmill.adjacency.Neighbourhoods;
import io.batchmill.adjacency.NodeEdges;
import io.batchmill.adjacency.NodeList;
import io.batchmill.adjacency.Retention;
import io.batchmill.columnar.Column;
import io.batchmill.columnar.ListColumn;
import io.batchmill.graph.GraphFeed;
import io.batchmill.graph.GraphSchema;
import io.batchmill.graph.NegativeSettings;
import io.batchmill.random.Permutation;
import io.batchmill.random.Seeds;
import io.batchmill.window.Windows;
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
import org.jspecify.annotations.Nullable;

/**
 * Draws each row's negatives by trying the nodes of a {@link NodeList} in the order of a random
 * permutation. It skips only the source and its links, so unlike rejection sampling it always ends.
 * The other strategies first try popular nodes, or those that the source was linked to.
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
  private final boolean byTime;
  private final boolean checksSameTime;
  private final @Nullable PopularNodes popular;
  private final @Nullable Neighbourhoods pastLinks;
  private final @Nullable HeldOutPairs heldOut;
  private final Windows windows;
  private final long retention;

  /** Links before this time have expired, and are stored only for the sake of the history. */
  private final long earliestLink;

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
    this.byTime = feed.graph().isTemporal();
    NegativeSettings settings = feed.graph().negativeSampling();
    this.checksSameTime = settings.check() == NegativeSettings.Check.SAME_TIME;
    this.popular =
        settings.strategy() == NegativeSettings.Strategy.POPULAR
            ? new PopularNodes(graph.nodes(), request.relation())
            : null;
    this.pastLinks =
        settings.strategy() == NegativeSettings.Strategy.HISTORICAL
            ? graph
                .snapshot()
                .neighbourhoods(
                    request.nodes(),
                    Column.constant(
                        request.size(), EdgeSetRole.PAST_LINKS.edgeSet(request.relation())))
            : null;
    this.heldOut = pastLinks == null ? null : HeldOutPairs.ofSources(feed, request, graph);
    this.windows = feed.settings().windows();
    this.retention = feed.graph().retention().of(request.relation());
    this.earliestLink =
        feed.graph().targets().history() == 0 || retention == Retention.FOREVER
            ? Long.MIN_VALUE
            : windows.start(request.tick()) - retention;
  }

  /** Draws for each row, among the nodes that had appeared by its time if the rows have times. */
  ListColumn draw() {
    long[] randomKeys = request.randomKeys();
    int[] starts = new int[request.size() + 1];
    int[] counts = new int[request.size()];
    int all = candidates.size();
    // Most rows want one negative and take their first try, so those tries are checked together.
    int[] firstRanks = new int[counts.length];
    for (int row = 0; row < counts.length; row++) {
      counts[row] = byTime ? candidates.countUpTo(request.timeLimits().get(row)) : all;
      firstRanks[row] = Permutation.at(randomKeys[row], counts[row], 0);
    }
    long[] firstTries = candidates.idsAt(firstRanks);
    boolean[] mayBeLinked = new boolean[counts.length];
    boolean isUniform = pastLinks == null && popular == null;
    if (isUniform) {
      linkEdges.forEach(edges -> edges.markPossibleLinks(firstTries, mayBeLinked));
    }
    Column wanted = request.counts();
    Column sources = request.nodes();
    for (int row = 0; row < counts.length; row++) {
      if (isUniform
          && !mayBeLinked[row]
          && wanted.get(row) == 1
          && counts[row] > 0
          && !linksToMost(row, counts[row])
          && firstTries[row] != sources.get(row)
          && !isTheTarget(row, firstTries[row])) {
        drawn.add(firstTries[row]);
      } else {
        drawRow(row, counts[row], firstTries[row], randomKeys[row]);
      }
      starts[row + 1] = drawn.size();
    }
    return new ListColumn(starts, Column.of(drawn));
  }

  /** Draws a row's negatives among the first {@code count} candidates. */
  private void drawRow(int row, int count, long firstTry, long randomKey) {
    int wanted = request.counts().getInt(row);
    int end = drawn.size() + wanted;
    LongPredicate isUnlinked = unlinkedFrom(row);
    LongPredicate isAllowed =
        request.hidden().length(row) == 0 ? isUnlinked : isUnlinked.and(notTheTarget(row));
    if (pastLinks != null) {
      isAllowed = drawPastLinks(pastLinks.edgesOf(row), row, end, isAllowed, randomKey);
    }
    if (popular != null && !popular.isEmpty()) {
      popular.draw(
          wanted,
          byTime ? request.timeLimits().get(row) : Long.MAX_VALUE,
          isAllowed,
          randomKey,
          drawn);
    } else if (linksToMost(row, count)) {
      drawFromList(unlinked(row, count, isUnlinked), count, notTheTarget(row), randomKey, end);
    } else {
      for (int tried = 0; tried < count && drawn.size() < end; tried++) {
        long node =
            tried == 0 ? firstTry : candidates.idAt(Permutation.at(randomKey, count, tried));
        if (isAllowed.test(node)) {
          drawn.add(node);
        }
      }
    }
  }

  private boolean linksToMost(int row, int count) {
    return !checksSameTime && degree(row) > count - count / 16;
  }

  private boolean isTheTarget(int row, long node) {
    ListColumn targets = request.hidden();
    return targets.length(row) > 0 && node == targets.values().get(targets.starts()[row]);
  }

  private LongPredicate notTheTarget(int row) {
    return node -> !isTheTarget(row, node);
  }

  /**
   * Draws nodes that the source was linked to earlier, and returns which others may follow them.
   */
  private LongPredicate drawPastLinks(
      NodeEdges all, int row, int end, LongPredicate isAllowed, long randomKey) {
    long time = request.timeLimits().get(row);
    // With a history, the store also has links that had expired by the window of that time.
    NodeEdges earlier =
        retention == Retention.FOREVER
            ? all.before(time)
            : all.before(time).since(windows.start(time) - retention);
    LongSet taken = new LongOpenHashSet();
    for (int tried = 0, size = earlier.size(); tried < size && drawn.size() < end; tried++) {
      long link = earlier.at(Permutation.at(Seeds.derive(randomKey, "past"), size, tried));
      long node = earlier.get(EdgeField.NEIGHBOUR, link);
      // Each link ends the one before it, so a pair counts once however often it was linked.
      if (earlier.deletedAt(link) >= time
          && (heldOut == null || !heldOut.hide(row, node, request.relation()))
          && isAllowed.test(node)
          && taken.add(node)) {
        drawn.add(node);
      }
    }
    return node -> !taken.contains(node) && isAllowed.test(node);
  }

  private long degree(int row) {
    long degree = 0;
    for (int i = 0; i < linkEdges.size(); i++) {
      degree += linkEdges.get(i).degree(row);
    }
    return degree;
  }

  private LongPredicate unlinkedFrom(int row) {
    long time = request.timeLimits().get(row);
    long source = request.nodes().get(row);
    NodeEdges[] edges = new NodeEdges[links.size()];
    Arrays.setAll(edges, i -> linkEdges.get(i).edgesOf(row));
    return node -> {
      boolean isLinked = sourceIsCandidate && node == source;
      for (int i = 0; i < edges.length && !isLinked; i++) {
        int relation = links.get(i).relation();
        isLinked =
            checksSameTime
                ? edges[i].hasNeighbourAt(node, relation, time)
                : edges[i].hasNeighbourSince(node, relation, earliestLink);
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
        linkEdges
            .get(i)
            .edgesOf(row)
            .forEachNeighbour(links.get(i).relation(), earliestLink, addIfInShare);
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

  private void drawFromList(
      IntArrayList ranks, int count, LongPredicate isAllowed, long randomKey, int end) {
    int found = Arrays.binarySearch(ranks.elements(), 0, ranks.size(), count);
    int size = found < 0 ? -found - 1 : found;
    for (int i = 0; i < size && drawn.size() < end; i++) {
      long node = candidates.idAt(ranks.getInt(Permutation.at(randomKey, size, i)));
      if (isAllowed.test(node)) {
        drawn.add(node);
      }
    }
  }
}
