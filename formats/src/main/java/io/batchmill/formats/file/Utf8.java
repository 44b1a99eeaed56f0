package io.batchmill.formats.file;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.batchmill.input.Rejection;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CodingErrorAction;
import java.util.Arrays;

/** Checks that a record of a text format is valid UTF-8 and within the size limit. */
public final class Utf8 {
  public static final int MAX_RECORD_BYTES = 16 << 20;

  private static final VarHandle LONG =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final long ONES = 0x0101010101010101L;

  private Utf8() {}

  /** Returns a decoder that turns invalid bytes into NUL, so that only their record is rejected. */
  static CharsetDecoder decoder(Charset charset) {
    return charset
        .newDecoder()
        .onMalformedInput(CodingErrorAction.REPLACE)
        .onUnmappableCharacter(CodingErrorAction.REPLACE)
        .replaceWith("\0");
  }

  /** Returns the record as text, without a byte-order mark or a final line ending. */
  public static String line(byte[] record) throws Rejection {
    return new String(lineBytes(record), UTF_8);
  }

  /** Returns the bytes of {@link #line}, which are mostly the record itself. */
  public static byte[] lineBytes(byte[] record) throws Rejection {
    int start = check(record);
    int end = record.length;
    while (end > start && (record[end - 1] == '\n' || record[end - 1] == '\r')) {
      end--;
    }
    return end - start == record.length ? record : Arrays.copyOfRange(record, start, end);
  }

  /** Rejects a record that is too long or not UTF-8. Returns the length of its byte-order mark. */
  public static int check(byte[] record) throws Rejection {
    if (record.length > MAX_RECORD_BYTES) {
      throw new Rejection("the record is over the limit of " + (MAX_RECORD_BYTES >> 20) + " MiB");
    }
    if (isAsciiWithoutNul(record)) {
      return 0;
    }
    for (byte b : record) {
      if (b == 0) {
        throw new Rejection(
            "not text: it holds NUL bytes, as UTF-16 and binary data do, or bytes that its"
                + " character set lacks; check input.encoding");
      }
    }
    ByteBuffer bytes = ByteBuffer.wrap(record);
    try {
      return UTF_8.newDecoder().decode(bytes).charAt(0) == '\uFEFF' ? 3 : 0;
    } catch (CharacterCodingException e) {
      throw new Rejection(
          "not valid UTF-8 at byte "
              + (bytes.position() + 1)
              + "; use UTF-8, or set input.encoding");
    }
  }

  /** Subtracting 1 sets the high bit of a NUL, so eight bytes can be tested at once. */
  private static boolean isAsciiWithoutNul(byte[] bytes) {
    long found = 0;
    if (bytes.length < Long.BYTES) {
      for (byte b : bytes) {
        found |= b | (b - 1);
      }
    } else {
      int last = bytes.length - Long.BYTES;
      for (int at = 0; at < bytes.length; at += Long.BYTES) {
        long eight = (long) LONG.get(bytes, Math.min(at, last));
        found |= eight | (eight - ONES);
      }
    }
    return (found & (ONES << 7)) == 0;
  }

  /** Whether the bytes are valid UTF-8, of any length and with any characters. */
  public static boolean isValid(byte[] bytes) {
    for (byte b : bytes) {
      if (b < 0) {
        // Decoding replaces what is invalid, so only valid bytes come back the same.
        return Arrays.equals(new String(bytes, UTF_8).getBytes(UTF_8), bytes);
      }
    }
    return true;
  }
}
