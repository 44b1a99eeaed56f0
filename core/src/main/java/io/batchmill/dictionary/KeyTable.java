package io.batchmill.dictionary;

import io.batchmill.columnar.Column;
import io.batchmill.input.FeedLimit;
import io.batchmill.random.Seeds;
import it.unimi.dsi.fastutil.bytes.ByteArrays;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/** A hash table that numbers distinct (space, bytes) pairs from 0, with no object per key. */
final class KeyTable {
  private static final VarHandle LONG =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private byte[] bytes;
  private int[] starts;
  private int[] spaces;

  /**
   * Each slot is two longs, so that a short key is found with one cache miss. The first is the
   * fingerprint: the key itself if it has at most 8 bytes, and otherwise its hash. The second has a
   * tag of space and length in its upper half, and the key's index plus one in its lower half.
   */
  private long[] slots;

  private int size;

  KeyTable() {
    this(0);
  }

  /** Allocates for about this many keys. */
  KeyTable(int expected) {
    int capacity = Math.max(4, expected + expected / 8);
    bytes = new byte[Long.BYTES * capacity];
    starts = new int[capacity + 1];
    spaces = new int[capacity];
    slots = new long[Integer.highestOneBit(8 * capacity)];
  }

  int size() {
    return size;
  }

  int capacity() {
    return spaces.length;
  }

  Column starts() {
    return Column.of(Arrays.copyOf(starts, size + 1));
  }

  Column spaces() {
    return Column.of(Arrays.copyOf(spaces, size));
  }

  int space(int index) {
    return spaces[index];
  }

  byte[] bytes() {
    return bytes;
  }

  /** Key {@code index} lies in {@link #bytes} from its start to that of the next index. */
  int start(int index) {
    return starts[index];
  }

  /** The key's index, or -1. */
  int find(int space, byte[] key, int from, int to) {
    return (int) slots[slot(fingerprint(key, from, to), tag(space, to - from), key, from, to) + 1]
        - 1;
  }

  /**
   * Returns the index of each key, or -1. It first loads the slots of a run of keys without
   * branching on them, so that the cache misses overlap.
   */
  int[] findAll(Column spaceOfKey, byte[] keys, Column keyStarts) {
    int[] found = new int[spaceOfKey.size()];
    long[] fingerprints = new long[found.length];
    int[] tags = new int[found.length];
    for (int i = 0; i < found.length; i++) {
      fingerprints[i] = fingerprint(keys, keyStarts.getInt(i), keyStarts.getInt(i + 1));
      tags[i] = tag(spaceOfKey.getInt(i), keyStarts.getInt(i + 1) - keyStarts.getInt(i));
      found[i] = firstSlot(fingerprints[i], tags[i]);
    }
    for (int first = 0; first < found.length; first += 256) {
      int end = Math.min(found.length, first + 256);
      for (int i = first; i < end; i++) {
        found[i] = (int) slots[found[i] + 1] - 1;
      }
      for (int i = first; i < end; i++) {
        if (found[i] >= 0) {
          int slot =
              slot(fingerprints[i], tags[i], keys, keyStarts.getInt(i), keyStarts.getInt(i + 1));
          found[i] = (int) slots[slot + 1] - 1;
        }
      }
    }
    return found;
  }

  /** The key's index, which is the former size if the key is new. */
  int add(int space, byte[] key, int from, int to) {
    long fingerprint = fingerprint(key, from, to);
    int tag = tag(space, to - from);
    int slot = slot(fingerprint, tag, key, from, to);
    if (slots[slot + 1] != 0) {
      return (int) slots[slot + 1] - 1;
    }
    FeedLimit.DICTIONARY_ENTRIES.check(size + 1L);
    FeedLimit.DICTIONARY_BYTES.check((long) starts[size] + to - from);
    int end = starts[size] + to - from;
    if (end > bytes.length) {
      bytes = ByteArrays.grow(bytes, end);
    }
    if (size == spaces.length) {
      spaces = Arrays.copyOf(spaces, 2 * size);
      starts = Arrays.copyOf(starts, 2 * size + 1);
    }
    System.arraycopy(key, from, bytes, starts[size], to - from);
    spaces[size++] = space;
    starts[size] = end;
    slots[slot] = fingerprint;
    slots[slot + 1] = (long) tag << 32 | size;
    if (size > slots.length / 3) {
      rehash();
    }
    return size - 1;
  }

  private int slot(long fingerprint, int tag, byte[] key, int from, int to) {
    int slot = firstSlot(fingerprint, tag);
    for (long entry = slots[slot + 1]; entry != 0; entry = slots[slot + 1]) {
      int index = (int) entry - 1;
      if (slots[slot] == fingerprint
          && (int) (entry >> 32) == tag
          && (to - from <= Long.BYTES
              || Arrays.equals(bytes, starts[index], starts[index + 1], key, from, to))) {
        break;
      }
      slot = (slot + 2) & (slots.length - 1);
    }
    return slot;
  }

  private int firstSlot(long fingerprint, int tag) {
    return (int) Seeds.child(fingerprint, tag) & (slots.length - 2);
  }

  private void rehash() {
    long[] old = slots;
    slots = new long[Math.multiplyExact(old.length, old.length < 1 << 16 ? 4 : 2)];
    for (int oldSlot = 0; oldSlot < old.length; oldSlot += 2) {
      if (old[oldSlot + 1] != 0) {
        int slot = firstSlot(old[oldSlot], (int) (old[oldSlot + 1] >> 32));
        while (slots[slot + 1] != 0) {
          slot = (slot + 2) & (slots.length - 1);
        }
        slots[slot] = old[oldSlot];
        slots[slot + 1] = old[oldSlot + 1];
      }
    }
  }

  private static int tag(int space, int length) {
    return space << 4 | Math.min(length, Long.BYTES + 1);
  }

  private static long fingerprint(byte[] key, int from, int to) {
    long fingerprint = 0;
    int at = from;
    for (; to - at > Long.BYTES; at += Long.BYTES) {
      fingerprint = Seeds.scramble(fingerprint + (long) LONG.get(key, at));
    }
    if (at < to && at + Long.BYTES <= key.length) {
      return fingerprint + ((long) LONG.get(key, at) & (-1L >>> (Long.SIZE - 8 * (to - at))));
    }
    for (int i = at; i < to; i++) {
      fingerprint += (key[i] & 0xFFL) << (8 * (i - at));
    }
    return fingerprint;
  }
}
