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
import java.lang.foreign.MemorySegment;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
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
  // These are the JDK's, since Flink's lib/ has none of core's libraries.
  private final LongBuffer longs;
  private final IntBuffer ints;
  private final List<HopRequest.EdgeSet> all;

  private HopInput(HopRequest request, long[] args, int firstLong) {
    this.request = request;
    this.args = args;
    this.firstLong = firstLong;
    this.all = request.edgeSetsOfType().stream().flatMap(List::stream).toList();
    int seeds = request.batches().stream().mapToInt(batch -> batch.ids().length).sum();
    int hidden = request.batches().stream().mapToInt(batch -> batch.hidden().length).sum();
    int descriptors =
        all.stream()
            .flatMap(edgeSet -> edgeSet.shards().stream())
            .mapToInt(shard -> 2 + SegmentReads.DESCRIPTOR * shard.size())
            .sum();
    int rowEntries = request.hops() * request.edgeSetsOfType().size() * rowsPerNode();
    this.longs =
        LongBuffer.allocate(
            descriptors
                + Rows.PER_EDGE_SET * rowEntries
                + request.neighbourTypes().length
                + seeds
                + hidden);
    this.ints = IntBuffer.allocate(2 * seeds + 1);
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
        MemorySegment.ofBuffer(input.longs.flip()), longs.take(input.longs.limit()), false);
    memory.upload(MemorySegment.ofBuffer(input.ints.flip()), ints.take(input.ints.limit()), true);
  }

  private int rowsPerNode() {
    return Math.max(1, request.edgeSetsOfType().stream().mapToInt(List::size).max().orElse(0));
  }

  private long nextLong() {
    return (long) firstLong + longs.position();
  }

  private void addEdgeSets(ResidentSegments resident) {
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
    args[ROWS_PER_NODE] = rowsPerNode();
    args[EDGE_SETS] = nextLong();
    for (int hop = 0; hop < request.hops(); hop++) {
      for (List<HopRequest.EdgeSet> edgeSets : request.edgeSetsOfType()) {
        for (HopRequest.EdgeSet edgeSet : edgeSets) {
          longs.put(edgeSet.number());
          longs.put(edgeSet.fanouts()[hop]);
          longs.put((long) requireNonNull(shardsOf.get(edgeSet.number())));
        }
        // A type with fewer edge sets has rows with a fanout of 0.
        longs.position(
            longs.position() + Rows.PER_EDGE_SET * ((int) args[ROWS_PER_NODE] - edgeSets.size()));
      }
    }
    args[NEIGHBOUR_TYPES] = nextLong();
    Arrays.stream(request.neighbourTypes()).forEach(longs::put);
  }

  /** Returns the address of a list with that of each shard's first descriptor, and of their end. */
  private long addShards(HopRequest.EdgeSet edgeSet, ResidentSegments resident) {
    LongBuffer starts = LongBuffer.allocate(edgeSet.shards().size() + 1).put(nextLong());
    for (List<FlatSegment> shard : edgeSet.shards()) {
      shard.forEach(segment -> resident.describe(segment, longs));
      starts.put(nextLong());
    }
    longs.put(starts.array());
    return nextLong() - starts.capacity();
  }

  private void addSeeds(int firstInt) {
    List<HopRequest.Batch> batches = request.batches();
    args[BATCHES] = batches.size();
    args[NODES] = nextLong();
    args[NODE_TYPES] = firstInt;
    args[NODE_STARTS] = 0;
    for (int i = 0; i < batches.size(); i++) {
      HopRequest.Batch batch = batches.get(i);
      longs.put(batch.ids());
      ints.put(batch.types(), 0, args[TYPES] > 1 ? batch.types().length : 0);
      args[FRONTIER_STARTS + i] = args[NODE_STARTS + i];
      args[NODE_STARTS + i + 1] = args[NODE_STARTS + i] + batch.ids().length;
      args[RELATIONS + i] = batch.relation();
      args[REVERSES + i] = batch.reverse();
    }
    args[HIDDEN_BY] = 0;
    if (batches.stream().anyMatch(batch -> batch.hidden().length > 0)) {
      args[HIDDEN_BY] = 1 + request.hiddenBy().ordinal();
      args[HIDDEN] = nextLong();
      args[HIDDEN_STARTS] = (long) firstInt + ints.position();
      ints.put(0);
      for (HopRequest.Batch batch : batches) {
        int before = (int) (nextLong() - args[HIDDEN]);
        for (int seed = 1; seed <= batch.ids().length; seed++) {
          ints.put(before + batch.hiddenStarts()[seed]);
        }
        longs.put(batch.hidden());
      }
    }
  }
}
