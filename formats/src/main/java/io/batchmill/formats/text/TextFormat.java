package io.batchmill.formats.text;

import io.batchmill.formats.file.Utf8;
import io.batchmill.formats.parser.RecordFormat;
import io.batchmill.formats.parser.RecordParser;
import io.batchmill.input.Fields;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The line is the field {@code text}, with its spaces, which some tokenizers count. */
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
    public @Nullable List<String> list(String field) {
      return null;
    }

    @Override
    public String describe() {
      return "text; each line or record is a sentence";
    }
  }
}
