package io.batchmill.labelled;

import io.batchmill.PublicApi;
import io.batchmill.input.Numbers;
import io.batchmill.input.Rejection;
import java.io.Serializable;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Says which labels survive cleaning. Start from {@link #ANY}.
 *
 * @param dropped labels to leave out
 * @param kept the only labels to keep; empty to keep all
 */
@PublicApi
public record LabelFilter(Type type, Set<String> dropped, Set<String> kept)
    implements Serializable {
  /** Keeps every label. */
  public static final LabelFilter ANY = new LabelFilter(Type.ANY, Set.of(), Set.of());

  /** What a label must look like. Tables have no types, so this goes by spelling in any format. */
  public enum Type {
    ANY,
    /** Anything but a number. */
    STRING,
    /** A whole number. {@code 7}, {@code 07} and {@code 7.0} are all the class {@code 7}. */
    INTEGER,
    /** A finite number, rounded to a 32-bit float. */
    NUMBER
  }

  /** Normalizes the listed labels in the way that {@link #clean} does. */
  public LabelFilter {
    dropped = normalized(type, dropped);
    kept = normalized(type, kept);
  }

  /** Also leaves out labels of another type. */
  public LabelFilter ofType(Type wanted) {
    return new LabelFilter(wanted, dropped, kept);
  }

  /** Leaves out these labels. */
  public LabelFilter dropping(String... labels) {
    return new LabelFilter(type, Set.copyOf(List.of(labels)), kept);
  }

  /** Leaves out all labels but these. */
  public LabelFilter keeping(String... labels) {
    return new LabelFilter(type, dropped, Set.copyOf(List.of(labels)));
  }

  /** The name of the label's class, or null if it is left out. */
  public @Nullable String clean(String label) {
    String name = name(type, label);
    return name == null || dropped.contains(name) || !(kept.isEmpty() || kept.contains(name))
        ? null
        : name;
  }

  private static Set<String> normalized(Type type, Set<String> labels) {
    return labels.stream()
        .map(label -> Objects.requireNonNullElse(name(type, label), label))
        .collect(Collectors.toUnmodifiableSet());
  }

  private static @Nullable String name(Type type, String label) {
    try {
      return switch (type) {
        case ANY -> label;
        case STRING -> Float.isFinite(Numbers.real("label", label)) ? null : label;
        case INTEGER -> Long.toString(Numbers.integer("label", label));
        case NUMBER -> {
          float number = Numbers.real("label", label);
          // Adding 0 makes -0 and 0 one label.
          yield Float.isFinite(number) ? Float.toString(number + 0f) : null;
        }
      };
    } catch (Rejection notSuchANumber) {
      return type == Type.STRING ? label : null;
    }
  }
}
