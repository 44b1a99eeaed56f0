package io.batchmill.dictionary;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.batchmill.input.Rejection;
import java.io.Serializable;
import java.util.Map;
import java.util.Set;

/**
 * One numbering of keys. A new key takes the lowest free id from {@code firstId} up.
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
  /** Even with each byte escaped in JSON, an entry fits in one Kafka record. */
  private static final int LONGEST_KEY_BYTES = 1 << 16;

  /** Who learns the keys. If anyone does, they are UTF-8 text. */
  public enum Audience {
    NONE,
    READERS,
    /** Rows carry the keys that they use, too. A feed has at most one such space, a small one. */
    READERS_AND_ROWS
  }

  public static IdSpace unlimited(String name, Audience audience, Map<String, Integer> preset) {
    return new IdSpace(name, audience, 0, Set.of(), Integer.MAX_VALUE, preset);
  }

  public boolean isPublished() {
    return audience != Audience.NONE;
  }

  /** The bytes of a field that is to be a key. */
  public static byte[] key(String field, String text) throws Rejection {
    byte[] bytes = text.getBytes(UTF_8);
    checkKeyLength(field, bytes.length);
    return bytes;
  }

  public static void checkKeyLength(String field, int bytes) throws Rejection {
    if (bytes > LONGEST_KEY_BYTES) {
      throw new Rejection(
          "'"
              + field
              + "' has a key of "
              + bytes
              + " bytes, and the dictionary takes at most "
              + LONGEST_KEY_BYTES);
    }
  }
}
