package io.batchmill.formats.text;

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
      String line = Utf8.line(record);
      return line.isBlank() ? null : new Sentence(line);
    };
  }

  private record Sentence(String line) implements Fields {
    @Override
    public @Nullable String text(String field) {
      return field.equals("text") ? line : null;
    }

    @Override
    public String describe() {
      return "text; each line or record is a sentence";
    }
  }
}
