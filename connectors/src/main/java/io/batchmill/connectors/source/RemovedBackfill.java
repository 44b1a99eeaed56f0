package io.batchmill.connectors.source;

import io.batchmill.feed.Feed;
import io.batchmill.ingest.ParsedRecords;
import io.batchmill.operators.settings.SettingException;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;

/**
 * A backfill whose files cannot be found. A job that has read them no longer needs them, so this
 * fails only those that have not.
 */
final class RemovedBackfill extends InputConnector {
  private static final long serialVersionUID = 1L;

  private final String problem;

  RemovedBackfill(Feed feed, InputRole role, TimeOptions timeOptions, String problem) {
    super(feed, role, timeOptions);
    this.problem = problem;
  }

  @Override
  public void checkFreshStart() {
    throw new SettingException(problem);
  }

  @Override
  void requireSameFiles(EnumeratorState.OfInput before, EnumeratorState.OfInput present) {
    throw ChangedInputException.ofBackfill(problem);
  }

  @Override
  public void scanAlone(ScanListener listener, Consumer<ParsedRecords> parsed) throws IOException {
    throw new IOException(problem);
  }

  @Override
  public boolean isBounded() {
    return true;
  }

  @Override
  List<InputSplit> initialSplits() {
    return List.of();
  }

  @Override
  SplitReader newSplitReader(RecordEmitter emitter, Runnable onAvailable) {
    return new SplitReader() {
      @Override
      public void add(InputSplit split) {}

      @Override
      public boolean fetch() {
        return false;
      }

      @Override
      public void close() {}
    };
  }
}
