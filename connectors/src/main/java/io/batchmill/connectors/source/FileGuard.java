package io.batchmill.connectors.source;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;

/**
 * Fails a job whose files change while it runs. It looks after each run of records, so no
 * checkpoint holds a row of a changed file.
 */
final class FileGuard implements Fetcher {
  private final Fetcher files;

  /** By rank. */
  private final List<Fingerprint> fingerprints;

  /** In the order in which they are read. */
  private final Queue<Partition> unread = new ArrayDeque<>();

  FileGuard(Fetcher files, List<Fingerprint> fingerprints) {
    this.files = files;
    this.fingerprints = new ArrayList<>(fingerprints);
  }

  @Override
  public void add(Partition partition) {
    // The coordinator refuses a state with more files than there are.
    if (partition.rank < fingerprints.size()) {
      unread.add(partition);
      files.add(partition);
    }
  }

  @Override
  public boolean fetch() throws IOException {
    try {
      return files.fetch();
    } finally {
      // A change is also the better reason for a failure to read.
      confirmWhatWasRead();
    }
  }

  private void confirmWhatWasRead() {
    for (Partition file = unread.peek(); file != null; file = unread.peek()) {
      fingerprints.set(file.rank, fingerprints.get(file.rank).confirm(file.name));
      if (!file.ended) {
        return;
      }
      unread.remove();
    }
  }

  @Override
  public void close() throws IOException {
    files.close();
  }
}
