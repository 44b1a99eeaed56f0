package io.batchmill.jinja;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The filters that go through a list. */
final class ListFilters {
  private ListFilters() {}

  static List<?> paidFor(@Nullable Object value, Budget budget) {
    List<?> elements = Values.elements(value, budget);
    budget.steps(elements.size());
    return elements;
  }

  static Object join(@Nullable Object value, Arguments arguments) {
    Map<String, @Nullable Object> given = arguments.bind("d", "attribute");
    Budget budget = arguments.budget();
    String separator = PythonText.str(given.get("d"), budget);
    StringBuilder out = new StringBuilder();
    String before = "";
    for (Object element : paidFor(value, budget)) {
      budget.append(out, before);
      budget.append(out, PythonText.str(at(element, given.get("attribute"), budget), budget));
      before = separator;
    }
    return out.toString();
  }

  static Object map(@Nullable Object value, Arguments arguments) {
    Budget budget = arguments.budget();
    List<@Nullable Object> mapped = new ArrayList<>();
    for (Object element : Values.isTrue(value) ? paidFor(value, budget) : List.of()) {
      if (arguments.positional().isEmpty()) {
        Map<String, @Nullable Object> given = arguments.bind("attribute", "default");
        Object found = at(element, given.get("attribute"), budget);
        mapped.add(
            found == null && !Values.isNone(given.get("default")) ? given.get("default") : found);
      } else {
        mapped.add(
            Filters.named(Values.string(arguments.positional().get(0)))
                .apply(element, arguments.skip(1)));
      }
    }
    return new Values.Generator(mapped);
  }

  static Object select(
      @Nullable Object value, Arguments arguments, boolean byAttribute, boolean keeps) {
    Budget budget = arguments.budget();
    if (byAttribute && arguments.positional().isEmpty()) {
      throw new TemplateException("selectattr or rejectattr lacks its attribute");
    }
    Object attribute = byAttribute ? arguments.positional().get(0) : null;
    Arguments test = arguments.skip(byAttribute ? 1 : 0);
    List<@Nullable Object> kept = new ArrayList<>();
    for (Object element : Values.isTrue(value) ? paidFor(value, budget) : List.of()) {
      Object tested = at(element, attribute, budget);
      boolean passes =
          test.positional().isEmpty()
              ? Values.isTrue(tested)
              : Tests.named(Values.string(test.positional().get(0))).test(tested, test.skip(1));
      if (passes == keeps) {
        kept.add(element);
      }
    }
    return new Values.Generator(kept);
  }

  static Object sort(@Nullable Object value, Arguments arguments) {
    Map<String, @Nullable Object> given = arguments.bind("reverse", "case_sensitive", "attribute");
    return sorted(value, given.get("attribute"), given, arguments.budget());
  }

  static Object dictsort(@Nullable Object value, Arguments arguments) {
    Map<String, @Nullable Object> given = arguments.bind("case_sensitive", "by", "reverse");
    long by = Objects.equals(given.get("by"), "value") ? 1 : 0;
    return sorted(
        Values.items(Values.map(value), arguments.budget()), by, given, arguments.budget());
  }

  static Object unique(@Nullable Object value, Arguments arguments) {
    Map<String, @Nullable Object> given = arguments.bind("case_sensitive", "attribute");
    Budget budget = arguments.budget();
    Set<Object> seen = new HashSet<>();
    return new Values.Generator(
        paidFor(value, budget).stream()
            .filter(
                each -> seen.add(Values.key(sortKey(each, given.get("attribute"), given, budget))))
            .toList());
  }

  private static List<?> sorted(
      @Nullable Object value,
      @Nullable Object attribute,
      Map<String, @Nullable Object> given,
      Budget budget) {
    int sign = Values.isTrue(given.get("reverse")) ? -1 : 1;
    return paidFor(value, budget).stream()
        .sorted(
            (a, b) ->
                sign
                    * Operators.compare(
                        sortKey(a, attribute, given, budget),
                        sortKey(b, attribute, given, budget),
                        budget))
        .toList();
  }

  private static @Nullable Object sortKey(
      @Nullable Object element,
      @Nullable Object attribute,
      Map<String, @Nullable Object> given,
      Budget budget) {
    Object key = at(element, attribute, budget);
    budget.chars(key instanceof String text ? text.length() : 1);
    return key instanceof String text && !Values.isTrue(given.get("case_sensitive"))
        ? text.toLowerCase(Locale.ROOT)
        : key;
  }

  /** Follows an index or a dotted path. Without one, it returns the element. */
  private static @Nullable Object at(
      @Nullable Object element, @Nullable Object attribute, Budget budget) {
    if (!(attribute instanceof String path)) {
      return attribute == null || Values.isNone(attribute)
          ? element
          : Access.item(element, attribute, budget);
    }
    budget.chars(path.length());
    Object found = element;
    for (String part : path.split("\\.", -1)) {
      found =
          Access.item(found, part.matches("\\d{1,9}") ? (Object) Long.valueOf(part) : part, budget);
    }
    return found;
  }
}
