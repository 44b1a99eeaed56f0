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

/**
 * The format that all files of an input share. Unless the job file gives it, it is guessed from the
 * first file's name, and files that seem to have another one cause an error or a warning.
 */
public final class FileFormat implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final Set<String> TABLES = Set.of("csv", "tsv");
  private static final Set<String> PLAIN_TEXT = Set.of("txt", "md");
  private static final Pattern NOTES = Pattern.compile("(?i)(readme|licen[cs]e)(\\.\\w+)?");
  private static final Pattern JSON_START = Pattern.compile("\uFEFF?[\\s\\[]*\\{\\s*\"[^\"]*\" ?:");
  private static final int LOOKAHEAD = 256;

  private final RecordFormat format;
  private final String charset;
  private final boolean severalFiles;

  /** What the first file's name suggests, or null if the job file gives the format. */
  private final Formats.@Nullable Name guessed;

  /** Why the files cannot be read together, or null if they can. */
  private final @Nullable String formatConflict;

  public FileFormat(OptionReader input, List<Path> files, boolean textFeed, FieldNames names) {
    Formats.Name byName = formatByName(files.get(0), textFeed);
    format = Formats.create(input, byName, textFeed, names);
    charset = Formats.charset(input).name();
    severalFiles = files.size() > 1;
    guessed = input.has("format") ? null : byName;
    formatConflict = guessed == null ? null : formatConflict(files, byName, textFeed);
  }

  private static Formats.Name formatByName(Path file, boolean textFeed) {
    return switch (InputFile.extension(file)) {
      case "json", "jsonl", "ndjson" -> Formats.Name.JSON;
      case "safetensors" -> Formats.Name.SAFETENSORS;
      default -> textFeed ? Formats.Name.TEXT : Formats.Name.TABLE;
    };
  }

  private static @Nullable String formatConflict(
      List<Path> files, Formats.Name first, boolean textFeed) {
    for (Path file : files) {
      Formats.Name own = formatByName(file, textFeed);
      String extension = InputFile.extension(file);
      // A name such as "edges.jsonl.1" does not show the format, so it cannot conflict.
      boolean knownExtension =
          (own != Formats.Name.TEXT && own != Formats.Name.TABLE)
              || TABLES.contains(extension)
              || PLAIN_TEXT.contains(extension);
      if (knownExtension && own != first) {
        return ("%s and %s have different formats, by their names; pick one kind with a glob in"
                + " input.file, such as *.%s, or set input.format for all")
            .formatted(files.get(0), file, extension);
      }
    }
    return null;
  }

  /** Opens a file at its start. Throws, naming the cause, if it is unusable as a whole. */
  public FileRecords open(Path file, ReadingRules rules) throws IOException {
    if (formatConflict != null && rules != ReadingRules.V1) {
      throw new IOException(formatConflict);
    }
    return format.open(new InputFile(file, Charset.forName(charset), rules));
  }

  /** Returns warnings if a file seems to have another format, or to be no data. */
  public List<Warning> warningsAbout(Path file) throws IOException {
    List<Warning> warnings = new ArrayList<>();
    if (severalFiles && NOTES.matcher(String.valueOf(file.getFileName())).matches()) {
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
