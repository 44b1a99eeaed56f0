package io.batchmill.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.batchmill.block.RowBlockBuilder;
import io.batchmill.dictionary.IdSpace;
import io.batchmill.input.Rejection;
import io.batchmill.random.Seeds;
import it.unimi.dsi.fastutil.bytes.ByteArrays;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.io.ByteArrayOutputStream;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;

/**
 * Holds the tokens of one sentence as ranges of its UTF-8 bytes. One instance is reused for all
 * sentences.
 */
final class TokenRanges {
  private static final Pattern WHITE_SPACE = Pattern.compile("\\p{IsWhite_Space}");
  private static final int TOKEN_SPACE = 0;

  private static final VarHandle LONG =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final long ONES = 0x0101010101010101L;
  private static final long HIGH_BITS = ONES << 7;

  /** Limits the memory that stays allocated after a very long line. */
  private static final int MAX_RETAINED_SIZE = 1 << 16;

  /** The start and the end of each token. */
  private final IntArrayList bounds = new IntArrayList();

  /** The tokens lie within the first {@link #length} bytes. */
  private byte[] bytes = new byte[0];

  private int length;

  void splitAtWhiteSpace(String sentence) {
    splitAtWhiteSpace(sentence.getBytes(UTF_8));
  }

  void splitAtWhiteSpace(byte[] sentence) {
    boolean isAscii = splitAtAsciiSpace(sentence);
    if (!isAscii) {
      splitAtAsciiSpace(
          WHITE_SPACE.matcher(new String(sentence, UTF_8)).replaceAll(" ").getBytes(UTF_8));
    }
  }

  /**
   * Makes a bit for each byte, eight at a time, and finds the bounds where the bits change. A
   * branch on each byte would be mispredicted at every word. Returns whether all bytes are ASCII.
   */
  private boolean splitAtAsciiSpace(byte[] sentence) {
    copy(sentence);
    bounds.clear();
    bounds.trim(MAX_RETAINED_SIZE);
    long allBits = 0;
    long lastBit = 0;
    for (int first = 0; first <= length; first += Long.SIZE) {
      long inToken = 0;
      int count = Math.min(Long.SIZE, length + 1 - first);
      for (int at = 0; at < count; at += Long.BYTES) {
        long eight = (long) LONG.get(bytes, first + at);
        allBits |= eight;
        inToken |= tokenBits(eight) << at;
      }
      for (long changes = inToken ^ ((inToken << 1) | lastBit);
          changes != 0;
          changes &= changes - 1) {
        bounds.add(first + Long.numberOfTrailingZeros(changes));
      }
      lastBit = inToken >>> 63;
    }
    return (allBits & HIGH_BITS) == 0;
  }

  /** Eight spaces follow the copy. They end its last token, and allow reads of whole longs. */
  private void copy(byte[] sentence) {
    length = sentence.length;
    if (bytes.length < length + Long.BYTES || bytes.length > MAX_RETAINED_SIZE) {
      bytes = new byte[length + Long.BYTES];
    }
    System.arraycopy(sentence, 0, bytes, 0, length);
    LONG.set(bytes, length, ' ' * ONES);
  }

  /** A bit for each of eight bytes, which is set unless the byte is ASCII white space. */
  private static long tokenBits(long eight) {
    long low = eight & ~HIGH_BITS;
    long space = atLeast(low, ' ') & ~atLeast(low, ' ' + 1);
    long control = atLeast(low, '\t') & ~atLeast(low, '\r' + 1);
    // The product gathers the high bits in its top byte.
    return (((eight | ~(space | control)) & HIGH_BITS) * 0x0002040810204081L) >>> 56;
  }

  /** Sets the high bit of each seven-bit byte that has at least this value. */
  private static long atLeast(long eight, int value) {
    return eight + (0x80 - value) * ONES;
  }

  void set(List<String> tokens) {
    ByteArrayOutputStream joined = new ByteArrayOutputStream();
    bounds.clear();
    for (String token : tokens) {
      bounds.add(joined.size());
      joined.writeBytes(token.getBytes(UTF_8));
      bounds.add(joined.size());
    }
    bytes = joined.toByteArray();
    length = bytes.length;
  }

  boolean endsWith(byte[] token) {
    int last = size() - 1;
    return last >= 0 && Arrays.equals(bytes, start(last), end(last), token, 0, token.length);
  }

  /** Appends a token, unless it is the last one already. */
  void endWith(byte[] token) {
    if (!endsWith(token)) {
      bounds.add(length);
      bytes = ByteArrays.grow(bytes, length + token.length);
      System.arraycopy(token, 0, bytes, length, token.length);
      length += token.length;
      bounds.add(length);
    }
  }

  int size() {
    return bounds.size() / 2;
  }

  void checkLengths(String field) throws Rejection {
    for (int token = 0; length > IdSpace.MAX_KEY_BYTES && token < size(); token++) {
      IdSpace.checkKeyLength(field, end(token) - start(token));
    }
  }

  /** Adds a token to the block's dictionary keys, and returns its index among them. */
  int addAsKey(int token, RowBlockBuilder block) {
    return block.key(TOKEN_SPACE, bytes, start(token), end(token), true);
  }

  /** Hashes the tokens alone, so that copies of a sentence agree however they are spaced. */
  long hash(long seed) {
    return hash(seed, size());
  }

  /** Hashes the first tokens. */
  long hash(long seed, int count) {
    long key = seed;
    for (int token = 0; token < count; token++) {
      key = Seeds.derive(key, new String(bytes, start(token), end(token) - start(token), UTF_8));
    }
    return key;
  }

  private int start(int token) {
    return bounds.getInt(2 * token);
  }

  private int end(int token) {
    return bounds.getInt(2 * token + 1);
  }
}
