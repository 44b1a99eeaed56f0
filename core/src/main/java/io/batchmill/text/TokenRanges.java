package io.batchmill.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.batchmill.block.RowBlockBuilder;
import io.batchmill.dictionary.IdSpace;
import io.batchmill.input.Rejection;
import io.batchmill.random.Seeds;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.commons.lang3.ArrayUtils;

/**
 * Holds the tokens of one sentence as ranges of its UTF-8 bytes. One instance is reused for all
 * sentences.
 */
final class TokenRanges {
  private static final Pattern WHITE_SPACE = Pattern.compile("\\p{IsWhite_Space}");
  private static final int TOKEN_SPACE = 0;

  /** Limits the memory that stays allocated after a very long line. */
  private static final int MAX_RETAINED_BOUNDS = 1 << 16;

  /** For each byte, 0 if it is white space and 1 if not. */
  private static final int[] IN_TOKEN =
      IntStream.range(0, 256).map(b -> b == ' ' || (b >= '\t' && b <= '\r') ? 0 : 1).toArray();

  /** The start and the end of each token. */
  private final IntArrayList bounds = new IntArrayList();

  private byte[] bytes = new byte[0];

  void splitAtWhiteSpace(String sentence) {
    bytes = sentence.getBytes(UTF_8);
    if (bytes.length != sentence.length()) {
      bytes = WHITE_SPACE.matcher(sentence).replaceAll(" ").getBytes(UTF_8);
    }
    bounds.clear();
    bounds.trim(MAX_RETAINED_BOUNDS);
    bounds.size(bytes.length + 2);
    int[] found = bounds.elements();
    int count = 0;
    // The count is odd inside a token. The loop has no branch, since one would be mispredicted at
    // every word.
    for (int i = 0; i < bytes.length; i++) {
      found[count] = i;
      count += (count ^ IN_TOKEN[bytes[i] & 0xFF]) & 1;
    }
    found[count] = bytes.length;
    bounds.size(count + (count & 1));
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
  }

  boolean endsWith(byte[] token) {
    int last = size() - 1;
    return last >= 0 && Arrays.equals(bytes, start(last), end(last), token, 0, token.length);
  }

  /** Appends a token, unless it is the last one already. */
  void endWith(byte[] token) {
    if (!endsWith(token)) {
      bounds.add(bytes.length);
      bytes = ArrayUtils.addAll(bytes, token);
      bounds.add(bytes.length);
    }
  }

  int size() {
    return bounds.size() / 2;
  }

  void checkLengths(String field) throws Rejection {
    for (int token = 0; token < size(); token++) {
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
