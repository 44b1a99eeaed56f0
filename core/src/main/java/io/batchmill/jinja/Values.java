package io.batchmill.jinja;

import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The values of a template, and what Python makes of them. A value is a {@link String}, {@link
 * Boolean}, {@link Number}, {@link List}, {@link Map}, or one of the types here. Null is Jinja's
 * undefined, which is not {@link #NONE}.
 */
final class Values {
  private enum None {
    NONE
  }

  static final Object NONE = None.NONE;

  interface Callable {
    @Nullable Object call(Arguments arguments);
  }

  /** The only value that a template can change. */
  static final class Namespace {
    final Map<Object, @Nullable Object> attributes = new HashMap<>();
  }

  /** What filters such as {@code map} return. In Python it has no length and is always true. */
  record Generator(List<?> elements) {}

  /** Text marked {@code safe}. In Python, adding other text to it would escape that for HTML. */
  record Markup(String text) {}

  static final class Tuple extends AbstractList<@Nullable Object> {
    private final List<?> elements;

    Tuple(List<?> elements) {
      this.elements = elements;
    }

    @Override
    public @Nullable Object get(int index) {
      return elements.get(index);
    }

    @Override
    public int size() {
      return elements.size();
    }
  }

  private Values() {}

  static boolean isNone(@Nullable Object value) {
    return value instanceof None;
  }

  static boolean isTrue(@Nullable Object value) {
    if (value instanceof Boolean flag) {
      return flag;
    } else if (value instanceof Number number) {
      return number.doubleValue() != 0;
    } else if (value instanceof String || value instanceof Markup) {
      return !string(value).isEmpty();
    } else if (value instanceof List || value instanceof Map) {
      return length(value) > 0;
    }
    return value != null && !isNone(value);
  }

  static long length(@Nullable Object value) {
    if (value instanceof List<?> list) {
      return list.size();
    } else if (value instanceof Map<?, ?> map) {
      return map.size();
    }
    return value == null ? 0 : string(value).codePointCount(0, string(value).length());
  }

  /** What a loop over the value gives. */
  static List<?> elements(@Nullable Object value, Budget budget) {
    if (value == null) {
      return List.of();
    } else if (value instanceof List<?> list) {
      return list;
    } else if (value instanceof Generator generator) {
      return generator.elements();
    } else if (value instanceof Map<?, ?> map) {
      budget.steps(map.size());
      return new ArrayList<>(map.keySet());
    } else if (value instanceof String text) {
      budget.steps(text.length());
      return text.codePoints().mapToObj(Character::toString).toList();
    }
    throw wrongType("a list", value);
  }

  static List<Tuple> items(Map<?, ?> map, Budget budget) {
    budget.steps(map.size());
    return map.entrySet().stream()
        .map(entry -> new Tuple(Arrays.asList(entry.getKey(), entry.getValue())))
        .toList();
  }

  static String string(@Nullable Object value) {
    if (value instanceof String text) {
      return text;
    } else if (value instanceof Markup markup) {
      return markup.text();
    }
    throw wrongType("a string", value);
  }

  static boolean isInteger(@Nullable Object value) {
    return value instanceof Long || value instanceof Boolean;
  }

  static long integer(@Nullable Object value) {
    if (value instanceof Long number) {
      return number;
    } else if (value instanceof Boolean flag) {
      return flag ? 1 : 0;
    }
    throw wrongType("an integer", value);
  }

  static double real(@Nullable Object value) {
    return value instanceof Double number ? number : (double) integer(value);
  }

  static Map<?, ?> map(@Nullable Object value) {
    if (value instanceof Map<?, ?> map) {
      return map;
    }
    throw wrongType("a dict", value);
  }

  /** Only strings and integers are keys, which keeps hashing cheap. */
  static Object key(@Nullable Object value) {
    return value instanceof Long number ? number : string(value);
  }

  /** Looks up any value in a dict. Undefined means that it is not there. */
  static @Nullable Object lookUp(Map<?, ?> map, @Nullable Object key, Budget budget) {
    if (key instanceof String text) {
      budget.chars(text.length());
    }
    return key instanceof String || key instanceof Markup || key instanceof Long
        ? map.get(key(key))
        : null;
  }

  static @Nullable Object call(@Nullable Object function, Arguments arguments) {
    if (function instanceof Callable callable) {
      return callable.call(arguments);
    }
    throw wrongType("a function", function);
  }

  static TemplateException wrongType(String expected, @Nullable Object value) {
    return new TemplateException("it needs " + expected + " where it has " + describe(value));
  }

  private static String describe(@Nullable Object value) {
    if (value == null || isNone(value)) {
      return value == null ? "an undefined value" : "none";
    } else if (value instanceof List || value instanceof Map) {
      return value instanceof List ? "a list" : "a dict";
    } else if (value instanceof Number || value instanceof Boolean) {
      return value instanceof Number ? "a number" : "a boolean";
    }
    return value instanceof String ? "a string" : "something else";
  }
}
