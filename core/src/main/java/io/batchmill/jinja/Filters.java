package io.batchmill.jinja;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.math.NumberUtils;
import org.jspecify.annotations.Nullable;

/** Jinja's filters, with the {@code tojson} of Transformers. */
final class Filters {
  interface Filter {
    @Nullable Object apply(@Nullable Object value, Arguments arguments);
  }

  /** A filter without arguments. */
  private interface Plain {
    @Nullable Object apply(@Nullable Object value, Budget budget);
  }

  private Filters() {}

  static Filter named(String name) {
    return switch (name) {
      case "default", "d" -> Filters::orDefault;
      case "tojson" -> (value, arguments) -> JsonWriter.of(arguments).toJson(value);
      case "trim" -> stringMethod("strip");
      case "upper", "lower", "capitalize", "replace" -> stringMethod(name);
      case "indent" -> Filters::indent;
      case "string" ->
          plain((value, budget) -> Operators.isText(value) ? value : PythonText.str(value, budget));
      case "safe" -> plain((value, budget) -> new Values.Markup(PythonText.str(value, budget)));
      case "int" -> plain(Filters::toInteger);
      case "float" -> plain(Filters::toReal);
      case "length", "count" -> plain(Filters::length);
      case "list" -> plain((value, budget) -> new ArrayList<>(ListFilters.paidFor(value, budget)));
      case "first" ->
          plain((value, budget) -> Access.item(Values.elements(value, budget), 0L, budget));
      case "last" ->
          plain((value, budget) -> Access.item(Values.elements(value, budget), -1L, budget));
      case "reverse" -> plain(Filters::reverse);
      case "items" ->
          plain(
              (value, budget) ->
                  new Values.Generator(
                      value == null ? List.of() : Values.items(Values.map(value), budget)));
      case "join" -> ListFilters::join;
      case "map" -> ListFilters::map;
      case "select", "reject", "selectattr", "rejectattr" ->
          (value, arguments) ->
              ListFilters.select(
                  value, arguments, name.endsWith("attr"), name.startsWith("select"));
      case "sort" -> ListFilters::sort;
      case "dictsort" -> ListFilters::dictsort;
      case "unique" -> ListFilters::unique;
      default -> throw new TemplateException("the filter '" + name + "' is not supported");
    };
  }

  private static Filter plain(Plain filter) {
    return (value, arguments) -> {
      arguments.bind();
      return filter.apply(value, arguments.budget());
    };
  }

  private static Filter stringMethod(String name) {
    return (value, arguments) -> {
      Object result =
          Values.call(Methods.find(PythonText.str(value, arguments.budget()), name), arguments);
      return value instanceof Values.Markup && !name.equals("replace")
          ? new Values.Markup(Values.string(result))
          : result;
    };
  }

  private static @Nullable Object orDefault(@Nullable Object value, Arguments arguments) {
    Map<String, @Nullable Object> given = arguments.bind("default_value", "boolean");
    return value == null || (Values.isTrue(given.get("boolean")) && !Values.isTrue(value))
        ? given.getOrDefault("default_value", "")
        : value;
  }

  private static Object length(@Nullable Object value, Budget budget) {
    long length = Values.length(value);
    budget.chars(Operators.isText(value) ? length : 0);
    return length;
  }

  private static Object reverse(@Nullable Object value, Budget budget) {
    Object sequence = value instanceof String ? value : Values.elements(value, budget);
    Object reversed = Access.slice(sequence, Values.NONE, Values.NONE, -1L, budget);
    return reversed instanceof List<?> list ? new Values.Generator(list) : reversed;
  }

  private static Object indent(@Nullable Object value, Arguments arguments) {
    Map<String, @Nullable Object> given = arguments.bind("width", "first", "blank");
    Budget budget = arguments.budget();
    String indent = JsonWriter.indent(given.getOrDefault("width", 4L), budget);
    String[] lines = Values.string(value).split("\\R|[\\x1c-\\x1e]", -1);
    StringBuilder out = new StringBuilder();
    for (int i = 0; i < lines.length; i++) {
      boolean indented =
          i == 0
              ? Values.isTrue(given.get("first"))
              : !lines[i].isEmpty() || Values.isTrue(given.get("blank"));
      budget.append(out, (i == 0 ? "" : "\n") + (indented ? indent : "") + lines[i]);
    }
    return out.toString();
  }

  private static Object toInteger(@Nullable Object value, Budget budget) {
    return Values.isInteger(value) ? Values.integer(value) : (long) toReal(value, budget);
  }

  /** As in Jinja, what is no number becomes 0. */
  private static double toReal(@Nullable Object value, Budget budget) {
    if (value instanceof String text) {
      budget.chars(text.length());
      return text.strip().matches("[-+]?[\\d.][-+\\d.eE]*") ? NumberUtils.toDouble(text) : 0;
    }
    return Values.isNone(value) || value instanceof List || value instanceof Map
        ? 0
        : Values.real(value);
  }
}
