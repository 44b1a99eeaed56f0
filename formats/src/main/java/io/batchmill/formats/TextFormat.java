package io.batchmill.formats;

import io.batchmill.input.Fields;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The line is the field {@code text}, with its spaces, which some tokenizers count. */
record TextFormat() implements RecordFormat {
  @Override
  public RecordParser forPartition(String memory) {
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
