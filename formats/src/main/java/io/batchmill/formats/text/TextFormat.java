package io.batchmill.formats.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.batchmill.formats.file.Utf8;
import io.batchmill.formats.parser.RecordFormat;
import io.batchmill.formats.parser.RecordParser;
import io.batchmill.input.Fields;
import org.jspecify.annotations.Nullable;

/**
 * Reads each line or record as the field {@code text}. It keeps the spaces around the line, because
 * some tokenizers count them.
 */
public record TextFormat() implements RecordFormat {
  @Override
  public RecordParser newParser(String state) {
    return record -> {
      byte[] line = Utf8.lineBytes(record);
      return isBlank(line) ? null : new Sentence(line);
    };
  }

  private static boolean isBlank(byte[] line) {
    // The first byte mostly tells, without decoding.
    return line.length == 0 || (line[0] <= ' ' && new String(line, UTF_8).isBlank());
  }

  private record Sentence(byte[] line) implements Fields {
    @Override
    public @Nullable String text(String field) {
      return field.equals("text") ? new String(line, UTF_8) : null;
    }

    @Override
    public byte @Nullable [] utf8(String field) {
      return field.equals("text") ? line : null;
    }

    @Override
    public String describe() {
      return "text; each line or record is a sentence";
    }
  }
}
