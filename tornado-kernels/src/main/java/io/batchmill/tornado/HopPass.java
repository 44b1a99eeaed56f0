package io.batchmill.tornado;

import static io.batchmill.tornado.HopArguments.ATTEMPTS;
import static io.batchmill.tornado.HopArguments.BLOCK_SUMS;
import static io.batchmill.tornado.HopArguments.CHUNK_STARTS;
import static io.batchmill.tornado.HopArguments.COLUMN;
import static io.batchmill.tornado.HopArguments.DEGREES;
import static io.batchmill.tornado.HopArguments.EDGE_SETS;
import static io.batchmill.tornado.HopArguments.ELEMENTS;
import static io.batchmill.tornado.HopArguments.ELEMENT_STARTS;
import static io.batchmill.tornado.HopArguments.ELEMENT_TYPES;
import static io.batchmill.tornado.HopArguments.FINDS_TYPES;
import static io.batchmill.tornado.HopArguments.FIRSTS;
import static io.batchmill.tornado.HopArguments.FRONTIER_STARTS;
import static io.batchmill.tornado.HopArguments.HIDDEN_BY;
import static io.batchmill.tornado.HopArguments.KEYS;
import static io.batchmill.tornado.HopArguments.NEXT_NODES;
import static io.batchmill.tornado.HopArguments.NEXT_NODE_TYPES;
import static io.batchmill.tornado.HopArguments.NODES;
import static io.batchmill.tornado.HopArguments.NODE_STARTS;
import static io.batchmill.tornado.HopArguments.NODE_TYPES;
import static io.batchmill.tornado.HopArguments.ORDER;
import static io.batchmill.tornado.HopArguments.PARTITION_STARTS;
import static io.batchmill.tornado.HopArguments.PARTS;
import static io.batchmill.tornado.HopArguments.RANGES;
import static io.batchmill.tornado.HopArguments.ROWS;
import static io.batchmill.tornado.HopArguments.ROWS_PER_NODE;
import static io.batchmill.tornado.HopArguments.ROW_STARTS;
import static io.batchmill.tornado.HopArguments.SCANNED;
import static io.batchmill.tornado.HopArguments.SEGMENTS;
import static io.batchmill.tornado.HopArguments.SLOTS;
import static io.batchmill.tornado.HopArguments.SPARES;
import static io.batchmill.tornado.HopArguments.TYPES;
import static io.batchmill.tornado.HopArguments.VALUES;

import io.batchmill.kernel.FlatSegment;
import io.batchmill.kernel.HopRequest;
import io.batchmill.kernel.HopResult;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Launches the kernels for all hops of some batches, and cuts what it reads back into their
 * results. It throws {@link Region.Full} if they need more memory than there is.
 */
final class HopPass {
  /** Each chunk has a counter for each partition, and this many elements pay for one. */
  private static final int ELEMENTS_PER_COUNTER = 8;

  /** One thread scans all counters of a batch. */
  private static final int MAX_PARTS = 255;

  private final HopRequest request;
  private final DeviceMemory memory;
  private final long[] args;
  private final Region longs;
  private final Region ints;
  private final int batches;
  private long values;

  /** What the count of a hop found for one batch. */
  private record Counted(int[] starts, long excluded) {}

  HopPass(HopRequest request, DeviceMemory memory, Region longs, Region ints) {
    this.request = request;
    this.memory = memory;
    this.args = memory.args;
    this.longs = longs;
    this.ints = ints;
    this.batches = request.batches().size();
  }

  List<List<HopResult>> run(ResidentSegments resident) {
    HopInput.upload(request, resident, memory, longs, ints);
    List<List<HopResult>> results =
        Stream.<List<HopResult>>generate(ArrayList::new).limit(batches).toList();
    for (int hop = 0; hop < request.hops(); hop++) {
      for (int batch = 0; batch < batches; batch++) {
        args[KEYS + batch] = request.batches().get(batch).keys()[hop];
      }
      List<Counted> counted = count();
      List<List<long[]>> columns = drawAndGather();
      List<HopResult> hops =
          request.numbersNodes() ? number(counted, columns) : withIds(counted, columns);
      for (int batch = 0; batch < batches; batch++) {
        results.get(batch).add(hops.get(batch));
      }
      args[HIDDEN_BY] = 0;
      args[EDGE_SETS] += Rows.PER_EDGE_SET * args[TYPES] * args[ROWS_PER_NODE];
    }
    return results;
  }

  private List<Counted> count() {
    int perNode = (int) args[ROWS_PER_NODE];
    boolean hides = args[HIDDEN_BY] != 0;
    args[ROWS] = args[NODE_STARTS + batches] * perNode;
    args[SCANNED] = hides ? 3 * args[ROWS] : args[ROWS];
    args[ROW_STARTS] = ints.take(args[SCANNED] + 1);
    int rows = (int) args[ROWS];
    int scanned = (int) args[SCANNED];
    int blocks = Math.ceilDiv(scanned, ScanKernels.BLOCK);
    args[DEGREES] = ints.take(rows);

    args[ATTEMPTS] = ints.take(hides ? rows : 0);
    args[RANGES] = longs.take(rows * args[SEGMENTS]);
    args[BLOCK_SUMS] = longs.take(blocks);
    memory.launch(DeviceMemory.Launch.COUNT, Stripes.threadsFor(rows), rows, blocks, 1, blocks);
    IntBuffer sums = memory.readInts(args[ROW_STARTS], scanned + 1);
    values += (long) sums.get(rows) * (1 + request.columns().length);
    if (sums.get(scanned) == Integer.MAX_VALUE || (batches > 1 && values > HopRequest.MAX_VALUES)) {
      throw new Region.Full();
    }
    args[SPARES] = longs.take(hides ? sums.get(2 * rows) - sums.get(rows) : 0);
    args[ELEMENT_STARTS] = 0;
    List<Counted> counted = new ArrayList<>();
    for (int batch = 0; batch < batches; batch++) {
      int from = (int) args[FRONTIER_STARTS + batch] * perNode;
      int to = (int) args[NODE_STARTS + batch + 1] * perNode;
      int[] starts = new int[(to - from) / perNode + 1];
      for (int node = 0, first = sums.get(from); node < starts.length; node++) {
        starts[node] = sums.get(from + node * perNode) - first;
      }
      args[ELEMENT_STARTS + batch + 1] = args[NODE_STARTS + batch + 1] + sums.get(to);
      counted.add(
          new Counted(starts, hides ? sums.get(2 * rows + to) - sums.get(2 * rows + from) : 0));
    }
    return counted;
  }

  /** Returns the requested columns of each batch, and leaves the neighbours on the device. */
  private List<List<long[]>> drawAndGather() {
    args[ELEMENTS] = longs.take(args[ELEMENT_STARTS + batches]);
    args[ELEMENT_TYPES] = ints.take(args[TYPES] > 1 ? elements() : 1);
    memory.launch(DeviceMemory.Launch.DRAW, (int) args[ROWS]);
    List<List<long[]>> columns =
        Stream.<List<long[]>>generate(ArrayList::new).limit(batches).toList();
    args[VALUES] = longs.take(request.columns().length > 0 ? elements() : 0);
    args[FINDS_TYPES] = 0;
    for (int column : request.columns()) {
      args[COLUMN] = column;
      memory.launch(DeviceMemory.Launch.GATHER, Stripes.threadsFor(elements()));
      LongBuffer values = memory.readLongs(args[VALUES], elements());
      for (int batch = 0; batch < batches; batch++) {
        columns.get(batch).add(slice(values, firstEdge(batch), args[ELEMENT_STARTS + batch + 1]));
      }
    }
    args[VALUES] = args[ELEMENTS];
    args[COLUMN] = FlatSegment.NEIGHBOUR;
    args[FINDS_TYPES] = request.neighbourTypes().length;
    memory.launch(DeviceMemory.Launch.GATHER, Stripes.threadsFor(elements()));
    return columns;
  }

  private List<HopResult> withIds(List<Counted> counted, List<List<long[]>> columns) {
    LongBuffer ids = memory.readLongs(args[ELEMENTS], elements());
    return IntStream.range(0, batches)
        .mapToObj(
            batch ->
                new HopResult(
                    counted.get(batch).starts,
                    new int[0],
                    slice(ids, firstEdge(batch), args[ELEMENT_STARTS + batch + 1]),
                    new int[0],
                    columns.get(batch),
                    counted.get(batch).excluded))
        .toList();
  }

  /** Also makes the new nodes the frontier of the next hop. */
  private List<HopResult> number(List<Counted> counted, List<List<long[]>> columns) {
    int elements = elements();
    // An odd number keeps a chunk's counters out of each other's cache sets.
    int parts =
        Math.min(
            MAX_PARTS, (int) Math.sqrt((double) elements / batches / ELEMENTS_PER_COUNTER) | 1);
    int chunks = batches * parts;
    boolean hasTypes = args[TYPES] > 1;
    args[PARTS] = parts;
    args[PARTITION_STARTS] = ints.take((long) chunks * parts);
    args[SLOTS] = ints.take(2L * elements);
    args[FIRSTS] = ints.take(elements);
    // These two are adjacent, so that one read takes both.
    args[ORDER] = ints.take(elements);
    args[CHUNK_STARTS] = ints.take(chunks + 1L);
    args[NEXT_NODE_TYPES] = ints.take(hasTypes ? elements : 0);
    args[NEXT_NODES] = longs.take(elements);
    memory.launch(
        DeviceMemory.Launch.NUMBER,
        chunks,
        batches,
        chunks,
        chunks,
        chunks,
        1,
        chunks,
        Stripes.threadsFor(elements));
    IntBuffer positions = memory.readInts(args[ORDER], elements + chunks + 1);
    int nodeCount = positions.get(elements + chunks);
    LongBuffer nodes = memory.readLongs(args[NEXT_NODES], nodeCount);
    IntBuffer types = memory.readInts(args[NEXT_NODE_TYPES], hasTypes ? nodeCount : 0);
    List<HopResult> results = new ArrayList<>();
    for (int batch = 0; batch < batches; batch++) {
      long firstNew = positions.get(elements + batch * parts) + nodeCount(batch);
      int end = positions.get(elements + (batch + 1) * parts);
      results.add(
          new HopResult(
              counted.get(batch).starts,
              slice(positions, firstEdge(batch), args[ELEMENT_STARTS + batch + 1]),
              slice(nodes, firstNew, end),
              hasTypes ? slice(types, firstNew, end) : new int[0],
              columns.get(batch),
              counted.get(batch).excluded));
      args[FRONTIER_STARTS + batch] = firstNew;
    }
    for (int batch = 0; batch <= batches; batch++) {
      args[NODE_STARTS + batch] = positions.get(elements + batch * parts);
    }
    args[NODES] = args[NEXT_NODES];
    args[NODE_TYPES] = args[NEXT_NODE_TYPES];
    return results;
  }

  private int elements() {
    return (int) args[ELEMENT_STARTS + batches];
  }

  private long nodeCount(int batch) {
    return args[NODE_STARTS + batch + 1] - args[NODE_STARTS + batch];
  }

  private long firstEdge(int batch) {
    return args[ELEMENT_STARTS + batch] + nodeCount(batch);
  }

  private static int[] slice(IntBuffer values, long from, long to) {
    int[] part = new int[(int) (to - from)];
    values.get((int) from, part);
    return part;
  }

  private static long[] slice(LongBuffer values, long from, long to) {
    long[] part = new long[(int) (to - from)];
    values.get((int) from, part);
    return part;
  }
}
