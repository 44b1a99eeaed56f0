package io.batchmill.tornado;

import static io.batchmill.tornado.HopArguments.BLOCK_SUMS;
import static io.batchmill.tornado.HopArguments.ROW_STARTS;
import static io.batchmill.tornado.HopArguments.SCANNED;
import static io.batchmill.tornado.HopArguments.THREADS;
import static io.batchmill.tornado.HopArguments.begin;

import uk.ac.manchester.tornado.api.KernelContext;
import uk.ac.manchester.tornado.api.types.arrays.IntArray;
import uk.ac.manchester.tornado.api.types.arrays.LongArray;

/**
 * Replaces the counts in {@link HopArguments#ROW_STARTS} by the sum of those before each, and
 * appends the total, or the largest int if it is more. All of this runs on the device.
 */
final class ScanKernels {
  static final int BLOCK = 256;

  private ScanKernels() {}

  static void sumBlocks(
      KernelContext context, long[] args, LongArray longs, IntArray ints, long[] stamps) {
    int block = context.globalIdx;
    if (begin(block, args, stamps, 2)) {
      int counts = (int) args[ROW_STARTS];
      int end = Math.min((block + 1) * BLOCK, (int) args[SCANNED]);
      long sum = 0;
      for (int i = block * BLOCK; i < end; i++) {
        sum += ints.get(counts + i);
      }
      longs.set((int) args[BLOCK_SUMS] + block, sum);
    }
  }

  static void scanBlocks(
      KernelContext context, long[] args, LongArray longs, IntArray ints, long[] stamps) {
    if (begin(context.globalIdx, args, stamps, 3)) {
      int sums = (int) args[BLOCK_SUMS];
      int blocks = (int) args[THREADS + 2];
      long total = 0;
      for (int block = 0; block < blocks; block++) {
        long sum = longs.get(sums + block);
        longs.set(sums + block, total);
        total += sum;
      }
      ints.set(
          (int) (args[ROW_STARTS] + args[SCANNED]),
          total < Integer.MAX_VALUE ? (int) total : Integer.MAX_VALUE);
    }
  }

  static void scanWithinBlocks(
      KernelContext context, long[] args, LongArray longs, IntArray ints, long[] stamps) {
    int block = context.globalIdx;
    if (begin(block, args, stamps, 4)) {
      int counts = (int) args[ROW_STARTS];
      int end = Math.min((block + 1) * BLOCK, (int) args[SCANNED]);
      scan(
          ints,
          counts + block * BLOCK,
          counts + end,
          (int) longs.get((int) args[BLOCK_SUMS] + block));
    }
  }

  /** Does the same for a short range on one thread, from a first sum on, and returns the last. */
  static int scan(IntArray ints, int from, int to, int first) {
    int sum = first;
    for (int i = from; i < to; i++) {
      int count = ints.get(i);
      ints.set(i, sum);
      sum += count;
    }
    return sum;
  }
}
