package io.batchmill.options;

import static java.util.Objects.requireNonNullElse;

import io.batchmill.operators.settings.SettingException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.apache.commons.text.similarity.LevenshteinDistance;
import org.jspecify.annotations.Nullable;

/**
 * One mapping of a job file. It remembers which keys were asked for, so that {@link
 * #rejectUnknownKeys} can refuse the others. Values are maps, lists, and scalars of any type, which
 * are read as their text.
 */
public final class OptionReader {
  private static final int TYPO_DISTANCE = 2;

  private final String path;
  private final Map<String, Object> values = new LinkedHashMap<>();
  private final Set<String> known = new TreeSet<>();
  private final Map<String, OptionReader> children = new LinkedHashMap<>();
  private final Map<String, Usage> usages = new HashMap<>();
  private final Map<String, Setting> typed = new HashMap<>();

  /** A key's value, and the one that its absence gives. */
  public record Setting(String value, String fallback) {}

  /** What a key takes and what its absence means, for the generated page of options. */
  public record Usage(String values, String fallback) {}

  public OptionReader(Map<?, ?> values) {
    this("", values);
  }

  private OptionReader(String path, Map<?, ?> values) {
    this.path = path;
    values.forEach((key, value) -> this.values.put(String.valueOf(key), value));
  }

  /** The keys in the file's order, for a section whose keys are the user's own names. */
  public List<String> keys() {
    return List.copyOf(values.keySet());
  }

  public boolean has(String key) {
    return value(key) != null;
  }

  public boolean isSection(String key) {
    return value(key) instanceof Map;
  }

  public boolean isList(String key) {
    return value(key) instanceof List;
  }

  /** A nested mapping; empty if the key is absent. */
  public OptionReader section(String key) {
    Object value = value(key);
    if (value != null && !(value instanceof Map)) {
      throw error(key, "must be a mapping, such as {key: value}");
    }
    return children.computeIfAbsent(
        key,
        k -> new OptionReader(path + key + ".", value instanceof Map<?, ?> map ? map : Map.of()));
  }

  public Optional<String> text(String key) {
    Object value = value(key);
    if (value instanceof Map || value instanceof List) {
      throw error(key, "must be a single value");
    }
    return Optional.ofNullable(value).map(String::valueOf);
  }

  public String requiredText(String key) {
    return text(key).orElseThrow(() -> missing(key, "is required"));
  }

  /** The elements of a list; none if the key is absent. */
  public List<String> list(String key) {
    Object value = value(key);
    if (value == null) {
      return List.of();
    } else if (value instanceof List<?> list) {
      return list.stream().map(String::valueOf).toList();
    }
    throw error(key, "must be a list, such as [a, b]");
  }

  public long number(String key, long fallback, long min, long max) {
    boolean any = min == Long.MIN_VALUE || min == Integer.MIN_VALUE;
    explain(
        key,
        any ? "An integer" : String.format(Locale.ROOT, "%,d to %,d", min, max),
        fallback < min ? "" : "" + fallback);
    return noted(key, text(key).map(text -> toNumber(key, text, min, max)), fallback);
  }

  public int integer(String key, int fallback, int min, int max) {
    return (int) number(key, fallback, min, max);
  }

  public int[] integers(String key, int min, int max) {
    return list(key).stream().mapToInt(text -> (int) toNumber(key, text, min, max)).toArray();
  }

  private long toNumber(String key, String text, long min, long max) {
    try {
      long number = Long.parseLong(text);
      if (number >= min && number <= max) {
        return number;
      }
    } catch (NumberFormatException e) {
      throw error(key, "'" + text + "' is not a whole number");
    }
    throw error(key, "must be from " + min + " to " + max + ", not " + text);
  }

  public boolean flag(String key, boolean fallback) {
    explain(key, "`true`, `false`", "`" + fallback + "`");
    return noted(key, text(key).map(text -> toFlag(key, text)), fallback);
  }

  private boolean toFlag(String key, String text) {
    return switch (text.toLowerCase(Locale.ROOT)) {
      case "true", "yes", "on" -> true;
      case "false", "no", "off" -> false;
      default -> throw error(key, "must be true or false");
    };
  }

  /** One constant of an enum, spelt in any letter case and with hyphens for underscores. */
  public <E extends Enum<E>> E choice(String key, E fallback) {
    explain(key, spelt(fallback.getDeclaringClass()), "`" + spelt(fallback) + "`");
    return noted(
        key, text(key).map(text -> toChoice(key, text, fallback.getDeclaringClass())), fallback);
  }

  public <E extends Enum<E>> Set<E> choices(String key, Class<E> type) {
    explain(key, "A list of " + spelt(type), "`[]`");
    Set<E> chosen = EnumSet.noneOf(type);
    list(key).forEach(text -> chosen.add(toChoice(key, text, type)));
    return chosen;
  }

  private <E extends Enum<E>> E toChoice(String key, String text, Class<E> type) {
    List<String> names = new ArrayList<>();
    for (E constant : type.getEnumConstants()) {
      String name = spelt(constant);
      if (name.equalsIgnoreCase(text)) {
        return constant;
      }
      names.add(name);
    }
    throw error(key, "must be one of " + String.join(", ", names) + ", not '" + text + "'");
  }

  private static String spelt(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  private static String spelt(Class<? extends Enum<?>> type) {
    return Arrays.stream(type.getEnumConstants())
        .map(constant -> "`" + spelt(constant) + "`")
        .collect(Collectors.joining(", "));
  }

  /** A duration in Flink's syntax, in milliseconds. */
  public long millis(String key, Duration fallback) {
    explain(key, "A duration", "`" + Durations.format(fallback) + "`");
    Optional<String> text = text(key);
    try {
      return noted(key, text.map(Durations::parse).map(Duration::toMillis), fallback.toMillis());
    } catch (IllegalArgumentException | ArithmeticException e) {
      throw error(
          key, "'" + text.orElse("") + "' is not a duration such as 500 ms, 10 s, 5 min or 1 d");
    }
  }

  /** Whether the key holds this word in place of its usual kind of value. */
  public boolean is(String key, String word) {
    return word.equalsIgnoreCase(String.valueOf(value(key)));
  }

  /** All entries with nested keys joined by dots, for settings that another system checks. */
  public Map<String, String> flattened(String listSeparator) {
    Map<String, String> flat = new LinkedHashMap<>();
    for (String key : keys()) {
      if (isSection(key)) {
        section(key)
            .flattened(listSeparator)
            .forEach((inner, value) -> flat.put(key + "." + inner, value));
      } else if (value(key) instanceof List) {
        flat.put(key, String.join(listSeparator, list(key)));
      } else {
        text(key).ifPresent(text -> flat.put(key, text));
      }
    }
    return flat;
  }

  /**
   * The keys that were asked for, by dotted path. Typed values have their spelling evened out.
   *
   * @param whole the names of mappings that count as one value
   */
  public SortedMap<String, Setting> inForce(Set<String> whole) {
    SortedMap<String, Setting> all = new TreeMap<>();
    for (String key : known) {
      OptionReader child = children.get(key);
      if (child != null && !whole.contains(key)) {
        child.inForce(whole).forEach((inner, setting) -> all.put(key + "." + inner, setting));
      } else {
        String value = requireNonNullElse(values.get(key), "").toString();
        all.put(key, typed.getOrDefault(key, new Setting(value, "")));
      }
    }
    return all;
  }

  private <T> T noted(String key, Optional<T> given, T fallback) {
    T value = given.orElse(fallback);
    typed.put(key, new Setting(value.toString(), fallback.toString()));
    return value;
  }

  /**
   * Makes a key known, in Markdown. The first word on it stands, and typed reads have their own.
   */
  public void explain(String key, String takes, String fallback) {
    known.add(key);
    usages.putIfAbsent(key, new Usage(takes, fallback));
  }

  /**
   * The keys that were asked for, by dotted path. A mapping that is explained stands for its keys.
   */
  public SortedMap<String, Usage> usages() {
    SortedMap<String, Usage> all = new TreeMap<>();
    for (String key : known) {
      OptionReader child = children.get(key);
      if (child == null || usages.containsKey(key)) {
        all.put(key, usages.getOrDefault(key, new Usage("", "")));
      } else {
        child.usages().forEach((inner, usage) -> all.put(key + "." + inner, usage));
      }
    }
    return all;
  }

  public SettingException error(String key, String problem) {
    return new SettingException(path + key + ": " + problem);
  }

  /** The error for an absent key, or for its misspelling if one is there. */
  public SettingException missing(String key, String problem) {
    for (String present : values.keySet()) {
      if (!known.contains(present) && distance(present, key) <= TYPO_DISTANCE) {
        return unknown(present, key);
      }
    }
    return error(key, problem);
  }

  /** Refuses any key, here or below, that nothing asked for. */
  public void rejectUnknownKeys() {
    for (String key : values.keySet()) {
      if (!known.contains(key)) {
        throw known.stream()
            .min(Comparator.comparingInt(candidate -> distance(key, candidate)))
            .map(nearest -> unknown(key, nearest))
            .orElseGet(() -> error(key, "unknown key"));
      }
    }
    children.values().forEach(OptionReader::rejectUnknownKeys);
  }

  private SettingException unknown(String key, String nearest) {
    return error(key, "unknown key; the nearest known one is '" + nearest + "'");
  }

  private static int distance(String a, String b) {
    return LevenshteinDistance.getDefaultInstance().apply(a.toLowerCase(Locale.ROOT), b);
  }

  private @Nullable Object value(String key) {
    known.add(key);
    return values.get(key);
  }
}
