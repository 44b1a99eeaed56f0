package io.batchmill.formats.avro;

import io.batchmill.formats.parser.ListLimit;
import io.batchmill.formats.typed.TypedValues;
import java.io.EOFException;
import java.io.IOException;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;

/** Avro's decoder over an array, with limits that keep damaged sizes from filling the heap. */
final class DatumInput {
  private BinaryDecoder decoder = DecoderFactory.get().binaryDecoder(new byte[0], null);
  private long elementsLeft;
  private int depth;

  void reset(byte[] bytes, int start) {
    decoder = DecoderFactory.get().binaryDecoder(bytes, start, bytes.length - start, decoder);
    // Only nulls and empty records take no bytes, so few elements can outnumber the bytes.
    elementsLeft = (long) bytes.length + ListLimit.MAX_VALUES;
    depth = 0;
  }

  BinaryDecoder decoder() {
    return decoder;
  }

  int remaining() throws IOException {
    return decoder.inputStream().available();
  }

  /** Reads a string or bytes. */
  byte[] bytes() throws IOException {
    return fixed(decoder.readLong());
  }

  byte[] fixed(long length) throws IOException {
    if (length < 0 || length > remaining()) {
      throw new EOFException();
    }
    byte[] bytes = new byte[(int) length];
    decoder.readFixed(bytes);
    return bytes;
  }

  /** Reads the index of a union's branch or an enum's symbol. */
  int index(int choices) throws IOException {
    int index = decoder.readInt();
    if (index < 0 || index >= choices) {
      throw new IOException("a union or an enum has no choice " + index);
    }
    return index;
  }

  /** Reads the number of elements in the next block of an array or a map, which is 0 at the end. */
  long blockCount() throws IOException {
    long count = decoder.readLong();
    if (count < 0) {
      decoder.readLong(); // The block's size in bytes.
      count = -count;
    }
    if (count < 0 || count > elementsLeft) {
      throw new EOFException();
    }
    elementsLeft -= count;
    return count;
  }

  /** Only records can contain themselves, so only they count towards the depth. */
  void enterRecord() throws IOException {
    if (++depth > TypedValues.MAX_DEPTH) {
      throw new IOException("records are nested more than " + TypedValues.MAX_DEPTH + " deep");
    }
  }

  void leaveRecord() {
    depth--;
  }
}
