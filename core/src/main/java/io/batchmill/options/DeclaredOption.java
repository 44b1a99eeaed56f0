package io.batchmill.options;

import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/**
 * What is known about one key once an {@link OptionReader} has read it. The page of options and the
 * settings in a savepoint are both derived from this, so reading a key is its only declaration.
 */
public final class DeclaredOption {
  /** The result of reading a single value of some type. */
  public record Parsed(OptionType<?> type, Object value, Object defaultValue) {}

  /** What a key takes and what its absence means, in Markdown. */
  public record Description(String takes, String defaultValue) {}

  final @Nullable Object raw;
  @Nullable Parsed parsed;
  @Nullable OptionType<?> elementType;
  @Nullable Description description;
  @Nullable OptionReader mapping;

  DeclaredOption(@Nullable Object raw) {
    this.raw = raw;
  }

  /**
   * Returns every option that the reader has been asked for, by dotted path.
   *
   * @param isOneValue whether a nested mapping is listed as one option, and not key by key
   */
  public static SortedMap<String, DeclaredOption> allOf(
      OptionReader reader, BiPredicate<String, DeclaredOption> isOneValue) {
    SortedMap<String, DeclaredOption> all = new TreeMap<>();
    reader
        .declared()
        .forEach(
            (key, option) -> {
              if (option.mapping == null || isOneValue.test(key, option)) {
                all.put(key, option);
              } else {
                allOf(option.mapping, isOneValue)
                    .forEach((path, nested) -> all.put(key + "." + path, nested));
              }
            });
    return all;
  }

  /** The value as the job file has it, which is empty if the key is absent. */
  public String rawText() {
    return raw == null ? "" : raw.toString();
  }

  /** Present if the key was read as a single value of some type. */
  public Optional<Parsed> parsed() {
    return Optional.ofNullable(parsed);
  }

  /** Present if the key was read as a list of values of some type. */
  public Optional<OptionType<?>> elementType() {
    return Optional.ofNullable(elementType);
  }

  /** Present if {@link OptionReader#describe} was called for the key. */
  public Optional<Description> description() {
    return Optional.ofNullable(description);
  }
}
