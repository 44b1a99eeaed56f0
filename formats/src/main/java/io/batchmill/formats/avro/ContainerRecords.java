package io.batchmill.formats.avro;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.batchmill.formats.file.Codec;
import io.batchmill.formats.file.FileContent;
import io.batchmill.formats.file.InputFile;
import io.batchmill.formats.parser.FileRecords;
import io.batchmill.formats.parser.PendingWarnings;
import io.batchmill.input.Fields;
import io.batchmill.input.Rejection;
import io.batchmill.input.Warning;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.zip.CRC32;
import org.apache.avro.file.DataFileConstants;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * Reads an Avro container file, which is a header and blocks of records. Avro's own reader takes a
 * file that is cut short for one that has ended, and must unpack a block to pass over it.
 */
final class ContainerRecords implements FileRecords {
  private static final Map<String, Codec> CODECS =
      Map.of(
          DataFileConstants.NULL_CODEC, Codec.NONE,
          DataFileConstants.DEFLATE_CODEC, Codec.DEFLATE,
          DataFileConstants.SNAPPY_CODEC, Codec.SNAPPY,
          DataFileConstants.ZSTANDARD_CODEC, Codec.ZSTD,
          DataFileConstants.BZIP2_CODEC, Codec.BZIP2,
          DataFileConstants.XZ_CODEC, Codec.XZ);

  private final InputFile file;
  private final FileContent content;
  private final InputStream in;
  private final BinaryDecoder numbers;
  private final PendingWarnings warnings = new PendingWarnings();
  private final DatumInput block = new DatumInput();
  private final DatumParser parser;
  private final Codec codec;
  private final byte[] marker;
  private long record;
  private long leftInBlock;
  private long firstWanted;

  static ContainerRecords open(AvroFormat format, InputFile file) throws IOException {
    FileContent content = FileContent.ofBytes(file);
    try {
      return new ContainerRecords(format, file, content);
    } catch (IOException e) {
      IOUtils.closeQuietly(content);
      throw file.unreadable(e);
    }
  }

  private ContainerRecords(AvroFormat format, InputFile file, FileContent content)
      throws IOException {
    this.file = file;
    this.content = content;
    in = content.buffered();
    numbers = DecoderFactory.get().directBinaryDecoder(in, null);
    if (!Arrays.equals(in.readNBytes(DataFileConstants.MAGIC.length), DataFileConstants.MAGIC)) {
      throw new IOException("it is no Avro container file; set input.format");
    }
    Map<String, String> header = readHeader();
    marker = readExactly(DataFileConstants.SYNC_SIZE);
    String codecName = header.getOrDefault(DataFileConstants.CODEC, DataFileConstants.NULL_CODEC);
    Codec known = CODECS.get(codecName);
    if (known == null) {
      throw new IOException(
          "its codec is %s, and not one of %s"
              .formatted(Rejection.quote(codecName), new TreeSet<>(CODECS.keySet())));
    }
    codec = known;
    try {
      String schema = header.getOrDefault(DataFileConstants.SCHEMA, "");
      parser =
          new DatumParser(format, Schemas.parse(List.of(schema)), file.folderValues(), warnings);
    } catch (Rejection e) {
      throw new IOException("its header has " + e.reason(), e);
    }
  }

  private Map<String, String> readHeader() throws IOException {
    Map<String, String> header = new HashMap<>();
    for (long count = numbers.readLong(); count != 0; count = numbers.readLong()) {
      if (count < 0) {
        numbers.readLong(); // The size of these entries in bytes.
      }
      for (long i = 0; i < Math.abs(count); i++) {
        header.put(new String(readSized(), UTF_8), new String(readSized(), UTF_8));
      }
    }
    return header;
  }

  private byte[] readSized() throws IOException {
    long size = numbers.readLong();
    if (size < 0 || size > Codec.MAX_BLOCK_BYTES) {
      throw damaged("a block is over the limit of " + (Codec.MAX_BLOCK_BYTES >> 20) + " MiB");
    }
    return readExactly((int) size);
  }

  private byte[] readExactly(int size) throws IOException {
    byte[] bytes = in.readNBytes(size);
    if (bytes.length < size) {
      throw new EOFException();
    }
    return bytes;
  }

  /** Passes over the blocks before that of the previous record without unpacking them. */
  @Override
  public void skipTo(long line) {
    firstWanted = line;
  }

  @Override
  public boolean next() throws IOException {
    try {
      while (leftInBlock == 0) {
        if (!nextBlock()) {
          return false;
        }
      }
      parser.read(block);
      if (--leftInBlock == 0 && block.remaining() > 0) {
        throw damaged("a block goes on after its last record");
      }
      record++;
      return true;
    } catch (Rejection e) {
      throw file.unreadable(damaged(e.reason()));
    } catch (IOException e) {
      throw file.unreadable(e);
    }
  }

  private boolean nextBlock() throws IOException {
    in.mark(1);
    if (in.read() < 0) {
      return false;
    }
    in.reset();
    long count = numbers.readLong();
    byte[] packed = readSized();
    if (count < 0 || !Arrays.equals(readExactly(marker.length), marker)) {
      throw damaged("a block does not end where it says");
    } else if (record + count < firstWanted - 1) {
      record += count;
    } else {
      block.reset(unpack(packed), 0);
      leftInBlock = count;
    }
    return true;
  }

  private byte[] unpack(byte[] packed) throws IOException {
    try {
      if (codec != Codec.SNAPPY) {
        return codec.unpack(packed, Codec.MAX_BLOCK_BYTES);
      }
      // Avro follows a Snappy block with the checksum of its content.
      int end = packed.length - Integer.BYTES;
      byte[] unpacked = codec.unpack(Arrays.copyOf(packed, end), Codec.MAX_BLOCK_BYTES);
      CRC32 checksum = new CRC32();
      checksum.update(unpacked);
      if ((int) checksum.getValue() != ByteBuffer.wrap(packed).getInt(end)) {
        throw new IOException("a block does not match its checksum");
      }
      return unpacked;
    } catch (IOException | RuntimeException e) {
      throw damaged(String.valueOf(e.getMessage()));
    }
  }

  private IOException damaged(String why) {
    return new IOException("it is damaged at record " + (record + 1) + " (" + why + ")");
  }

  @Override
  public long line() {
    return record;
  }

  @Override
  public long bytesRead() throws IOException {
    return content.bytesRead();
  }

  @Override
  public String raw() {
    return parser.raw();
  }

  @Override
  public @Nullable Fields fields() throws Rejection {
    return parser.fields();
  }

  @Override
  public List<Warning> takeWarnings() {
    return warnings.take();
  }

  @Override
  public void close() throws IOException {
    content.close();
  }
}
