package io.batchmill.formats;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.batchmill.formats.Formats.FeedTraits;
import io.batchmill.formats.Formats.Name;
import io.batchmill.formats.file.FileContent;
import io.batchmill.formats.file.InputFile;
import io.batchmill.formats.file.ReadingRules;
import io.batchmill.formats.file.Storage;
import io.batchmill.formats.parser.FileRecords;
import io.batchmill.formats.parser.RecordFormat;
import io.batchmill.input.Warning;
import io.batchmill.options.OptionReader;
import java.io.IOException;
import java.io.Serializable;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * An input's files, and the format that they share. Unless the job file gives it, it is guessed
 * from the first file's name, and files that seem to have another one cause an error or a warning.
 */
public final class FileFormat implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final Set<String> TABLES = Set.of("csv", "tsv");
  private static final Set<String> PLAIN_TEXT = Set.of("txt", "md");
  private static final Pattern NOTES = Pattern.compile("(?i)(readme|licen[cs]e)(\\.\\w+)?");
  private static final Pattern JSON_START = Pattern.compile("\uFEFF?[\\s\\[]*\\{\\s*\"[^\"]*\" ?:");
  private static final int LOOKAHEAD = 256;

  private final InputFiles files;
  private final RecordFormat format;

  /** The format of the files that began under older rules, which took ".mtx" for a table. */
  private final RecordFormat formatBeforeV3;

  private final String charset;

  /** What the first file's name suggests, or null if the job file gives the format. */
  private final @Nullable Name guessed;

  /** Why the files cannot be read together, or null if they can. */
  private final @Nullable String formatConflict;

  /** Finds the files of {@code input.file}, and reads the keys that describe them. */
  public FileFormat(OptionReader input, Storage storage, FeedTraits feed) {
    // Job files that describe a matrix as a table keep their meaning.
    boolean asTable = feed.textFeed() || Formats.TABLE_KEYS.stream().anyMatch(input::has);
    Function<String, Name> byName = file -> formatByName(file, feed.textFeed(), asTable);
    try {
      files =
          InputFiles.find(
              storage,
              input.requiredText("file"),
              file ->
                  EnumSet.of(Name.PARQUET, Name.AVRO)
                      .contains(input.choice("format", byName.apply(file))));
    } catch (IOException e) {
      throw input.error("file", String.valueOf(e.getMessage()));
    }
    Name first = byName.apply(files.paths().get(0));
    format = Formats.forFiles(input, input.choice("format", first), feed);
    charset = Formats.charset(input).name();
    guessed = input.has("format") ? null : first;
    formatBeforeV3 =
        guessed == Name.MATRIX_MARKET ? Formats.forFiles(input, Name.TABLE, feed) : format;
    formatConflict = guessed == null ? null : formatConflict(files.paths(), first, byName);
  }

  private static Name formatByName(String file, boolean textFeed, boolean matrixAsTable) {
    Name otherwise = textFeed ? Name.TEXT : Name.TABLE;
    return switch (InputFile.extension(file)) {
      case "json", "jsonl", "ndjson" -> Name.JSON;
      case "safetensors" -> Name.SAFETENSORS;
      case "parquet", "parq", "pq" -> Name.PARQUET;
      case "avro" -> Name.AVRO;
      case "mtx" -> matrixAsTable ? otherwise : Name.MATRIX_MARKET;
      default -> otherwise;
    };
  }

  private static @Nullable String formatConflict(
      List<String> files, Name first, Function<String, Name> byName) {
    for (String file : files) {
      Name own = byName.apply(file);
      String extension = InputFile.extension(file);
      // A name such as "edges.jsonl.1" does not show the format, so it cannot conflict.
      boolean knownExtension =
          (own != Name.TEXT && own != Name.TABLE)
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

  public InputFiles files() {
    return files;
  }

  /** Opens a file at its start. Throws, naming the cause, if it is unusable as a whole. */
  public FileRecords open(String file, ReadingRules rules) throws IOException {
    if (formatConflict != null && rules != ReadingRules.V1) {
      throw new IOException(formatConflict);
    }
    return (rules.compareTo(ReadingRules.V3) < 0 ? formatBeforeV3 : format)
        .open(input(file, rules));
  }

  /** See {@link RecordFormat#partStarts}. */
  public List<Long> partStarts(String file) throws IOException {
    // A mix of formats is refused when a file is opened.
    return formatConflict != null ? List.of() : format.partStarts(input(file, ReadingRules.LATEST));
  }

  private InputFile input(String file, ReadingRules rules) {
    return new InputFile(
        files.storage(), file, Charset.forName(charset), rules, files.folderValues(file));
  }

  /** Returns warnings if a file seems to have another format, or to be no data. */
  public List<Warning> warningsAbout(String file) throws IOException {
    List<Warning> warnings = new ArrayList<>(files.warnings());
    if (files.paths().size() > 1 && NOTES.matcher(InputFile.name(file)).matches()) {
      warnings.add(
          new Warning(
              "notes-as-data", file + " is read as data; leave it out with a glob in input.file"));
    }
    if (guessed == Name.TEXT && TABLES.contains(InputFile.extension(file))) {
      warnings.add(
          new Warning(
              "table-as-text",
              file
                  + " is read as a sentence per line, with its header and all its columns; set"
                  + " input.format: table, or format: text if that is meant"));
    }
    if ((guessed == Name.TEXT || guessed == Name.TABLE) && startsAsJson(file)) {
      warnings.add(
          new Warning(
              "json-as-text",
              file + " starts as JSON does, but its name does not say so; set input.format: json"));
    }
    return warnings;
  }

  private boolean startsAsJson(String file) throws IOException {
    byte[] start = FileContent.start(input(file, ReadingRules.LATEST), LOOKAHEAD);
    return JSON_START.matcher(new String(start, UTF_8)).lookingAt();
  }
}
