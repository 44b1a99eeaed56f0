package io.batchmill.cli.audit.output;

import com.fasterxml.jackson.databind.JsonNode;
import io.batchmill.batch.CscLayout;
import io.batchmill.batch.Safetensors;
import io.batchmill.cli.readback.FeedOutput;
import io.batchmill.feed.Feed;
import io.batchmill.feed.Splits;
import io.batchmill.input.Rejection;
import io.batchmill.window.Windows;
import java.util.function.Consumer;

/**
 * One published batch, whose metadata agrees with the job file.
 *
 * @param window the start of its window
 * @param tick that start plus its pane
 */
public record Batch(
    String split, long step, long window, long tick, int epoch, Safetensors content) {
  static Batch parse(String split, long step, byte[] bytes, Feed feed) {
    String where = place(split, step);
    try {
      Safetensors content = CscLayout.expand(Safetensors.parse(bytes));
      requireMetadata(where, content, "feed", feed.settings().name());
      requireMetadata(where, content, "format", "1");
      requireMetadata(where, content, "kind", feed.kind());
      requireMetadata(where, content, "split", split);
      requireMetadata(where, content, "step", Long.toString(step));
      long window = Long.parseLong(content.metadata("window_start"));
      Windows windows = feed.settings().windows();
      int epoch = Integer.parseInt(content.metadata("epoch"));
      if (windows.start(window) != window
          || Long.parseLong(content.metadata("window_end")) != windows.end(window)) {
        throw new Fault(where, "its window is none of the job file's");
      } else if (epoch < 0
          || epoch >= (split.equals(Splits.TRAIN) ? feed.settings().epochs() : 1)) {
        throw new Fault(where, "this split has no epoch %d", epoch);
      }
      long tick = window + Long.parseLong(content.metadata("pane"));
      return new Batch(split, step, window, tick, epoch, content);
    } catch (RuntimeException e) {
      throw asFault(where, e);
    }
  }

  private static void requireMetadata(
      String where, Safetensors content, String key, String expected) {
    String found = content.metadata(key);
    if (!found.equals(expected)) {
      throw new Fault(where, "its metadata gives the %s as %s", key, Rejection.quote(found));
    }
  }

  /** Runs a check. Any exception, as from a missing tensor, means that the batch is malformed. */
  public void examine(Consumer<Batch> check) {
    try {
      check.accept(this);
    } catch (RuntimeException e) {
      throw asFault(place(split, step), e);
    }
  }

  private static Fault asFault(String where, RuntimeException thrown) {
    return thrown instanceof Fault fault
        ? fault
        : new Fault(where, "it is malformed: %s", String.valueOf(thrown.getMessage()));
  }

  public Fault fault(String template, Object... values) {
    return new Fault(place(split, step), template, values);
  }

  /** How messages name a batch. */
  public static String place(String split, long step) {
    return "split " + split + ", step " + step;
  }

  public boolean isTraining() {
    return split.equals(Splits.TRAIN);
  }

  public boolean has(String tensor) {
    return content.tensors().containsKey(tensor);
  }

  public long[] longs(String tensor) {
    return content.tensor(tensor).longs();
  }

  public JsonNode json(String key) {
    return FeedOutput.parseJson(
        content.metadata(key), e -> fault("its metadata '%s' is no JSON", key));
  }
}
