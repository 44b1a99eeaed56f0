package io.batchmill.formats.file;

import com.github.luben.zstd.RecyclingBufferPool;
import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Locale;
import java.util.zip.GZIPInputStream;
import java.util.zip.Inflater;
import java.util.zip.InflaterInputStream;
import net.jpountz.lz4.LZ4Exception;
import net.jpountz.lz4.LZ4Factory;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorInputStream;
import org.brotli.dec.BrotliInputStream;
import org.tukaani.xz.XZInputStream;
import org.xerial.snappy.Snappy;

/** The compression of a block inside a binary file. */
public enum Codec {
  NONE,
  SNAPPY,
  GZIP,
  DEFLATE,
  ZSTD,
  BROTLI,
  BZIP2,
  XZ,
  LZ4;

  /** The most that a block may hold, since it is unpacked on the heap. */
  public static final int MAX_BLOCK_BYTES = 256 << 20;

  /**
   * Returns a block's content, or throws if it is longer than the given size. LZ4 does not store
   * its size, and allocates all of it.
   */
  public byte[] unpack(byte[] packed, int maxBytes) throws IOException {
    if (this == NONE || packed.length == 0) {
      return packed;
    } else if (this == SNAPPY) {
      requireAtMost(Integer.toUnsignedLong(Snappy.uncompressedLength(packed)), maxBytes);
      return Snappy.uncompress(packed);
    } else if (this == LZ4) {
      try {
        return LZ4Factory.safeInstance().safeDecompressor().decompress(packed, maxBytes);
      } catch (LZ4Exception e) {
        throw new IOException("a block is not valid LZ4", e);
      }
    }
    try (InputStream in = stream(new ByteArrayInputStream(packed))) {
      byte[] content = in.readNBytes(maxBytes + 1);
      requireAtMost(content.length, maxBytes);
      return content;
    }
  }

  private static void requireAtMost(long bytes, int maxBytes) throws IOException {
    if (bytes > maxBytes) {
      throw new IOException(
          String.format(Locale.ROOT, "a block unpacks to more than %,d bytes", maxBytes));
    }
  }

  /** Unpacks a stream. Snappy and LZ4 are for blocks only. */
  InputStream stream(InputStream packed) throws IOException {
    return switch (this) {
      case NONE -> packed;
      case GZIP -> new GZIPInputStream(packed, 1 << 16);
      case DEFLATE ->
          new InflaterInputStream(packed, new Inflater(true), 1 << 16) {
            @Override
            public void close() {
              inf.end();
            }
          };
      // Large dumps are packed with the longest window, "zstd --long=31".
      case ZSTD ->
          new ZstdInputStreamNoFinalizer(packed, RecyclingBufferPool.INSTANCE).setLongMax(31);
      case BROTLI -> new BrotliInputStream(packed);
      case BZIP2 -> new BZip2CompressorInputStream(packed);
      case XZ -> new XZInputStream(packed);
      case SNAPPY, LZ4 -> throw new IllegalStateException(this + " has no stream");
    };
  }
}
