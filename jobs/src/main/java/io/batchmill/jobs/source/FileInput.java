package io.batchmill.jobs.source;

import io.batchmill.feed.Feed;
import io.batchmill.jobs.format.Formats;
import io.batchmill.jobs.format.InputFiles;
import io.batchmill.jobs.format.RecordFormat;
import io.batchmill.operators.settings.Section;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;

/** A file, or those of a folder or a pattern, in order of name. */
final class FileInput extends Input {
  private static final long serialVersionUID = 1L;
  private static final int MOST_FILES = 1 << 19;

  private final List<String> files;
  private final RecordFormat format;

  FileInput(Feed feed, TimeRules rules, Section input, Path folderOfJobFile) {
    super(feed, rules);
    List<Path> found;
    try {
      found = InputFiles.list(folderOfJobFile, input.requiredText("file"));
    } catch (IOException | InvalidPathException e) {
      throw input.error("file", String.valueOf(e.getMessage()));
    }
    if (found.size() > MOST_FILES) {
      throw input.error("file", "names more than " + MOST_FILES + " files");
    }
    if (input.has("until") && !input.is("until", "end")) {
      throw input.error("until", "a file is always read to its end");
    }
    if (input.has("start")) {
      throw input.error("start", "is for topics; a file is always read from its start");
    }
    this.files = found.stream().map(Path::toString).toList();
    this.format =
        Formats.choose(input, found.get(0), feed.kind().equals("text"), feed.fieldNames());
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
  List<Partition> partitionsAtStart() {
    // A file that is unusable as a whole is better found before the job starts.
    try {
      format.open(Path.of(files.get(0))).close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return IntStream.range(0, files.size())
        .mapToObj(i -> new Partition(files.get(i), 0, i, 0, Partition.ENDLESS))
        .toList();
  }

  @Override
  Fetcher newFetcher(Admission admission) {
    return new FileFetcher(format, admission);
  }
}
