package io.batchmill.disk;

import it.unimi.dsi.fastutil.bytes.ByteArrays;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.Arrays;

/**
 * Writes a file 2 MiB at a time. A recent Linux then caches and maps it in huge pages, which makes
 * random reads cheaper.
 */
final class HugePageWriter {
  private static final int PAGE_BYTES = 1 << 21;

  /** The JDK would keep such a buffer for each thread, and Flink allows little direct memory. */
  private static final ByteBuffer DIRECT = ByteBuffer.allocateDirect(PAGE_BYTES);

  private final FileChannel channel;
  private byte[] page = {};
  private int size;

  HugePageWriter(FileChannel channel) {
    this.channel = channel;
  }

  void write(ByteBuffer part) {
    for (int at = part.position(); at < part.limit(); ) {
      int used = size % PAGE_BYTES;
      int length = Math.min(PAGE_BYTES - used, part.limit() - at);
      page = ByteArrays.grow(page, used + length);
      part.get(at, page, used, length);
      at += length;
      size = Math.addExact(size, length);
      if (used + length == PAGE_BYTES) {
        flush(PAGE_BYTES, PAGE_BYTES);
      }
    }
  }

  /** Pads a last page that is mostly full, and returns the size of the content. */
  int finish() {
    int used = size % PAGE_BYTES;
    flush(
        used,
        used > PAGE_BYTES * 2 / 3 && size < Integer.MAX_VALUE - PAGE_BYTES ? PAGE_BYTES : used);
    return size;
  }

  private void flush(int used, int padded) {
    byte[] bytes = used < padded ? Arrays.copyOf(page, padded) : page;
    synchronized (DIRECT) {
      DIRECT.clear().put(bytes, 0, padded).flip();
      try {
        while (DIRECT.hasRemaining()) {
          channel.write(DIRECT);
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
