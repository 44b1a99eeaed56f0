package io.batchmill.tornado;

import static io.batchmill.tornado.HopArguments.BATCHES;
import static io.batchmill.tornado.HopArguments.CHUNK_STARTS;
import static io.batchmill.tornado.HopArguments.ELEMENTS;
import static io.batchmill.tornado.HopArguments.ELEMENT_STARTS;
import static io.batchmill.tornado.HopArguments.ELEMENT_TYPES;
import static io.batchmill.tornado.HopArguments.FIRSTS;
import static io.batchmill.tornado.HopArguments.NEXT_NODES;
import static io.batchmill.tornado.HopArguments.NEXT_NODE_TYPES;
import static io.batchmill.tornado.HopArguments.NODE_STARTS;
import static io.batchmill.tornado.HopArguments.ORDER;
import static io.batchmill.tornado.HopArguments.PARTITION_STARTS;
import static io.batchmill.tornado.HopArguments.PARTS;
import static io.batchmill.tornado.HopArguments.SLOTS;
import static io.batchmill.tornado.HopArguments.TYPES;
import static io.batchmill.tornado.HopArguments.begin;

import uk.ac.manchester.tornado.api.KernelContext;
import uk.ac.manchester.tornado.api.types.arrays.IntArray;
import uk.ac.manchester.tornado.api.types.arrays.LongArray;

/**
 * Numbers each batch's nodes in order of first appearance. TornadoVM has no atomic minimum, so a
 * stable counting sort splits a batch's elements by the hash of their node, and one thread finds
 * the first element of each node in its partition. A scan of those gives the positions. All of this
 * runs on the device.
 *
 * <p>Most tasks have a thread for each batch and each of its {@link HopArguments#PARTS}.
 */
final class NumberingKernels {
  private NumberingKernels() {}

  static void countPartitions(
      KernelContext context, long[] args, LongArray longs, IntArray ints, long[] stamps) {
    int chunk = context.globalIdx;
    if (begin(chunk, args, stamps, 0)) {
      int parts = (int) args[PARTS];
      int counts = cursorsOf(args, chunk);
      for (int partition = 0; partition < parts; partition++) {
        ints.set(counts + partition * parts, 0);
      }
      int ids = (int) args[ELEMENTS];
      int end = chunkStart(args, chunk + 1);
      for (int element = chunkStart(args, chunk); element < end; element++) {
        int at = counts + (int) (spread(longs.get(ids + element), parts) >> 32) * parts;
        ints.set(at, ints.get(at) + 1);
      }
    }
  }

  static void scanPartitions(
      KernelContext context, long[] args, LongArray longs, IntArray ints, long[] stamps) {
    int batch = context.globalIdx;
    if (begin(batch, args, stamps, 1)) {
      int size = (int) (args[PARTS] * args[PARTS]);
      int from = (int) args[PARTITION_STARTS] + batch * size;
      ScanKernels.scan(ints, from, from + size, (int) args[ELEMENT_STARTS + batch]);
    }
  }

  /**
   * Borrows {@link HopArguments#NEXT_NODES} for the sorted ids. Afterwards, each start has become
   * the end of its chunk's share of a partition.
   */
  static void sortByPartition(
      KernelContext context, long[] args, LongArray longs, IntArray ints, long[] stamps) {
    int chunk = context.globalIdx;
    if (begin(chunk, args, stamps, 2)) {
      int parts = (int) args[PARTS];
      int cursors = cursorsOf(args, chunk);
      int ids = (int) args[ELEMENTS];
      int sortedIds = (int) args[NEXT_NODES];
      int order = (int) args[ORDER];
      int end = chunkStart(args, chunk + 1);
      for (int element = chunkStart(args, chunk); element < end; element++) {
        long id = longs.get(ids + element);
        int at = cursors + (int) (spread(id, parts) >> 32) * parts;
        int next = ints.get(at);
        ints.set(order + next, element);
        longs.set(sortedIds + next, id);
        ints.set(at, next + 1);
      }
    }
  }

  /**
   * Sets each element's first. A node that the batch already has is its own, even if twice there.
   */
  static void findFirsts(
      KernelContext context, long[] args, LongArray longs, IntArray ints, long[] stamps) {
    int partition = context.globalIdx;
    if (begin(partition, args, stamps, 3)) {
      int parts = (int) args[PARTS];
      int batch = partition / parts;
      int ends = (int) args[PARTITION_STARTS] + partition * parts - 1;
      int from = partition == 0 ? 0 : ints.get(ends);
      int to = ints.get(ends + parts);
      int slots = (int) args[SLOTS] + 2 * from;
      int size = 2 * (to - from);
      for (int slot = 0; slot < size; slot++) {
        ints.set(slots + slot, -1);
      }
      int firstEdge =
          (int)
              (args[ELEMENT_STARTS + batch]
                  + args[NODE_STARTS + batch + 1]
                  - args[NODE_STARTS + batch]);
      int ids = (int) args[NEXT_NODES];
      int order = (int) args[ORDER];
      int firsts = (int) args[FIRSTS];
      int types = (int) args[ELEMENT_TYPES];
      int typeMask = (int) ((1 - args[TYPES]) >> 63);
      for (int i = from; i < to; i++) {
        int element = ints.get(order + i);
        long id = longs.get(ids + i);
        int type = ints.get(types + (element & typeMask));
        int slot = (int) (((spread(id, parts) & 0xFFFFFFFFL) * size) >> 32) - 1;
        int index;
        int first;
        long differs;
        do {
          slot = (slot + 1) & ((slot + 1 - size) >> 31);
          int entry = ints.get(slots + slot);
          // A free slot counts as one that has this element.
          index = entry + ((i + 1) & (entry >> 31));
          first = ints.get(order + index);
          differs = (longs.get(ids + index) ^ id) | (ints.get(types + (first & typeMask)) ^ type);
        } while (differs != 0);
        ints.set(slots + slot, index);
        ints.set(firsts + element, first + ((element - first) & ((element - firstEdge) >> 31)));
      }
    }
  }

  static void countFirsts(
      KernelContext context, long[] args, LongArray longs, IntArray ints, long[] stamps) {
    int chunk = context.globalIdx;
    if (begin(chunk, args, stamps, 4)) {
      int firsts = (int) args[FIRSTS];
      int end = chunkStart(args, chunk + 1);
      int count = 0;
      for (int element = chunkStart(args, chunk); element < end; element++) {
        count += 1 + ((ints.get(firsts + element) - element) >> 31);
      }
      ints.set((int) args[CHUNK_STARTS] + chunk, count);
    }
  }

  static void scanFirsts(
      KernelContext context, long[] args, LongArray longs, IntArray ints, long[] stamps) {
    if (begin(context.globalIdx, args, stamps, 5)) {
      int from = (int) args[CHUNK_STARTS];
      int to = from + (int) (args[BATCHES] * args[PARTS]);
      ints.set(to, ScanKernels.scan(ints, from, to, 0));
    }
  }

  /**
   * Lists the nodes, and notes the position of each first element in {@link HopArguments#SLOTS}.
   */
  static void listNodes(
      KernelContext context, long[] args, LongArray longs, IntArray ints, long[] stamps) {
    int chunk = context.globalIdx;
    if (begin(chunk, args, stamps, 6)) {
      int starts = (int) args[CHUNK_STARTS];
      int batchStart = ints.get(starts + chunk - chunk % (int) args[PARTS]);
      int node = ints.get(starts + chunk);
      int last = ints.get(starts + chunk + 1);
      int ids = (int) args[ELEMENTS];
      int nodes = (int) args[NEXT_NODES];
      int firsts = (int) args[FIRSTS];
      int positions = (int) args[SLOTS];
      // Every element is written, and the next one overwrites it unless it was a first.
      for (int element = chunkStart(args, chunk); node < last; element++) {
        longs.set(nodes + node, longs.get(ids + element));
        ints.set(positions + element, node - batchStart);
        if (args[TYPES] > 1) {
          ints.set(
              (int) args[NEXT_NODE_TYPES] + node, ints.get((int) args[ELEMENT_TYPES] + element));
        }
        node += 1 + ((ints.get(firsts + element) - element) >> 31);
      }
    }
  }

  static void resolvePositions(
      KernelContext context, long[] args, LongArray longs, IntArray ints, long[] stamps) {
    int thread = context.globalIdx;
    if (begin(thread, args, stamps, 7)) {
      int out = (int) args[ORDER];
      int positions = (int) args[SLOTS];
      int firsts = (int) args[FIRSTS];
      int end = Stripes.end(thread, args[ELEMENT_STARTS + (int) args[BATCHES]]);
      for (int element = Stripes.first(thread); element < end; element += Stripes.GROUP) {
        ints.set(out + element, ints.get(positions + ints.get(firsts + element)));
      }
    }
  }

  /** Returns a node's partition in the upper half, and an evenly spread fraction in the lower. */
  private static long spread(long id, int parts) {
    return (((id * 0x9E3779B97F4A7C15L) >> 32) & 0xFFFFFFFFL) * parts;
  }

  /** Returns the address of a chunk's counter for the first partition. They are partition-major. */
  private static int cursorsOf(long[] args, int chunk) {
    int parts = (int) args[PARTS];
    return (int) args[PARTITION_STARTS] + (chunk - chunk % parts) * parts + chunk % parts;
  }

  private static int chunkStart(long[] args, int chunk) {
    int parts = (int) args[PARTS];
    int batch = chunk / parts;
    long start = args[ELEMENT_STARTS + batch];
    // The chunk after the last is the first of a batch that has no end, which is multiplied by 0.
    return (int) (start + (args[ELEMENT_STARTS + batch + 1] - start) * (chunk % parts) / parts);
  }
}
