package io.batchmill.cli.audit;

import io.batchmill.feed.Splits;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** The split of each pair, sentence, id or group, as the batches show it. */
final class Ties {
  private record Sighting(String split, long step, long window) {}

  private final Map<Object, Sighting> last = new HashMap<>();
  private final Allowance allowance;
  private final long length;

  Ties(Allowance allowance, long windowLength) {
    this.allowance = allowance;
    this.length = windowLength;
  }

  /** Puts a tie in a batch's split. Returns the batch of another split that has it, if one does. */
  Optional<String> bind(Object tie, Seen batch) {
    Sighting before = last.get(tie);
    if (before != null
        && !before.split().equals(batch.split())
        && allowance.remembers(batch.window() - before.window() - length)) {
      return Optional.of(Seen.place(before.split(), before.step()));
    }
    last.put(tie, new Sighting(batch.split(), batch.step(), batch.window()));
    return Optional.empty();
  }

  /** Empty for a tie that no batch has. */
  Optional<String> splitOf(Object tie) {
    return Optional.ofNullable(last.get(tie)).map(Sighting::split);
  }

  /** The batch outside training that has a tie, if one does. */
  Optional<String> heldOutBy(Object tie) {
    return Optional.ofNullable(last.get(tie))
        .filter(sighting -> !sighting.split().equals(Splits.TRAIN))
        .map(sighting -> Seen.place(sighting.split(), sighting.step()));
  }
}
