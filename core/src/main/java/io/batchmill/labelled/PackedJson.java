package io.batchmill.labelled;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.batchmill.block.RowBlockBuilder;
import io.batchmill.columnar.ListColumn;

/**
 * Stores JSON text in a list column, eight bytes to a value. JSON has no zero byte, so zeros pad
 * the last value.
 */
final class PackedJson {
  private PackedJson() {}

  static void add(RowBlockBuilder block, int list, byte[] json) {
    for (int from = 0; from < json.length; from += Long.BYTES) {
      long item = 0;
      for (int at = Math.min(json.length, from + Long.BYTES) - 1; at >= from; at--) {
        item = item << 8 | (json[at] & 0xFF);
      }
      block.addListValue(list, item);
    }
  }

  static String get(ListColumn list, int row, String ifAbsent) {
    byte[] json = new byte[list.length(row) * Long.BYTES];
    int length = 0;
    for (int at = list.starts()[row]; at < list.starts()[row + 1]; at++) {
      for (long item = list.values().get(at); item != 0; item >>>= 8) {
        json[length++] = (byte) item;
      }
    }
    return length == 0 ? ifAbsent : new String(json, 0, length, UTF_8);
  }
}
