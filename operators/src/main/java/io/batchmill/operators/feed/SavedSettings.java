package io.batchmill.operators.feed;

import io.batchmill.feed.FeedSettings;
import io.batchmill.operators.settings.SettingException;
import io.batchmill.options.DeclaredOption;
import io.batchmill.options.OptionReader;
import io.batchmill.window.Windows;
import io.batchmill.wire.StoredFormat;
import io.batchmill.wire.WireReader;
import io.batchmill.wire.WireWritable;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * The form in which a feed's options are saved with its state. A job refuses to resume if its
 * options differ from the saved ones in a way that would misread the state. A new option is saved,
 * and may not change, unless it is listed here.
 */
public record SavedSettings(
    String feed, SortedMap<String, String> values, SortedMap<String, String> defaults)
    implements Serializable {
  private static final StoredFormat FORMAT = new StoredFormat("settings", 1);

  /**
   * These options apply to each record or batch as it comes, so they are not saved and may change
   * freely.
   */
  private static final Pattern MAY_CHANGE =
      Pattern.compile(
          "kernels|idle|out-of-order|max-ahead|late|(input|targets|node-features\\..*)(\\.backfill)?\\.(encoding|quotes|comments|format|fields|separator|header|time-unit|start|schema|schema-registry.*)|output\\.(partitions|retention)"
              + "|train-from|exclude|look-back|share-source|edge-layout|negative-check|labels|ignore-label|end-token|train-on|chat-template|chat-date|overlong|vocabulary\\.(frozen|max-size)|drop-labels|keep-labels");

  /**
   * These options decide how a window is cut into batches, so they must stay the same within one.
   */
  private static final Set<String> MAY_CHANGE_BETWEEN_WINDOWS =
      Set.of("batch-size", "max-tokens", "shuffle", "epochs", "layout");

  /** Mappings whose keys are the user's own names. Each is stored as one value. */
  private static final Set<String> SINGLE_VALUE_MAPPINGS =
      Set.of("relations", "fanouts", "splits", "split-times", "negatives", "fields");

  /** Keywords that mean the same as leaving the key out. They are saved as if it were absent. */
  private static final Map<String, String> DEFAULT_KEYWORDS =
      Map.of(
          "relations",
          "discovered",
          "retention",
          "forever",
          "split-memory",
          "forever",
          "buckets",
          "auto",
          "tokenizer",
          "whitespace",
          "fanouts",
          "[]",
          "edge-fields",
          "[]");

  /** Takes the values of a feed's options. Call it after all of them have been read. */
  public static SavedSettings of(FeedSettings settings, OptionReader options) {
    SortedMap<String, String> values = new TreeMap<>();
    SortedMap<String, String> defaults = new TreeMap<>();
    DeclaredOption.allOf(options, (key, option) -> SINGLE_VALUE_MAPPINGS.contains(key))
        .forEach(
            (key, option) -> {
              // Parsed values are saved, so that "60 s" and "1 min" count as the same setting.
              String value =
                  option.parsed().map(p -> p.value().toString()).orElse(option.rawText());
              values.put(key, value.equalsIgnoreCase(DEFAULT_KEYWORDS.get(key)) ? "" : value);
              defaults.put(key, option.parsed().map(p -> p.defaultValue().toString()).orElse(""));
            });
    values.put("seed", Long.toString(settings.seed()));
    Windows windows = settings.windows();
    values.put(
        "window",
        windows.length() + (windows.hasBackfill() ? " from " + windows.backfillEnd() : ""));
    if (options.has("splits")) {
      values.put("splits", settings.splits().names() + " " + settings.splits().shares());
    }
    if (settings.splits().goByTime()) {
      values.put("split-times", settings.splits().names() + " " + settings.splits().startTimes());
    }
    if (values.containsKey("task")) {
      addInputsOfGraph(options, values);
    }
    // Of the layouts, only flat changes how a window is cut.
    values.computeIfPresent(
        "layout", (key, layout) -> layout.equalsIgnoreCase("flat") ? "flat" : "");
    defaults.remove("layout");
    values.keySet().removeIf(MAY_CHANGE.asMatchPredicate());
    // The state depends on the number of sampling steps, but not on how many nodes each draws.
    values.computeIfPresent("fanouts", (key, lists) -> lists.replaceAll("-?\\d+(?=[,\\]])", "n"));
    values.computeIfPresent(
        "negatives", (key, count) -> count.matches("0|\\{([^=]*=0)*}") ? "0" : "n");
    return new SavedSettings(settings.name(), values, defaults);
  }

  /** Stored rows depend on which inputs there are, and on whether they have labels. */
  private static void addInputsOfGraph(OptionReader options, Map<String, String> values) {
    values.put("targets", options.has("targets") ? "separate" : "");
    values.put(
        "node-features", String.join(", ", new TreeSet<>(options.mapping("node-features").keys())));
    String input = options.has("targets") ? "targets" : "input";
    boolean readsLabels = options.has("targets") || !"LINK".equals(values.get("task"));
    if (readsLabels && values.getOrDefault(input + ".fields", "").contains("label=null")) {
      values.put(input + ".fields.label", "null");
    }
  }

  public void write(OutputStream state, boolean windowHalfPublished) throws IOException {
    WireWritable saved =
        out ->
            out.putAll(
                    values.entrySet(),
                    entry -> out.putText(entry.getKey()).putText(entry.getValue()))
                .putFlag(windowHalfPublished);
    byte[] bytes = FORMAT.write(saved);
    new DataOutputStream(state).writeInt(bytes.length);
    state.write(bytes);
  }

  /** Throws a SettingException that names the keys which may not differ from the state's. */
  public void checkAgainst(InputStream state) throws IOException {
    WireReader in = FORMAT.open(state.readNBytes(new DataInputStream(state).readInt()));
    Map<String, String> stored = in.getMap(WireReader::getText, WireReader::getText);
    boolean windowHalfPublished = in.getFlag();
    // A state that is older than a key was made as if the key had its default.
    values.keySet().forEach(key -> stored.putIfAbsent(key, defaults.getOrDefault(key, "")));
    List<String> changed =
        stored.keySet().stream()
            .filter(key -> !values.getOrDefault(key, "").equals(stored.get(key)))
            .toList();
    refuse(
        changed.contains("kind")
            ? List.of("kind")
            : changed.stream().filter(key -> !MAY_CHANGE_BETWEEN_WINDOWS.contains(key)).toList(),
        "differs from the state that the job resumes from; set it back, or start anew with another"
            + " state and output");
    if (windowHalfPublished) {
      refuse(
          changed,
          "cannot change while a window is half published; resume with the old value, and stop"
              + " between windows");
    }
  }

  private void refuse(List<String> keys, String rule) {
    if (!keys.isEmpty()) {
      throw new SettingException(
          keys.stream()
              .map(key -> key.equals("seed") ? key : "feeds." + feed + "." + key)
              .collect(Collectors.joining(", ", "", ": " + rule)));
    }
  }
}
