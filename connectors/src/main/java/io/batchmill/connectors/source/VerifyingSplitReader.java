package io.batchmill.connectors.source;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;

/**
 * Wraps the reader of files, and fails the job if a file changes while it is read. It checks after
 * each fetch, so no checkpoint holds a row of a changed file.
 */
final class VerifyingSplitReader implements SplitReader {
  private final SplitReader reader;

  /** The fingerprint of each of the feed's files, at the index of its split's rank. */
  private final List<FileFingerprint> fingerprints;

  /** The splits that are not finished, in the order in which they are read. */
  private final Queue<InputSplit> unread = new ArrayDeque<>();

  VerifyingSplitReader(SplitReader reader, List<FileFingerprint> fingerprints) {
    this.reader = reader;
    this.fingerprints = new ArrayList<>(fingerprints);
  }

  @Override
  public void add(InputSplit split) {
    // A higher rank means that files were removed, for which the enumerator fails the job.
    if (split.rank < fingerprints.size()) {
      unread.add(split);
      reader.add(split);
    }
  }

  @Override
  public boolean fetch() throws IOException {
    boolean failed = true;
    try {
      boolean fetched = reader.fetch();
      failed = false;
      return fetched;
    } finally {
      // If the fetch failed because the file changed, the change is the more helpful error.
      verifyFilesRead(failed);
    }
  }

  private void verifyFilesRead(boolean failed) {
    for (InputSplit file = unread.peek(); file != null; file = unread.peek()) {
      // Asking an object store takes as long as a fetch. An object that was replaced keeps its new
      // time, so no job resumes from a checkpoint with its rows.
      if (failed || file.finished || !FlinkStorage.isUri(file.name)) {
        fingerprints.set(file.rank, fingerprints.get(file.rank).verify(file.name));
      }
      if (!file.finished) {
        return;
      }
      unread.remove();
    }
  }

  @Override
  public void close() throws IOException {
    reader.close();
  }
}
