package io.batchmill.options;

import io.batchmill.operators.settings.SettingException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.commons.text.similarity.LevenshteinDistance;
import org.jspecify.annotations.Nullable;

/**
 * Reads the options in one mapping of a job file. Values are maps, lists, or scalars of any type,
 * which are read as their text.
 *
 * <p>Asking for a key declares it: the reader keeps a {@link DeclaredOption} for it, and {@link
 * #rejectUnknownKeys} refuses all other keys.
 */
public final class OptionReader {
  private static final int TYPO_DISTANCE = 2;

  private final String path;
  private final Map<String, Object> values = new LinkedHashMap<>();
  private final SortedMap<String, DeclaredOption> declared = new TreeMap<>();
  private final List<OptionReader> nestedReaders = new ArrayList<>();

  public OptionReader(Map<?, ?> values) {
    this("", values);
  }

  private OptionReader(String path, Map<?, ?> values) {
    this.path = path;
    values.forEach((key, value) -> this.values.put(String.valueOf(key), value));
  }

  /** The keys in the file's order, for a mapping whose keys are the user's own names. */
  public List<String> keys() {
    return List.copyOf(values.keySet());
  }

  public boolean has(String key) {
    return value(key) != null;
  }

  public boolean isMapping(String key) {
    return value(key) instanceof Map;
  }

  public boolean isList(String key) {
    return value(key) instanceof List;
  }

  /** Whether the key holds this word in place of its usual kind of value. */
  public boolean isKeyword(String key, String keyword) {
    return keyword.equalsIgnoreCase(String.valueOf(value(key)));
  }

  /** The reader of a nested mapping, which is empty if the key is absent. */
  public OptionReader mapping(String key) {
    DeclaredOption option = declare(key);
    if (option.raw != null && !(option.raw instanceof Map)) {
      throw error(key, "must be a mapping, such as {key: value}");
    }
    OptionReader nested = option.mapping;
    if (nested == null) {
      nested =
          new OptionReader(path + key + ".", option.raw instanceof Map<?, ?> map ? map : Map.of());
      option.mapping = nested;
      nestedReaders.add(nested);
    }
    return nested;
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

  /** The elements of a list, or none if the key is absent. */
  public List<String> list(String key) {
    Object value = value(key);
    if (value == null) {
      return List.of();
    } else if (value instanceof List<?> list) {
      return list.stream().map(String::valueOf).toList();
    }
    throw error(key, "must be a list, such as [a, b]");
  }

  public long number(String key, long defaultValue, long min, long max) {
    return read(key, new OptionType.WholeNumber(min, max), defaultValue);
  }

  public int integer(String key, int defaultValue, int min, int max) {
    return (int) number(key, defaultValue, min, max);
  }

  public int[] integers(String key, int min, int max) {
    return readList(key, new OptionType.WholeNumber(min, max)).stream()
        .mapToInt(Long::intValue)
        .toArray();
  }

  public boolean flag(String key, boolean defaultValue) {
    return read(key, new OptionType.Flag(), defaultValue);
  }

  public <E extends Enum<E>> E choice(String key, E defaultValue) {
    return read(key, new OptionType.Choice<>(defaultValue.getDeclaringClass()), defaultValue);
  }

  public <E extends Enum<E>> Set<E> choices(String key, Class<E> enumClass) {
    Set<E> chosen = EnumSet.noneOf(enumClass);
    chosen.addAll(readList(key, new OptionType.Choice<>(enumClass)));
    return chosen;
  }

  public long millis(String key, Duration defaultValue) {
    return read(key, new OptionType.Millis(), defaultValue.toMillis());
  }

  /** All entries with nested keys joined by dots, for settings that another system checks. */
  public Map<String, String> flattened(String listSeparator) {
    Map<String, String> flat = new LinkedHashMap<>();
    for (String key : keys()) {
      if (isMapping(key)) {
        mapping(key)
            .flattened(listSeparator)
            .forEach((inner, value) -> flat.put(key + "." + inner, value));
      } else if (isList(key)) {
        flat.put(key, String.join(listSeparator, list(key)));
      } else {
        text(key).ifPresent(text -> flat.put(key, text));
      }
    }
    return flat;
  }

  /**
   * Declares a key whose type and default do not describe it well, or that not every job reads. The
   * two texts are Markdown, and the first description of a key is the one that is kept.
   */
  public void describe(String key, String takes, String defaultValue) {
    DeclaredOption option = declare(key);
    if (option.description == null) {
      option.description = new DeclaredOption.Description(takes, defaultValue);
    }
  }

  public SettingException error(String key, String problem) {
    return new SettingException(path + key + ": " + problem);
  }

  /** The error for an absent key, or for its misspelling if the mapping has one. */
  public SettingException missing(String key, String problem) {
    for (String present : values.keySet()) {
      if (!declared.containsKey(present) && editDistance(present, key) <= TYPO_DISTANCE) {
        return unknownKey(present, key);
      }
    }
    return error(key, problem);
  }

  /** Refuses any key, here or in a nested mapping, that nothing has asked for. */
  public void rejectUnknownKeys() {
    for (String key : values.keySet()) {
      if (!declared.containsKey(key)) {
        throw declared.keySet().stream()
            .min(Comparator.comparingInt(candidate -> editDistance(key, candidate)))
            .map(nearest -> unknownKey(key, nearest))
            .orElseGet(() -> error(key, "unknown key"));
      }
    }
    nestedReaders.forEach(OptionReader::rejectUnknownKeys);
  }

  Map<String, DeclaredOption> declared() {
    return declared;
  }

  private DeclaredOption declare(String key) {
    return declared.computeIfAbsent(key, k -> new DeclaredOption(values.get(k)));
  }

  private @Nullable Object value(String key) {
    return declare(key).raw;
  }

  private <T> T read(String key, OptionType<T> type, T defaultValue) {
    T value = text(key).map(text -> parse(key, type, text)).orElse(defaultValue);
    declare(key).parsed = new DeclaredOption.Parsed(type, value, defaultValue);
    return value;
  }

  private <T> List<T> readList(String key, OptionType<T> elementType) {
    declare(key).elementType = elementType;
    return list(key).stream().map(text -> parse(key, elementType, text)).toList();
  }

  private <T> T parse(String key, OptionType<T> type, String text) {
    try {
      return type.parse(text);
    } catch (IllegalArgumentException e) {
      throw error(key, String.valueOf(e.getMessage()));
    }
  }

  private SettingException unknownKey(String key, String nearest) {
    return error(key, "unknown key; the nearest known one is '" + nearest + "'");
  }

  private static int editDistance(String written, String known) {
    return LevenshteinDistance.getDefaultInstance().apply(written.toLowerCase(Locale.ROOT), known);
  }
}
