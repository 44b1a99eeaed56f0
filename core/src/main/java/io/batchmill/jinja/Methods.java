package io.batchmill.jinja;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** The methods of Python's strings, dicts and lists. None changes its value. */
final class Methods {
  // A template can test for these, so they must be there even though they cannot be called.
  private static final Set<String> OTHERS_OF_STRINGS =
      Set.of(
          ("casefold center count encode expandtabs find format format_map index isalnum isalpha isascii"
                  + " isdecimal isdigit isidentifier islower isnumeric isprintable isspace istitle isupper ljust"
                  + " maketrans partition removeprefix removesuffix rfind rindex rjust rpartition rsplit splitlines swapcase title translate zfill")
              .split(" "));
  private static final Set<String> OTHERS_OF_DICTS =
      Set.of("copy", "fromkeys", "clear", "pop", "popitem", "setdefault", "update");
  private static final Set<String> OTHERS_OF_LISTS = Set.of("copy", "count", "index");

  private Methods() {}

  /** Returns null if the value has no such method. */
  static Values.@Nullable Callable find(Object base, String name) {
    if (Operators.isText(base)) {
      Values.Callable method = ofString(Values.string(base), name);
      return method == null
          ? null
          : arguments -> {
            arguments.budget().chars(Values.string(base).length());
            return method.call(arguments);
          };
    } else if (base instanceof Map<?, ?> map) {
      return ofDict(map, name);
    }
    return base instanceof List ? unsupported(name, OTHERS_OF_LISTS) : null;
  }

  private static Values.@Nullable Callable unsupported(String name, Set<String> names) {
    return names.contains(name)
        ? arguments -> {
          throw new TemplateException("the method '" + name + "' is not supported");
        }
        : null;
  }

  private static Values.@Nullable Callable ofDict(Map<?, ?> map, String name) {
    return switch (name) {
      case "items" -> arguments -> Values.items(map, arguments.budget());
      case "keys" -> arguments -> Values.elements(map, arguments.budget());
      case "values" ->
          arguments -> ListFilters.paidFor(new ArrayList<>(map.values()), arguments.budget());
      case "get" ->
          arguments -> {
            Map<String, @Nullable Object> given = arguments.bind("key", "default");
            Object found = Values.lookUp(map, given.get("key"), arguments.budget());
            return found != null ? found : given.getOrDefault("default", Values.NONE);
          };
      default -> unsupported(name, OTHERS_OF_DICTS);
    };
  }

  private static Values.@Nullable Callable ofString(String text, String name) {
    return switch (name) {
      case "strip" ->
          arguments ->
              stripEnd(stripStart(text, stripped(text, arguments)), stripped(text, arguments));
      case "lstrip" -> arguments -> stripStart(text, stripped(text, arguments));
      case "rstrip" -> arguments -> stripEnd(text, stripped(text, arguments));
      case "startswith" -> arguments -> affixes(arguments).anyMatch(text::startsWith);
      case "endswith" -> arguments -> affixes(arguments).anyMatch(text::endsWith);
      case "upper" -> arguments -> text.toUpperCase(Locale.ROOT);
      case "lower" -> arguments -> text.toLowerCase(Locale.ROOT);
      case "capitalize" -> arguments -> StringUtils.capitalize(text.toLowerCase(Locale.ROOT));
      case "split" -> arguments -> split(text, arguments);
      case "replace" -> arguments -> replace(text, arguments);
      case "join" -> arguments -> join(arguments.only(), text, arguments.budget());
      default -> unsupported(name, OTHERS_OF_STRINGS);
    };
  }

  static boolean isSpace(int c) {
    return Character.isWhitespace(c) || Character.isSpaceChar(c) || c == 0x85;
  }

  static String stripStart(String text, IntPredicate strips) {
    int start = 0;
    while (start < text.length() && strips.test(text.codePointAt(start))) {
      start = text.offsetByCodePoints(start, 1);
    }
    return text.substring(start);
  }

  static String stripEnd(String text, IntPredicate strips) {
    int end = text.length();
    while (end > 0 && strips.test(text.codePointBefore(end))) {
      end = text.offsetByCodePoints(end, -1);
    }
    return text.substring(0, end);
  }

  private static IntPredicate stripped(String text, Arguments arguments) {
    Object given = arguments.bind("chars").getOrDefault("chars", Values.NONE);
    if (Values.isNone(given)) {
      return Methods::isSpace;
    }
    String chars = Values.string(given);
    arguments.budget().search(text, chars);
    return c -> chars.indexOf(c) >= 0;
  }

  private static Stream<String> affixes(Arguments arguments) {
    List<?> given = arguments.only() instanceof Values.Tuple tuple ? tuple : arguments.positional();
    given.forEach(affix -> arguments.budget().chars(1L + Values.string(affix).length()));
    return given.stream().map(Values::string);
  }

  private static List<String> split(String text, Arguments arguments) {
    Map<String, @Nullable Object> given = arguments.bind("sep", "maxsplit");
    Object separator = given.getOrDefault("sep", Values.NONE);
    long limit = Values.integer(given.getOrDefault("maxsplit", -1L));
    return Values.isNone(separator)
        ? words(text, limit, arguments.budget())
        : splitAt(text, Values.string(separator), limit, arguments.budget());
  }

  private static List<String> words(String text, long limit, Budget budget) {
    List<String> words = new ArrayList<>();
    for (int start = 0; start < text.length(); start++) {
      if (!isSpace(text.charAt(start))) {
        int end = start;
        while (end < text.length() && (words.size() == limit || !isSpace(text.charAt(end)))) {
          end++;
        }
        budget.steps(1);
        words.add(text.substring(start, end));
        start = end;
      }
    }
    return words;
  }

  private static List<String> splitAt(String text, String separator, long limit, Budget budget) {
    if (separator.isEmpty()) {
      throw new TemplateException("splitting at, or replacing, an empty string is not supported");
    }
    budget.search(text, separator);
    List<String> parts = new ArrayList<>();
    int start = 0;
    for (int end; parts.size() != limit && (end = text.indexOf(separator, start)) >= 0; ) {
      budget.steps(1);
      parts.add(text.substring(start, end));
      start = end + separator.length();
    }
    parts.add(text.substring(start));
    return parts;
  }

  private static Object replace(String text, Arguments arguments) {
    Map<String, @Nullable Object> given = arguments.bind("old", "new", "count");
    long limit = Values.integer(given.getOrDefault("count", -1L));
    List<String> parts = splitAt(text, Values.string(given.get("old")), limit, arguments.budget());
    return join(parts, Values.string(given.get("new")), arguments.budget());
  }

  private static Object join(@Nullable Object parts, String separator, Budget budget) {
    return ListFilters.join(parts, new Arguments(List.of(separator), Map.of(), budget));
  }
}
