package io.batchmill.adjacency;

import it.unimi.dsi.fastutil.ints.IntList;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * Marks the offsets of a segment whose edges are gone. It is immutable, and a changed copy shares
 * the pages that did not change, so each snapshot can have its own.
 */
final class DeletionVector {
  static final DeletionVector NONE = new DeletionVector(new long[0][], new int[1]);

  private static final int PAGE_BITS = 10;
  private static final int PAGE_WORDS = 1 << (PAGE_BITS - 6);
  private static final long[] EMPTY_PAGE = new long[PAGE_WORDS];

  private final long[][] pages;
  private final int[] deletedBeforePage;

  private DeletionVector(long[][] pages, int[] deletedBeforePage) {
    this.pages = pages;
    this.deletedBeforePage = deletedBeforePage;
  }

  /** Returns a copy that also has these offsets, which must be distinct and new. */
  DeletionVector with(IntList offsets, int segmentSize) {
    long[][] copy = Arrays.copyOf(pages, (segmentSize >> PAGE_BITS) + 1);
    Arrays.fill(copy, pages.length, copy.length, EMPTY_PAGE);
    int[] added = new int[copy.length];
    for (int i = 0; i < offsets.size(); i++) {
      int offset = offsets.getInt(i);
      int page = offset >> PAGE_BITS;
      if (added[page]++ == 0) {
        copy[page] = copy[page].clone();
      }
      copy[page][(offset >> 6) % PAGE_WORDS] |= 1L << offset;
    }
    int[] before = Arrays.copyOf(deletedBeforePage, copy.length + 1);
    for (int page = 0, sum = 0; page < copy.length; page++) {
      sum += added[page];
      before[page + 1] += sum;
    }
    return new DeletionVector(copy, before);
  }

  int size() {
    return deletedBeforePage[pages.length];
  }

  boolean contains(int offset) {
    return pages.length > 0
        && (pages[offset >> PAGE_BITS][(offset >> 6) % PAGE_WORDS] >>> offset & 1) != 0;
  }

  /** Returns the bits in the layout that a device reads. */
  ByteBuffer toWords() {
    ByteBuffer words =
        ByteBuffer.allocate(2 * Long.BYTES * PAGE_WORDS * pages.length)
            .order(ByteOrder.LITTLE_ENDIAN);
    int before = 0;
    for (long[] page : pages) {
      for (int half = 0; half < 2 * PAGE_WORDS; half++) {
        int bits = (int) (page[half / 2] >>> (half % 2 * Integer.SIZE));
        words.putInt(bits).putInt(before);
        before += Integer.bitCount(bits);
      }
    }
    return words.flip();
  }

  /** Counts the offsets in a range that are not deleted. */
  int liveBetween(int from, int to) {
    return pages.length == 0 || from == to ? to - from : liveBefore(to) - liveBefore(from);
  }

  private int liveBefore(int offset) {
    long[] page = pages[offset >> PAGE_BITS];
    int word = (offset >> 6) % PAGE_WORDS;
    int deleted =
        deletedBeforePage[offset >> PAGE_BITS] + Long.bitCount(page[word] & ~(-1L << offset));
    for (int i = 0; i < word; i++) {
      deleted += Long.bitCount(page[i]);
    }
    return offset - deleted;
  }

  /** Returns the offset in a range that has this many live ones before it. */
  int liveOffset(int from, int to, int rank) {
    if (pages.length == 0) {
      return from + rank;
    }
    int wanted = liveBefore(from) + rank;
    int page =
        BinarySearch.first(
            (from + rank) >> PAGE_BITS,
            to >> PAGE_BITS,
            at -> ((at + 1) << PAGE_BITS) - deletedBeforePage[at + 1] > wanted);
    int left = wanted - ((page << PAGE_BITS) - deletedBeforePage[page]);
    int word = 0;
    while (left >= Long.bitCount(~pages[page][word])) {
      left -= Long.bitCount(~pages[page][word++]);
    }
    long live = ~pages[page][word];
    for (; left > 0; left--) {
      live &= live - 1;
    }
    return (page << PAGE_BITS) + (word << 6) + Long.numberOfTrailingZeros(live);
  }
}
