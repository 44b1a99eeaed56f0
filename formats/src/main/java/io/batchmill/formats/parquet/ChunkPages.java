package io.batchmill.formats.parquet;

import io.batchmill.formats.file.Codec;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.SeekableByteChannel;
import java.util.Arrays;
import java.util.zip.CRC32;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.page.DataPage;
import org.apache.parquet.column.page.DataPageV1;
import org.apache.parquet.column.page.DataPageV2;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.page.PageReader;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.DictionaryPageHeader;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.Util;
import org.jspecify.annotations.Nullable;

/**
 * Fetches and unpacks the pages of one column chunk, one at a time, so that a row group need not
 * fit on the heap. Parquet's interface makes its I/O errors unchecked.
 */
final class ChunkPages implements PageReader {
  /** Each read is a request to an object store, so it should not be small. */
  private static final int MAX_BUFFER_BYTES = 1 << 20;

  private static final int MIN_BUFFER_BYTES = 1 << 10;

  private final ColumnMetaData chunk;
  private final InputStream in;

  /** The header that was read in search of a dictionary, and belongs to a data page. */
  private @Nullable PageHeader pending;

  ChunkPages(SeekableByteChannel file, ColumnMetaData chunk) {
    this.chunk = chunk;
    // Some writers give 0 for "no dictionary", and others point both offsets at the dictionary.
    long dictionary = chunk.getDictionary_page_offset();
    long start =
        dictionary > 0 && dictionary < chunk.getData_page_offset()
            ? dictionary
            : chunk.getData_page_offset();
    long buffer = Math.min(MAX_BUFFER_BYTES, chunk.getTotal_compressed_size());
    in = new BufferedInputStream(new Range(file, start), (int) Math.max(MIN_BUFFER_BYTES, buffer));
  }

  /** Reads on from its own position, in a file that the other columns read too. */
  private static final class Range extends InputStream {
    private final SeekableByteChannel file;
    private long position;

    Range(SeekableByteChannel file, long position) {
      this.file = file;
      this.position = position;
    }

    @Override
    public int read() throws IOException {
      byte[] one = new byte[1];
      return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
    }

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
      ByteBuffer target = ByteBuffer.wrap(bytes, offset, length);
      file.position(position);
      while (target.hasRemaining() && file.read(target) >= 0) {
        // A connection delivers a little at a time, and the next column would move it away.
      }
      int count = target.position() - offset;
      position += count;
      return count == 0 && length > 0 ? -1 : count;
    }
  }

  @Override
  public long getTotalValueCount() {
    return chunk.getNum_values();
  }

  @Override
  public @Nullable DictionaryPage readDictionaryPage() {
    try {
      PageHeader header = Util.readPageHeader(in);
      if (header.getType() != PageType.DICTIONARY_PAGE) {
        pending = header;
        return null;
      }
      DictionaryPageHeader page = header.getDictionary_page_header();
      byte[] content = unpack(body(header), header.getUncompressed_page_size());
      if (page.getNum_values() > content.length) {
        throw new IOException("a dictionary has fewer values than it says");
      }
      return new DictionaryPage(
          BytesInput.from(content), page.getNum_values(), encoding(page.getEncoding()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public DataPage readPage() {
    try {
      while (true) {
        PageHeader header = pending == null ? Util.readPageHeader(in) : pending;
        pending = null;
        byte[] body = body(header);
        if (header.getType() == PageType.DATA_PAGE) {
          if (header.getData_page_header().getNum_values() != 0) {
            return pageV1(header, body);
          }
        } else if (header.getType() == PageType.DATA_PAGE_V2) {
          if (header.getData_page_header_v2().getNum_values() != 0) {
            return pageV2(header, body);
          }
        } else if (header.getType() != PageType.INDEX_PAGE) {
          throw new IOException("a page holds no data");
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private DataPage pageV1(PageHeader header, byte[] body) throws IOException {
    DataPageHeader page = header.getData_page_header();
    byte[] content = unpack(body, header.getUncompressed_page_size());
    return new DataPageV1(
        BytesInput.from(content),
        page.getNum_values(),
        content.length,
        null,
        encoding(page.getRepetition_level_encoding()),
        encoding(page.getDefinition_level_encoding()),
        encoding(page.getEncoding()));
  }

  /** The second version leaves the levels unpacked, in front of the values. */
  private DataPage pageV2(PageHeader header, byte[] body) throws IOException {
    DataPageHeaderV2 page = header.getData_page_header_v2();
    int repetitions = page.getRepetition_levels_byte_length();
    int levels = repetitions + page.getDefinition_levels_byte_length();
    byte[] values = Arrays.copyOfRange(body, levels, body.length);
    return DataPageV2.uncompressed(
        page.getNum_rows(),
        page.getNum_nulls(),
        page.getNum_values(),
        BytesInput.from(body, 0, repetitions),
        BytesInput.from(body, repetitions, levels - repetitions),
        encoding(page.getEncoding()),
        BytesInput.from(
            page.isIs_compressed()
                ? unpack(values, header.getUncompressed_page_size() - levels)
                : values),
        null);
  }

  private static Encoding encoding(org.apache.parquet.format.Encoding stored) {
    return Encoding.valueOf(stored.name());
  }

  private byte[] body(PageHeader header) throws IOException {
    int size = header.getCompressed_page_size();
    if (Math.max(size, header.getUncompressed_page_size()) > Codec.MAX_BLOCK_BYTES) {
      throw new IOException(
          "a page is over the limit of " + (Codec.MAX_BLOCK_BYTES >> 20) + " MiB");
    }
    byte[] body = in.readNBytes(size);
    if (body.length < size) {
      throw new EOFException("a page goes past the end of the file");
    }
    if (header.isSetCrc()) {
      CRC32 checksum = new CRC32();
      checksum.update(body);
      if ((int) checksum.getValue() != header.getCrc()) {
        throw new IOException("a page does not match its checksum");
      }
    }
    return body;
  }

  private byte[] unpack(byte[] packed, int size) throws IOException {
    byte[] content =
        switch (chunk.getCodec()) {
          case UNCOMPRESSED -> packed;
          case SNAPPY -> Codec.SNAPPY.unpack(packed, size);
          case GZIP -> Codec.GZIP.unpack(packed, size);
          case ZSTD -> Codec.ZSTD.unpack(packed, size);
          case BROTLI -> Codec.BROTLI.unpack(packed, size);
          case LZ4_RAW -> Codec.LZ4.unpack(packed, size);
          case LZ4 -> unpackOldLz4(packed, size);
          case LZO -> throw new IOException("LZO cannot be read; save the file with another codec");
        };
    if (content.length != size) {
      throw new IOException("a page does not have the size that it says");
    }
    return content;
  }

  /** Under this codec, Hadoop puts two sizes in front of each block, and other writers none. */
  private static byte[] unpackOldLz4(byte[] packed, int size) throws IOException {
    ByteBuffer frames = ByteBuffer.wrap(packed);
    ByteArrayOutputStream content = new ByteArrayOutputStream();
    while (frames.remaining() >= 2 * Integer.BYTES) {
      int blockSize = frames.getInt();
      int packedSize = frames.getInt();
      if (blockSize < 0
          || blockSize > size - content.size()
          || packedSize < 0
          || packedSize > frames.remaining()) {
        break;
      }
      byte[] block = new byte[packedSize];
      frames.get(block);
      content.writeBytes(Codec.LZ4.unpack(block, blockSize));
    }
    return content.size() == size ? content.toByteArray() : Codec.LZ4.unpack(packed, size);
  }
}
