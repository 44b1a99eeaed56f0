package io.batchmill.sparse;

import io.batchmill.PublicApi;
import io.batchmill.kernel.Kernels;
import it.unimi.dsi.fastutil.bytes.ByteArrays;
import it.unimi.dsi.fastutil.longs.Long2IntOpenHashMap;
import it.unimi.dsi.fastutil.longs.LongArrays;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Removes edges from a sampled frontier, so that a model cannot see the edges it is to predict. The
 * other edges keep their order, ids and weights.
 *
 * <pre>{@code
 * EdgeExcluder excluder = new EdgeExcluder(KernelChoice.AUTO.open());
 * Frontier visible = excluder.exclude(frontier, targetIds);
 * }</pre>
 *
 * <p>An instance serves one thread, and does not close its kernels.
 */
@PublicApi
public final class EdgeExcluder {
  private final Kernels kernels;
  private byte[] flags = new byte[0];

  public EdgeExcluder(Kernels kernels) {
    this.kernels = kernels;
  }

  /** Removes the edges with these ids, which may come in any order, repeat or be absent. */
  public Frontier exclude(Frontier frontier, long[] ids) {
    long[] hidden = ids.clone();
    Arrays.sort(hidden);
    return frontier.select(
        keep(
            frontier.ids(),
            new int[] {0, frontier.size()},
            1,
            hidden,
            new int[] {0},
            new int[] {hidden.length}));
  }

  /** Removes from each relation's frontier the ids listed for that relation, if any. */
  public <R> Map<R, Frontier> exclude(Map<R, Frontier> frontiers, Map<R, long[]> ids) {
    Map<R, Frontier> visible = new LinkedHashMap<>();
    frontiers.forEach(
        (relation, frontier) -> {
          long[] hidden = ids.get(relation);
          visible.put(relation, hidden == null ? frontier : exclude(frontier, hidden));
        });
    return visible;
  }

  /**
   * Removes every edge from {@code sources[i]} to {@code targets[i]}, whatever its id, so that no
   * parallel copy gives a target away. List a pair both ways to hide its reverse too.
   */
  public Frontier excludePairs(Frontier frontier, long[] sources, long[] targets) {
    if (sources.length != targets.length) {
      throw new IllegalArgumentException(
          sources.length + " sources were given with " + targets.length + " targets");
    }
    long[] hiddenTargets = targets.clone();
    long[] hiddenSources = sources.clone();
    LongArrays.radixSort(hiddenTargets, hiddenSources);
    Long2IntOpenHashMap firstPair = new Long2IntOpenHashMap();
    Long2IntOpenHashMap endPair = new Long2IntOpenHashMap();
    for (int i = 0; i < hiddenTargets.length; i++) {
      firstPair.putIfAbsent(hiddenTargets[i], i);
      endPair.put(hiddenTargets[i], i + 1);
    }
    // Each edge is a row of its own; an unlisted target gets the empty range from 0 to 0.
    int[] starts = IntStream.rangeClosed(0, frontier.size()).toArray();
    int[] from = Arrays.stream(frontier.targets()).mapToInt(firstPair::get).toArray();
    int[] to = Arrays.stream(frontier.targets()).mapToInt(endPair::get).toArray();
    return frontier.select(
        keep(frontier.sources(), starts, frontier.size(), hiddenSources, from, to));
  }

  /**
   * The flags of {@link Kernels#exclude}: 1 for each value that stays, 0 for each hidden one. The
   * result may be longer than {@code starts[rows]}, and the next call overwrites it.
   */
  public byte[] keep(
      long[] values, int[] starts, int rows, long[] hidden, int[] hiddenFrom, int[] hiddenTo) {
    flags = ByteArrays.grow(flags, rows == 0 ? 0 : starts[rows], 0);
    kernels.exclude(values, starts, rows, hidden, hiddenFrom, hiddenTo, flags);
    return flags;
  }
}
