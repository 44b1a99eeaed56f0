package io.batchmill.formats.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.batchmill.formats.file.FileContent;
import io.batchmill.formats.file.InputFile;
import io.batchmill.formats.file.LineSplitter;
import io.batchmill.formats.file.RecordSplitter;
import io.batchmill.formats.file.Utf8;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Splits a file that is one JSON array into its elements. It only matches brackets, because a
 * parser could not go on after a bad element.
 */
public final class JsonArraySplitter extends RecordSplitter {
  private static final Pattern ARRAY_OF_OBJECTS = Pattern.compile("\uFEFF?\\s*\\[\\s*(\\{|]\\s*$)");
  private static final int LOOKAHEAD = 1024;

  private boolean opened;
  private long currentLine = 1;
  private long line;

  private JsonArraySplitter(InputFile file) throws IOException {
    super(file);
  }

  /** Returns a splitter of elements if the file is an array of objects, and otherwise of lines. */
  public static RecordSplitter orLines(InputFile file) throws IOException {
    String start = new String(FileContent.start(file, LOOKAHEAD), UTF_8);
    return ARRAY_OF_OBJECTS.matcher(start).lookingAt()
        ? new JsonArraySplitter(file)
        : new LineSplitter(file);
  }

  @Override
  public byte @Nullable [] next() throws IOException {
    while (fill() && (!opened || " \t\r\n,]".indexOf(buffer[position]) >= 0)) {
      opened |= take() == '[';
    }
    if (!fill()) {
      return null;
    }
    // Default ids come from line numbers, so elements that share a line each get their own.
    line = Math.max(line + 1, currentLine);
    ByteArrayOutputStream element = new ByteArrayOutputStream();
    long depth = 0;
    boolean quoted = false;
    boolean escaped = false;
    while (fill() && (quoted || depth > 0 || ",]\n".indexOf(buffer[position]) < 0)) {
      byte next = take();
      if (element.size() <= Utf8.MAX_RECORD_BYTES) {
        element.write(next);
      }
      if (quoted) {
        quoted = next != '\n' && (escaped || next != '"');
        escaped = quoted && !escaped && next == '\\';
      } else if (next == '{' || next == '[') {
        depth++;
      } else if (next == '}' || next == ']') {
        depth--;
      } else {
        quoted = next == '"';
      }
    }
    return element.toByteArray();
  }

  private byte take() {
    byte next = buffer[position++];
    currentLine += next == '\n' ? 1 : 0;
    return next;
  }

  @Override
  public long line() {
    return line;
  }
}
