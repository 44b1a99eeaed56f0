package io.batchmill.cli.audit.model;

import io.batchmill.cli.audit.output.Batch;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * The split in which the batches have each split key: a node pair, a sentence, an id or a group.
 */
public final class SplitAssignments {
  /** The last batch that had a key. */
  public record Assignment(String split, long step, long window) {
    public String place() {
      return Batch.place(split, step);
    }
  }

  private final FeedModel model;
  private final Map<Object, Assignment> byKey = new HashMap<>();

  public SplitAssignments(FeedModel model) {
    this.model = model;
  }

  /** Assigns a key to a batch's split, or else returns the assignment that forbids this. */
  public Optional<Assignment> assign(Object key, Batch batch) {
    Assignment last = byKey.get(key);
    if (last != null
        && !last.split().equals(batch.split())
        && model.remembersSplit(batch.window() - model.settings.windows().end(last.window()))) {
      return Optional.of(last);
    }
    byKey.put(key, new Assignment(batch.split(), batch.step(), batch.window()));
    return Optional.empty();
  }

  /** Empty for a key that no batch has. */
  public Optional<Assignment> find(Object key) {
    return Optional.ofNullable(byKey.get(key));
  }
}
