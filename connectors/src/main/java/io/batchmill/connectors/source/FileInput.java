package io.batchmill.connectors.source;

import io.batchmill.feed.Feed;
import io.batchmill.formats.FileFormat;
import io.batchmill.formats.Formats;
import io.batchmill.formats.InputFiles;
import io.batchmill.formats.file.LocalStorage;
import io.batchmill.formats.file.ReadingRules;
import io.batchmill.formats.file.Storage;
import io.batchmill.options.OptionReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** An input of files: a single one, or those of a folder or a glob, in order of name. */
final class FileInput extends InputConnector {
  private static final long serialVersionUID = 1L;

  private final FileFormat format;

  FileInput(
      Feed feed,
      InputRole role,
      TimeOptions timeOptions,
      OptionReader input,
      Path folderOfJobFile) {
    super(feed, role, timeOptions);
    String name = input.requiredText("file");
    if (FlinkStorage.hasPassword(name)) {
      throw input.error("file", "must not hold a password; give it in Flink's settings");
    }
    if (!role.isBackfill() && input.has("until") && !input.isKeyword("until", "end")) {
      throw input.error("until", "a file is always read to its end");
    }
    if (input.has("start")) {
      throw input.error("start", "is for topics; a file is always read from its start");
    }
    format = new FileFormat(input, storageOf(name, folderOfJobFile), traits());
    int maxFiles = role.rankCount();
    if (files().size() > maxFiles) {
      throw input.error("file", "names more than " + maxFiles + " files");
    }
  }

  static InputConnector ofBackfill(
      Feed feed,
      InputRole role,
      TimeOptions timeOptions,
      OptionReader input,
      Path folderOfJobFile) {
    String name = input.requiredText("file");
    try {
      if (!FlinkStorage.hasPassword(name)) {
        InputFiles.find(storageOf(name, folderOfJobFile), name, file -> true);
      }
    } catch (IOException e) {
      Formats.declareKeys(input);
      String problem = input.error("file", String.valueOf(e.getMessage())).getMessage();
      return new RemovedBackfill(feed, role, timeOptions, String.valueOf(problem));
    }
    return new FileInput(feed, role, timeOptions, input, folderOfJobFile);
  }

  static Storage storageOf(String name, Path folderOfJobFile) {
    return FlinkStorage.isUri(name)
        ? new FlinkStorage()
        : new LocalStorage(folderOfJobFile.toString());
  }

  private List<String> files() {
    return format.files().paths();
  }

  @Override
  public long fileBytes() {
    long bytes = 0;
    for (String file : files()) {
      try {
        bytes += format.files().storage().status(file).map(Storage.Status::size).orElse(0L);
      } catch (IOException e) {
        // The sum only serves to show progress, and the reader reports the error.
      }
    }
    return bytes;
  }

  @Override
  public boolean isBounded() {
    return true;
  }

  @Override
  public void checkFreshStart() {
    try {
      format.open(files().get(0), ReadingRules.LATEST).close();
    } catch (IOException e) {
      String message = role.definition().qualify(String.valueOf(e.getMessage()));
      throw new UncheckedIOException(message.equals(e.getMessage()) ? e : new IOException(message));
    }
  }

  @Override
  void requireSameFiles(EnumeratorState.OfInput before, EnumeratorState.OfInput present) {
    before.identity().requireSameFiles(before.splitIds(), present);
  }

  /** Each part of a file is a split. They share the file's rank, so positions go by line alone. */
  @Override
  List<InputSplit> initialSplits() {
    List<InputSplit> splits = new ArrayList<>();
    for (int rank = 0; rank < files().size(); rank++) {
      List<Long> bounds = new ArrayList<>(List.of(0L));
      try {
        bounds.addAll(format.partStarts(files().get(rank)));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      bounds.add(InputSplit.NO_STOPPING_OFFSET);
      for (int part = 0; part + 1 < bounds.size(); part++) {
        splits.add(
            new InputSplit(
                role.number(),
                files().get(rank),
                part,
                rank,
                bounds.get(part),
                bounds.get(part + 1)));
      }
    }
    splits.forEach(split -> split.parserState = ReadingRules.LATEST.name());
    return splits;
  }

  @Override
  SplitReader newSplitReader(RecordEmitter emitter, Runnable onAvailable) {
    return new FileSplitReader(format, emitter);
  }
}
