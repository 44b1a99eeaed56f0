package io.batchmill.jinja;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Jinja's tests, which follow {@code is}. */
final class Tests {
  interface Test {
    boolean test(@Nullable Object value, Arguments arguments);
  }

  private Tests() {}

  static Test named(String name) {
    return switch (name) {
      case "defined" -> (value, arguments) -> value != null;
      case "undefined" -> (value, arguments) -> value == null;
      case "none" -> (value, arguments) -> Values.isNone(value);
      case "true" -> (value, arguments) -> value instanceof Boolean flag && flag;
      case "false" -> (value, arguments) -> value instanceof Boolean flag && !flag;
      case "boolean" -> (value, arguments) -> value instanceof Boolean;
      case "integer" -> (value, arguments) -> value instanceof Number && !(value instanceof Double);
      case "float" -> (value, arguments) -> value instanceof Double;
      case "number" -> (value, arguments) -> value instanceof Number || value instanceof Boolean;
      case "string" -> (value, arguments) -> Operators.isText(value);
      case "mapping" -> (value, arguments) -> value instanceof Map;
      case "sequence" -> (value, arguments) -> isSequence(value);
      case "iterable" ->
          (value, arguments) -> isSequence(value) || value instanceof Values.Generator;
      case "callable" -> (value, arguments) -> value == null || value instanceof Values.Callable;
      case "even" -> (value, arguments) -> Values.integer(value) % 2 == 0;
      case "odd" -> (value, arguments) -> Values.integer(value) % 2 != 0;
      case "divisibleby" ->
          (value, arguments) -> Values.integer(value) % Values.integer(arguments.only()) == 0;
      case "sameas" -> Tests::isSame;
      case "equalto", "eq" -> comparison("==");
      case "ne" -> comparison("!=");
      case "lessthan", "lt" -> comparison("<");
      case "greaterthan", "gt" -> comparison(">");
      case "le" -> comparison("<=");
      case "ge" -> comparison(">=");
      case "in", "==", "!=", "<", "<=", ">", ">=" -> comparison(name);
      default -> throw new TemplateException("the test '" + name + "' is not supported");
    };
  }

  /** To Jinja, that is whatever has a length and items. */
  private static boolean isSequence(@Nullable Object value) {
    return value == null
        || Operators.isText(value)
        || value instanceof List
        || value instanceof Map;
  }

  private static boolean isSame(@Nullable Object value, Arguments arguments) {
    Object other = arguments.only();
    if (other instanceof Boolean || Values.isNone(other)) {
      return Objects.equals(other, value);
    }
    throw Values.wrongType("true, false or none", other);
  }

  private static Test comparison(String sign) {
    Operators.Binary operator = Operators.named(sign);
    return (value, arguments) ->
        Values.isTrue(operator.apply(value, arguments.only(), arguments.budget()));
  }
}
