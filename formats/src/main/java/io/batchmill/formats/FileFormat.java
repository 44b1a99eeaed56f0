package io.batchmill.formats;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.batchmill.formats.file.FileContent;
import io.batchmill.formats.file.InputFile;
import io.batchmill.formats.file.ReadingRules;
import io.batchmill.formats.parser.FileRecords;
import io.batchmill.formats.parser.RecordFormat;
import io.batchmill.input.FieldNames;
import io.batchmill.input.Warning;
import io.batchmill.options.OptionReader;
import java.io.IOException;
import java.io.Serializable;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The one format of an input's files, and the signs that a file has another. */
public final class FileFormat implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final Set<String> TABLES = Set.of("csv", "tsv");
  private static final Set<String> PLAIN_TEXT = Set.of("txt", "md");
  private static final Pattern NOTES = Pattern.compile("(?i)(readme|licen[cs]e)(\\.\\w+)?");
  private static final Pattern JSON_START = Pattern.compile("\uFEFF?[\\s\\[]*\\{\\s*\"[^\"]*\" ?:");
  private static final int LOOKAHEAD = 256;

  private final RecordFormat format;
  private final String charset;
  private final boolean several;

  /** What the first file's name suggests; null if the job file gives the format. */
  private final Formats.@Nullable Name guessed;

  /** Why the files cannot be read together; null if they can. */
  private final @Nullable String mix;

  public FileFormat(OptionReader input, List<Path> files, boolean textFeed, FieldNames names) {
    Formats.Name usual = usualFormat(files.get(0), textFeed);
    format = Formats.choose(input, usual, textFeed, names);
    charset = Formats.charset(input).name();
    several = files.size() > 1;
    guessed = input.has("format") ? null : usual;
    mix = guessed == null ? null : mix(files, usual, textFeed);
  }

  private static Formats.Name usualFormat(Path file, boolean textFeed) {
    return switch (InputFile.extension(file)) {
      case "json", "jsonl", "ndjson" -> Formats.Name.JSON;
      case "safetensors" -> Formats.Name.SAFETENSORS;
      default -> textFeed ? Formats.Name.TEXT : Formats.Name.TABLE;
    };
  }

  private static @Nullable String mix(List<Path> files, Formats.Name first, boolean textFeed) {
    for (Path file : files) {
      Formats.Name own = usualFormat(file, textFeed);
      String extension = InputFile.extension(file);
      // A name such as "edges.jsonl.1" says nothing.
      boolean named =
          own == Formats.Name.JSON
              || own == Formats.Name.SAFETENSORS
              || TABLES.contains(extension)
              || PLAIN_TEXT.contains(extension);
      if (named && own != first) {
        return ("%s and %s have different formats, by their names; pick one kind with a glob in"
                + " input.file, such as *.%s, or set input.format for all")
            .formatted(files.get(0), file, extension);
      }
    }
    return null;
  }

  /** Opens a file at its start. Throws, naming the cause, if it is unusable as a whole. */
  public FileRecords open(Path file, ReadingRules rules) throws IOException {
    if (mix != null && rules != ReadingRules.V1) {
      throw new IOException(mix);
    }
    return format.open(new InputFile(file, Charset.forName(charset), rules));
  }

  /** The signs that a file is not what it is read as. */
  public List<Warning> warningsAbout(Path file) throws IOException {
    List<Warning> warnings = new ArrayList<>();
    if (several && NOTES.matcher(String.valueOf(file.getFileName())).matches()) {
      warnings.add(
          new Warning(
              "notes-as-data", file + " is read as data; leave it out with a glob in input.file"));
    }
    if (guessed == Formats.Name.TEXT && TABLES.contains(InputFile.extension(file))) {
      warnings.add(
          new Warning(
              "table-as-text",
              file
                  + " is read as a sentence per line, with its header and all its columns; set"
                  + " input.format: table, or format: text if that is meant"));
    }
    if ((guessed == Formats.Name.TEXT || guessed == Formats.Name.TABLE) && startsAsJson(file)) {
      warnings.add(
          new Warning(
              "json-as-text",
              file + " starts as JSON does, but its name does not say so; set input.format: json"));
    }
    return warnings;
  }

  private boolean startsAsJson(Path file) throws IOException {
    InputFile input = new InputFile(file, Charset.forName(charset), ReadingRules.LATEST);
    return JSON_START.matcher(new String(FileContent.start(input, LOOKAHEAD), UTF_8)).lookingAt();
  }
}
