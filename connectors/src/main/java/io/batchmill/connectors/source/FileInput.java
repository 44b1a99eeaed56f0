package io.batchmill.connectors.source;

import io.batchmill.feed.Feed;
import io.batchmill.feed.InputDefinition;
import io.batchmill.formats.FileFormat;
import io.batchmill.formats.InputFiles;
import io.batchmill.formats.file.ReadingRules;
import io.batchmill.input.Warning;
import io.batchmill.options.OptionReader;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;

/** An input of files: a single one, or those of a folder or a glob, in order of name. */
final class FileInput extends InputConnector {
  private static final long serialVersionUID = 1L;

  private final List<String> files;
  private final FileFormat format;
  private final List<Warning> folderWarnings;

  FileInput(
      Feed feed,
      InputDefinition definition,
      TimeOptions timeOptions,
      OptionReader input,
      Path folderOfJobFile) {
    super(feed, definition, timeOptions);
    List<Path> found;
    try {
      found = InputFiles.list(folderOfJobFile, input.requiredText("file"));
      folderWarnings = InputFiles.subfolderWarnings(folderOfJobFile, input.requiredText("file"));
    } catch (IOException | InvalidPathException e) {
      throw input.error("file", String.valueOf(e.getMessage()));
    }
    int maxFiles = definition.rankCount(feed.inputs().size());
    if (found.size() > maxFiles) {
      throw input.error("file", "names more than " + maxFiles + " files");
    }
    if (input.has("until") && !input.isKeyword("until", "end")) {
      throw input.error("until", "a file is always read to its end");
    }
    if (input.has("start")) {
      throw input.error("start", "is for topics; a file is always read from its start");
    }
    this.files = found.stream().map(Path::toString).toList();
    this.format = new FileFormat(input, found, feed.kind().equals("text"), definition.fieldNames());
  }

  @Override
  public long fileBytes() {
    return files.stream().mapToLong(file -> new File(file).length()).sum();
  }

  @Override
  public boolean isBounded() {
    return true;
  }

  @Override
  public void checkFreshStart() {
    try {
      format.open(Path.of(files.get(0)), ReadingRules.LATEST).close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  List<InputSplit> initialSplits() {
    List<InputSplit> splits =
        IntStream.range(0, files.size())
            .mapToObj(
                i ->
                    new InputSplit(
                        definition.index(), files.get(i), 0, i, 0, InputSplit.NO_STOPPING_OFFSET))
            .toList();
    splits.forEach(file -> file.parserState = ReadingRules.LATEST.name());
    return splits;
  }

  @Override
  SplitReader newSplitReader(RecordEmitter emitter, Runnable onAvailable) {
    return new FileSplitReader(format, folderWarnings, emitter);
  }
}
