package io.batchmill.jinja;

import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads attributes, items and slices. Only {@link Methods} are attributes, so no Java member is.
 */
final class Access {
  private Access() {}

  /** As in Jinja, a dot prefers a method to an item of the same name. */
  static @Nullable Object attribute(@Nullable Object base, String name) {
    if (base == null) {
      throw new TemplateException("it reads '" + name + "' of an undefined value");
    } else if (base instanceof Values.Namespace namespace) {
      return namespace.attributes.get(name);
    } else if (base instanceof ForLoop.Turn turn) {
      return turn.attribute(name);
    }
    Values.Callable method = Methods.find(base, name);
    return method == null && base instanceof Map<?, ?> map ? map.get(name) : method;
  }

  static @Nullable Object item(@Nullable Object base, @Nullable Object key, Budget budget) {
    if (base == null) {
      throw new TemplateException("it reads an item of an undefined value");
    }
    Object found = base instanceof Map<?, ?> map ? Values.lookUp(map, key, budget) : null;
    if (found == null && key instanceof String name) {
      return attribute(base, name);
    } else if (Values.isInteger(key) && (base instanceof List || base instanceof String)) {
      long length = Values.length(base);
      long index = Values.integer(key) < 0 ? Values.integer(key) + length : Values.integer(key);
      if (index >= 0 && index < length) {
        return base instanceof List<?> list
            ? list.get((int) index)
            : slice(base, index, index + 1, Values.NONE, budget);
      }
    }
    return found;
  }

  static Object slice(
      @Nullable Object base,
      @Nullable Object start,
      @Nullable Object stop,
      @Nullable Object step,
      Budget budget) {
    if (base instanceof String text) {
      budget.chars(text.length());
      int[] points = text.codePoints().toArray();
      int[] chosen = indexes(points.length, start, stop, step).map(i -> points[i]).toArray();
      return new String(chosen, 0, chosen.length);
    } else if (base instanceof List<?> list) {
      List<?> chosen = indexes(list.size(), start, stop, step).mapToObj(list::get).toList();
      budget.chars(4L * chosen.size());
      return list instanceof Values.Tuple ? new Values.Tuple(chosen) : chosen;
    }
    throw Values.wrongType("a list or a string", base);
  }

  private static IntStream indexes(
      int length, @Nullable Object start, @Nullable Object stop, @Nullable Object step) {
    int stride = Values.isNone(step) ? 1 : Math.toIntExact(Values.integer(step));
    if (stride == 0) {
      throw new TemplateException("a slice has the step 0");
    }
    int low = stride > 0 ? 0 : -1;
    int high = low + length;
    long from = Values.isNone(start) ? (stride > 0 ? low : high) : bound(start, length, low, high);
    long to = Values.isNone(stop) ? (stride > 0 ? high : low) : bound(stop, length, low, high);
    return LongStream.iterate(from, i -> stride > 0 ? i < to : i > to, i -> i + stride)
        .mapToInt(i -> (int) i);
  }

  private static long bound(@Nullable Object given, int length, int low, int high) {
    long index = Values.integer(given);
    return Math.max(low, Math.min(high, index < 0 ? index + length : index));
  }
}
