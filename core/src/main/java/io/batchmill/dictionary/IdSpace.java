package io.batchmill.dictionary;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.batchmill.input.Rejection;
import java.io.Serializable;
import java.util.Map;
import java.util.Set;

/**
 * One independent numbering of keys, such as the tokens or the nodes of one type. A new key takes
 * the lowest free id from {@code firstId} up.
 *
 * @param reserved ids that no new key takes
 * @param maxSize the number of entries at which it stops adding keys
 * @param preset the entries that it starts with, in their order of publication
 */
public record IdSpace(
    String name,
    Audience audience,
    int firstId,
    Set<Integer> reserved,
    int maxSize,
    Map<String, Integer> preset)
    implements Serializable {
  /** This limit lets an entry fit in one Kafka record, even if JSON escapes each of its bytes. */
  public static final int MAX_KEY_BYTES = 1 << 16;

  /** Says who gets to see the keys. Keys that anyone sees are UTF-8 text. */
  public enum Audience {
    /** The keys are not published. */
    NONE,
    /** The entries are published for those who read the batches. */
    READERS,
    /**
     * The entries are published, and blocks also carry the keys that their rows use. A feed has at
     * most one such space, and it must be small.
     */
    READERS_AND_ROWS,
    /**
     * Only the first key is kept. It is the length of a list, which blocks carry in place of the
     * space's size. That is how parallel readers come to agree on a number of features.
     */
    LIST_LENGTH
  }

  public static IdSpace unlimited(String name, Audience audience, Map<String, Integer> preset) {
    return new IdSpace(name, audience, 0, Set.of(), Integer.MAX_VALUE, preset);
  }

  public static IdSpace ofListLength(String name) {
    return new IdSpace(name, Audience.LIST_LENGTH, 0, Set.of(), 1, Map.of());
  }

  public boolean isPublished() {
    return audience == Audience.READERS || audience == Audience.READERS_AND_ROWS;
  }

  /** Encodes a field's text as a key, or rejects the record if the key is too long. */
  public static byte[] key(String field, String text) throws Rejection {
    byte[] bytes = text.getBytes(UTF_8);
    checkKeyLength(field, bytes.length);
    return bytes;
  }

  public static void checkKeyLength(String field, int bytes) throws Rejection {
    if (bytes > MAX_KEY_BYTES) {
      throw new Rejection(
          "'"
              + field
              + "' has a key of "
              + bytes
              + " bytes, and the dictionary takes at most "
              + MAX_KEY_BYTES);
    }
  }
}
