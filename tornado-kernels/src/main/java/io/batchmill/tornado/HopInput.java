package io.batchmill.tornado;

import static io.batchmill.tornado.HopArguments.BATCHES;
import static io.batchmill.tornado.HopArguments.EDGE_SETS;
import static io.batchmill.tornado.HopArguments.FRONTIER_STARTS;
import static io.batchmill.tornado.HopArguments.HIDDEN;
import static io.batchmill.tornado.HopArguments.HIDDEN_BY;
import static io.batchmill.tornado.HopArguments.HIDDEN_STARTS;
import static io.batchmill.tornado.HopArguments.NEIGHBOUR_TYPES;
import static io.batchmill.tornado.HopArguments.NODES;
import static io.batchmill.tornado.HopArguments.NODE_STARTS;
import static io.batchmill.tornado.HopArguments.NODE_TYPES;
import static io.batchmill.tornado.HopArguments.RELATIONS;
import static io.batchmill.tornado.HopArguments.REVERSES;
import static io.batchmill.tornado.HopArguments.ROWS_PER_NODE;
import static io.batchmill.tornado.HopArguments.SEGMENTS;
import static io.batchmill.tornado.HopArguments.SHARDS;
import static io.batchmill.tornado.HopArguments.TYPES;
import static java.util.Objects.requireNonNull;

import io.batchmill.kernel.FlatSegment;
import io.batchmill.kernel.HopRequest;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Uploads the seeds of a {@link HopRequest}, and the tables that lead from a node to its segments.
 */
final class HopInput {
  private final HopRequest request;
  private final long[] args;
  private final int firstLong;
  private final LongArrayList longs = new LongArrayList();
  private final IntArrayList ints = new IntArrayList();

  private HopInput(HopRequest request, long[] args, int firstLong) {
    this.request = request;
    this.args = args;
    this.firstLong = firstLong;
  }

  /** Also sets the arguments that hold for all hops, and the others for the first hop. */
  static void upload(
      HopRequest request,
      ResidentSegments resident,
      DeviceMemory memory,
      Region longs,
      Region ints) {
    HopInput input = new HopInput(request, memory.args, longs.next());
    input.addEdgeSets(resident);
    input.addSeeds(ints.next());
    memory.upload(
        MemorySegment.ofArray(input.longs.elements())
            .asSlice(0, (long) Long.BYTES * input.longs.size()),
        longs.take(input.longs.size()),
        false);
    memory.upload(
        MemorySegment.ofArray(input.ints.elements())
            .asSlice(0, (long) Integer.BYTES * input.ints.size()),
        ints.take(input.ints.size()),
        true);
  }

  private long nextLong() {
    return (long) firstLong + longs.size();
  }

  private void addEdgeSets(ResidentSegments resident) {
    List<HopRequest.EdgeSet> all = request.edgeSetsOfType().stream().flatMap(List::stream).toList();
    Map<Integer, Long> shardsOf = new HashMap<>();
    all.forEach(edgeSet -> shardsOf.put(edgeSet.number(), addShards(edgeSet, resident)));
    args[SHARDS] = all.isEmpty() ? 1 : all.get(0).shards().size();
    args[SEGMENTS] =
        all.stream()
            .flatMap(edgeSet -> edgeSet.shards().stream())
            .mapToInt(List::size)
            .max()
            .orElse(0);
    args[TYPES] = request.edgeSetsOfType().size();
    args[ROWS_PER_NODE] =
        Math.max(1, request.edgeSetsOfType().stream().mapToInt(List::size).max().orElse(0));
    args[EDGE_SETS] = nextLong();
    for (int hop = 0; hop < request.hops(); hop++) {
      for (List<HopRequest.EdgeSet> edgeSets : request.edgeSetsOfType()) {
        for (HopRequest.EdgeSet edgeSet : edgeSets) {
          longs.add(edgeSet.number());
          longs.add(edgeSet.fanouts()[hop]);
          longs.add((long) requireNonNull(shardsOf.get(edgeSet.number())));
        }
        // A type with fewer edge sets has rows with a fanout of 0.
        longs.size(
            longs.size() + Rows.PER_EDGE_SET * ((int) args[ROWS_PER_NODE] - edgeSets.size()));
      }
    }
    args[NEIGHBOUR_TYPES] = nextLong();
    Arrays.stream(request.neighbourTypes()).forEach(longs::add);
  }

  /** Returns the address of a list with that of each shard's first descriptor, and of their end. */
  private long addShards(HopRequest.EdgeSet edgeSet, ResidentSegments resident) {
    LongArrayList starts = LongArrayList.of(nextLong());
    for (List<FlatSegment> shard : edgeSet.shards()) {
      shard.forEach(segment -> resident.describe(segment, longs));
      starts.add(nextLong());
    }
    longs.addAll(starts);
    return nextLong() - starts.size();
  }

  private void addSeeds(int firstInt) {
    List<HopRequest.Batch> batches = request.batches();
    args[BATCHES] = batches.size();
    args[NODES] = nextLong();
    args[NODE_TYPES] = firstInt;
    args[NODE_STARTS] = 0;
    for (int i = 0; i < batches.size(); i++) {
      HopRequest.Batch batch = batches.get(i);
      longs.addElements(longs.size(), batch.ids());
      ints.addElements(ints.size(), batch.types(), 0, args[TYPES] > 1 ? batch.types().length : 0);
      args[FRONTIER_STARTS + i] = args[NODE_STARTS + i];
      args[NODE_STARTS + i + 1] = args[NODE_STARTS + i] + batch.ids().length;
      args[RELATIONS + i] = batch.relation();
      args[REVERSES + i] = batch.reverse();
    }
    args[HIDDEN_BY] = 0;
    if (batches.stream().anyMatch(batch -> batch.hidden().length > 0)) {
      args[HIDDEN_BY] = 1 + request.hiddenBy().ordinal();
      args[HIDDEN] = nextLong();
      args[HIDDEN_STARTS] = (long) firstInt + ints.size();
      ints.add(0);
      for (HopRequest.Batch batch : batches) {
        int before = (int) (nextLong() - args[HIDDEN]);
        for (int seed = 1; seed <= batch.ids().length; seed++) {
          ints.add(before + batch.hiddenStarts()[seed]);
        }
        longs.addElements(longs.size(), batch.hidden());
      }
    }
  }
}
