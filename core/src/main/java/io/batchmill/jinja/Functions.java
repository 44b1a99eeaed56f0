package io.batchmill.jinja;

import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** The functions that Jinja and Transformers give every template. */
final class Functions {
  /** The same limit as in Jinja's sandbox. */
  private static final int MAX_RANGE = 100_000;

  private static final Pattern DIRECTIVE = Pattern.compile("%(-?.)");
  private static final Map<String, String> DATE_PATTERNS =
      Map.of(
          "Y", "yyyy", "y", "yy", "m", "MM", "d", "dd", "-d", "d", "b", "MMM", "B", "MMMM", "a",
          "EEE", "A", "EEEE");

  private Functions() {}

  static Map<String, Values.Callable> all(@Nullable LocalDate today) {
    return Map.of(
        "range", Functions::range,
        "dict", Functions::dict,
        "namespace", Functions::namespace,
        "raise_exception", Functions::raise,
        "strftime_now", arguments -> strftime(today, arguments));
  }

  private static Object range(Arguments arguments) {
    Map<String, @Nullable Object> given =
        arguments.positional().size() == 1
            ? arguments.bind("stop")
            : arguments.bind("start", "stop", "step");
    long start = Values.integer(given.getOrDefault("start", 0L));
    long stop = Values.integer(given.get("stop"));
    long step = Values.integer(given.getOrDefault("step", 1L));
    long size = Math.max(0, Math.negateExact(Math.floorDiv(Math.subtractExact(start, stop), step)));
    if (size > MAX_RANGE) {
      throw new TemplateException("a range has more than " + MAX_RANGE + " numbers");
    }
    arguments.budget().chars(4 * size);
    return LongStream.range(0, size).map(i -> start + i * step).boxed().toList();
  }

  private static Map<Object, @Nullable Object> dict(Arguments arguments) {
    Map<Object, @Nullable Object> dict = new LinkedHashMap<>();
    for (Object given : arguments.positional()) {
      Budget budget = arguments.budget();
      for (Object pair :
          given instanceof Map<?, ?> map
              ? Values.items(map, budget)
              : ListFilters.paidFor(given, budget)) {
        dict.put(Values.key(Access.item(pair, 0L, budget)), Access.item(pair, 1L, budget));
      }
    }
    dict.putAll(arguments.named());
    return dict;
  }

  private static Object namespace(Arguments arguments) {
    Values.Namespace namespace = new Values.Namespace();
    namespace.attributes.putAll(dict(arguments));
    return namespace;
  }

  private static Object raise(Arguments arguments) {
    String message = PythonText.str(arguments.only(), arguments.budget());
    throw new TemplateException("it raises: " + StringUtils.abbreviate(message, 300));
  }

  private static Object strftime(@Nullable LocalDate today, Arguments arguments) {
    if (today == null) {
      throw new TemplateException(
          "it asks for today's date, so each day would give other batches; set chat-date");
    }
    String format = Values.string(arguments.only());
    arguments.budget().steps(format.length());
    return DIRECTIVE
        .matcher(format)
        .replaceAll(
            directive -> {
              String pattern = DATE_PATTERNS.get(directive.group(1));
              if (pattern == null) {
                throw new TemplateException(directive.group() + " in a date is not supported");
              }
              return DateTimeFormatter.ofPattern(pattern, Locale.US).format(today);
            });
  }
}
