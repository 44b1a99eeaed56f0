package io.batchmill.serving;

import io.batchmill.adjacency.GraphSnapshot;
import java.util.List;
import java.util.Map;

/**
 * What one request is answered from. Whoever gets it must close it.
 *
 * @param tick the latest tick that has been applied
 * @param latestTime the highest time of any row
 * @param relations their names, by the ids that the snapshot has
 */
record GraphVersion(
    GraphSnapshot snapshot,
    long tick,
    long latestTime,
    Map<String, Integer> dictionarySizes,
    List<String> relations)
    implements AutoCloseable {
  GraphVersion share() {
    snapshot.share();
    return this;
  }

  @Override
  public void close() {
    snapshot.close();
  }
}
