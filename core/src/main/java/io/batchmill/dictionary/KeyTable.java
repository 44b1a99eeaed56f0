package io.batchmill.dictionary;

import io.batchmill.columnar.Column;
import io.batchmill.input.FeedLimit;
import io.batchmill.random.Seeds;
import it.unimi.dsi.fastutil.bytes.ByteArrays;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/** Numbers distinct (space, bytes) pairs from 0, with no object per key. */
final class KeyTable {
  private static final VarHandle LONG =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private byte[] bytes;
  private int[] starts;
  private int[] spaces;

  /**
   * Two longs for each key, so that a short one is found with one cache miss. The first is the key
   * itself, or the hash of one over 8 bytes. The second is its tag, then its index plus one.
   */
  private long[] slots;

  private int size;

  KeyTable() {
    this(0);
  }

  /** Has room for about this many keys before it grows. */
  KeyTable(int expected) {
    int room = Math.max(4, expected + expected / 8);
    bytes = new byte[Long.BYTES * room];
    starts = new int[room + 1];
    spaces = new int[room];
    slots = new long[Integer.highestOneBit(8 * room)];
  }

  int size() {
    return size;
  }

  int room() {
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
    return (int) slots[slot(word(key, from, to), tag(space, to - from), key, from, to) + 1] - 1;
  }

  /**
   * Finds each of many keys. A first sweep has no branch on what it loads, so its cache misses
   * overlap.
   */
  int[] findAll(Column spaceOfKey, byte[] keys, Column keyStarts) {
    int[] found = new int[spaceOfKey.size()];
    long[] words = new long[found.length];
    int[] tags = new int[found.length];
    for (int i = 0; i < found.length; i++) {
      words[i] = word(keys, keyStarts.getInt(i), keyStarts.getInt(i + 1));
      tags[i] = tag(spaceOfKey.getInt(i), keyStarts.getInt(i + 1) - keyStarts.getInt(i));
      found[i] = home(words[i], tags[i]);
    }
    for (int first = 0; first < found.length; first += 256) {
      int end = Math.min(found.length, first + 256);
      for (int i = first; i < end; i++) {
        found[i] = (int) slots[found[i] + 1] - 1;
      }
      for (int i = first; i < end; i++) {
        if (found[i] >= 0) {
          found[i] =
              (int)
                      slots[
                          slot(
                                  words[i],
                                  tags[i],
                                  keys,
                                  keyStarts.getInt(i),
                                  keyStarts.getInt(i + 1))
                              + 1]
                  - 1;
        }
      }
    }
    return found;
  }

  /** The key's index, which is the former size if the key is new. */
  int add(int space, byte[] key, int from, int to) {
    long word = word(key, from, to);
    int tag = tag(space, to - from);
    int slot = slot(word, tag, key, from, to);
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
    slots[slot] = word;
    slots[slot + 1] = (long) tag << 32 | size;
    if (size > slots.length / 3) {
      rehash();
    }
    return size - 1;
  }

  private int slot(long word, int tag, byte[] key, int from, int to) {
    int slot = home(word, tag);
    for (long held = slots[slot + 1]; held != 0; held = slots[slot + 1]) {
      int index = (int) held - 1;
      if (slots[slot] == word
          && (int) (held >> 32) == tag
          && (to - from <= Long.BYTES
              || Arrays.equals(bytes, starts[index], starts[index + 1], key, from, to))) {
        break;
      }
      slot = (slot + 2) & (slots.length - 1);
    }
    return slot;
  }

  private int home(long word, int tag) {
    return (int) Seeds.child(word, tag) & (slots.length - 2);
  }

  private void rehash() {
    long[] old = slots;
    slots = new long[Math.multiplyExact(old.length, old.length < 1 << 16 ? 4 : 2)];
    for (int held = 0; held < old.length; held += 2) {
      if (old[held + 1] != 0) {
        int slot = home(old[held], (int) (old[held + 1] >> 32));
        while (slots[slot + 1] != 0) {
          slot = (slot + 2) & (slots.length - 1);
        }
        slots[slot] = old[held];
        slots[slot + 1] = old[held + 1];
      }
    }
  }

  private static int tag(int space, int length) {
    return space << 4 | Math.min(length, Long.BYTES + 1);
  }

  private static long word(byte[] key, int from, int to) {
    long word = 0;
    int at = from;
    for (; to - at > Long.BYTES; at += Long.BYTES) {
      word = Seeds.scramble(word + (long) LONG.get(key, at));
    }
    if (at < to && at + Long.BYTES <= key.length) {
      return word + ((long) LONG.get(key, at) & (-1L >>> (Long.SIZE - 8 * (to - at))));
    }
    for (int i = at; i < to; i++) {
      word += (key[i] & 0xFFL) << (8 * (i - at));
    }
    return word;
  }
}
