package io.batchmill.cli.audit;

import com.fasterxml.jackson.databind.JsonNode;
import io.batchmill.batch.Safetensors;
import io.batchmill.feed.Feed;
import io.batchmill.feed.Splits;
import io.batchmill.input.Rejection;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * One batch of the output.
 *
 * @param tick the start of its window plus its pane
 */
record Seen(String split, long step, long window, long tick, int epoch, Safetensors document) {
  static Seen parse(String split, long step, byte[] bytes, Feed feed) {
    String where = place(split, step);
    try {
      Safetensors document = Safetensors.parse(bytes);
      new TreeMap<>(
              Map.of(
                  "format",
                  "1",
                  "feed",
                  feed.settings().name(),
                  "kind",
                  feed.kind(),
                  "split",
                  split,
                  "step",
                  Long.toString(step)))
          .forEach(
              (key, due) -> {
                if (!due.equals(document.metadata(key))) {
                  throw new Fault(
                      where,
                      "its metadata gives the "
                          + key
                          + " as "
                          + Rejection.quote(document.metadata(key)));
                }
              });
      long window = Long.parseLong(document.metadata("window_start"));
      long length = feed.settings().windows().length();
      int epoch = Integer.parseInt(document.metadata("epoch"));
      if (window != Timeline.windowOf(window, length)
          || Long.parseLong(document.metadata("window_end")) != window + length) {
        throw new Fault(where, "its window is none of the job file's");
      } else if (epoch < 0
          || epoch >= (split.equals(Splits.TRAIN) ? feed.settings().epochs() : 1)) {
        throw new Fault(where, "this split has no epoch " + epoch);
      }
      return new Seen(
          split, step, window, window + Long.parseLong(document.metadata("pane")), epoch, document);
    } catch (RuntimeException e) {
      throw asFault(where, e);
    }
  }

  /** Runs a check, to which a missing tensor or an index out of range is the batch's fault. */
  void examine(Consumer<Seen> check) {
    try {
      check.accept(this);
    } catch (RuntimeException e) {
      throw asFault(place(split, step), e);
    }
  }

  Fault fault(String what) {
    return new Fault(place(split, step), what);
  }

  boolean trains() {
    return split.equals(Splits.TRAIN);
  }

  boolean has(String tensor) {
    return document.tensors().containsKey(tensor);
  }

  long[] longs(String tensor) {
    return document.tensor(tensor).longs();
  }

  JsonNode json(String key) {
    return Notes.parse(
        document.metadata(key), () -> fault("its metadata '" + key + "' is no JSON"));
  }

  static String place(String split, long step) {
    return "split " + split + ", step " + step;
  }

  private static Fault asFault(String where, RuntimeException thrown) {
    return thrown instanceof Fault fault
        ? fault
        : new Fault(where, "it is malformed: " + thrown.getMessage());
  }
}
