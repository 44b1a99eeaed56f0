package io.batchmill.formats.matrixmarket;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.batchmill.formats.file.InputFile;
import io.batchmill.formats.file.LineSplitter;
import io.batchmill.formats.file.Utf8;
import io.batchmill.formats.parser.FileRecords;
import io.batchmill.input.Fields;
import io.batchmill.input.Rejection;
import java.io.IOException;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Reads the lines of a Matrix Market file, which are a banner, the sizes, and the entries. */
final class MatrixRecords implements FileRecords {
  private static final Pattern BANNER =
      Pattern.compile(
          "%+matrixmarket\\s+matrix\\s+(\\w+)\\s+(\\w+)\\s+(general|symmetric|skew-symmetric|hermitian)");
  private static final Pattern SIZES = Pattern.compile("(\\d{1,18})\\s+(\\d{1,18})\\s+(\\d{1,18})");

  private final InputFile file;
  private final LineSplitter lines;
  private final MatrixEntry entry;
  private final long statedEntries;
  private final long sizesLine;
  private byte[] record = {};
  private long entries;

  static MatrixRecords open(MatrixMarketFormat format, InputFile file) throws IOException {
    try (LineSplitter start = new LineSplitter(file)) {
      return new MatrixRecords(format, file, start);
    } catch (Rejection e) {
      throw file.unreadable(new IOException(e.reason()));
    }
  }

  private MatrixRecords(MatrixMarketFormat format, InputFile file, LineSplitter start)
      throws IOException, Rejection {
    this.file = file;
    byte[] line = start.next();
    while (line != null && Utf8.line(line).isBlank()) {
      line = start.next();
    }
    Matcher banner = BANNER.matcher(text(line).toLowerCase(Locale.ROOT));
    if (!banner.lookingAt()) {
      throw new Rejection(
          "it does not start with a line such as '%%MatrixMarket matrix coordinate real general';"
              + " for a plain list of edges, set input.format: table");
    } else if (!banner.group(1).equals("coordinate")) {
      throw new Rejection(
          "a Matrix Market array lists values and no edges; save the matrix as a sparse one");
    }
    do {
      line = start.next();
    } while (line != null && isFiller(line));
    Matcher sizes = SIZES.matcher(text(line));
    if (!sizes.matches()) {
      throw new Rejection("line " + start.line() + " must give the rows, columns and entries");
    }
    entry =
        new MatrixEntry(
            format,
            banner.group(2),
            banner.group(3),
            Long.parseLong(sizes.group(1)),
            Long.parseLong(sizes.group(2)));
    statedEntries = Long.parseLong(sizes.group(3));
    sizesLine = start.line();
    lines = new LineSplitter(file);
  }

  private static String text(byte @Nullable [] line) throws Rejection {
    return line == null ? "" : Utf8.line(line).strip();
  }

  private static boolean isFiller(byte[] line) {
    for (byte character : line) {
      if (character != ' ' && character != '\t') {
        return character == '%';
      }
    }
    return true;
  }

  private boolean isEntry() {
    return lines.line() > sizesLine && !isFiller(record);
  }

  @Override
  public boolean next() throws IOException {
    byte[] next = lines.next();
    if (next != null) {
      record = next;
      entries += isEntry() ? 1 : 0;
    } else if (entries < statedEntries) {
      throw file.unreadable(
          new IOException(
              "it is cut short: line %d announces %d entries, and %d follow"
                  .formatted(sizesLine, statedEntries, entries)));
    }
    return next != null;
  }

  @Override
  public @Nullable Fields fields() throws Rejection {
    if (!isEntry()) {
      return null;
    } else if (entries > statedEntries) {
      throw new Rejection("line %d announces only %d entries".formatted(sizesLine, statedEntries));
    }
    entry.set(StringUtils.split(Utf8.line(record)));
    return entry;
  }

  @Override
  public long line() {
    return lines.line();
  }

  @Override
  public long bytesRead() throws IOException {
    return lines.bytesRead();
  }

  @Override
  public String raw() {
    return new String(record, UTF_8);
  }

  @Override
  public void close() throws IOException {
    lines.close();
  }
}
