package io.batchmill.jinja;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import jinjava.de.odysseus.el.tree.Bindings;
import jinjava.de.odysseus.el.tree.impl.ast.AstBinary;
import jinjava.de.odysseus.el.tree.impl.ast.AstNode;
import jinjava.javax.el.ELContext;
import org.jspecify.annotations.Nullable;

/** Python's binary operators, in place of Jinjava's. */
final class Operators {
  /** It returns one of its operands, where Jinjava's returns a boolean. */
  static final AstBinary.Operator AND =
      (bindings, context, left, right) -> {
        Object first = Expression.evaluate(left, (Scope) context);
        return Values.isTrue(first) ? Expression.evaluate(right, (Scope) context) : first;
      };

  /** An operator that needs both operands. */
  interface Binary extends AstBinary.Operator {
    Object apply(@Nullable Object left, @Nullable Object right, Budget budget);

    @Override
    default Object eval(Bindings bindings, ELContext context, AstNode left, AstNode right) {
      Scope scope = (Scope) context;
      return apply(
          Expression.evaluate(left, scope), Expression.evaluate(right, scope), scope.budget());
    }
  }

  private Operators() {}

  static Binary named(String sign) {
    return switch (sign) {
      case "+" -> Operators::add;
      case "~" ->
          (a, b, budget) -> add(PythonText.str(a, budget), PythonText.str(b, budget), budget);
      case "*" -> Operators::multiply;
      case "-" ->
          (a, b, budget) ->
              areIntegers(a, b)
                  ? (Object) Math.subtractExact(Values.integer(a), Values.integer(b))
                  : (Object) (Values.real(a) - Values.real(b));
      case "/" -> Operators::divide;
      case "//" -> (a, b, budget) -> Math.floorDiv(Values.integer(a), Values.integer(b));
      case "%" -> (a, b, budget) -> Math.floorMod(Values.integer(a), Values.integer(b));
      case "==" -> Operators::equal;
      case "!=" -> (a, b, budget) -> !equal(a, b, budget);
      case "<" -> (a, b, budget) -> compare(a, b, budget) < 0;
      case "<=" -> (a, b, budget) -> compare(a, b, budget) <= 0;
      case ">" -> (a, b, budget) -> compare(a, b, budget) > 0;
      case ">=" -> (a, b, budget) -> compare(a, b, budget) >= 0;
      case "in" -> (a, b, budget) -> contains(b, a, budget);
      case "not in" -> (a, b, budget) -> !contains(b, a, budget);
      default -> throw new TemplateException("the operator " + sign + " is not supported");
    };
  }

  private static boolean areIntegers(@Nullable Object a, @Nullable Object b) {
    return Values.isInteger(a) && Values.isInteger(b);
  }

  private static Object add(@Nullable Object a, @Nullable Object b, Budget budget) {
    if (a instanceof Values.Markup || b instanceof Values.Markup) {
      throw new TemplateException("+ on text that is marked safe is not supported");
    } else if (a instanceof String || b instanceof String) {
      budget.chars((long) Values.string(a).length() + Values.string(b).length());
      return Values.string(a) + Values.string(b);
    } else if (a instanceof List<?> first && b instanceof List<?> second) {
      budget.chars(4L * first.size() + 4L * second.size());
      List<?> both = Stream.concat(first.stream(), second.stream()).toList();
      return a instanceof Values.Tuple ? new Values.Tuple(both) : both;
    }
    return areIntegers(a, b)
        ? (Object) Math.addExact(Values.integer(a), Values.integer(b))
        : (Object) (Values.real(a) + Values.real(b));
  }

  private static Object multiply(@Nullable Object a, @Nullable Object b, Budget budget) {
    if (a instanceof String text) {
      int times = Math.toIntExact(Math.max(0, Values.integer(b)));
      budget.chars((long) text.length() * times);
      return text.repeat(times);
    } else if (b instanceof String) {
      return multiply(b, a, budget);
    }
    return areIntegers(a, b)
        ? (Object) Math.multiplyExact(Values.integer(a), Values.integer(b))
        : (Object) (Values.real(a) * Values.real(b));
  }

  private static Object divide(@Nullable Object a, @Nullable Object b, Budget budget) {
    if (Values.real(b) == 0) {
      throw new ArithmeticException();
    }
    return Values.real(a) / Values.real(b);
  }

  static boolean equal(@Nullable Object a, @Nullable Object b, Budget budget) {
    budget.chars(1);
    if (isText(a) && isText(b)) {
      budget.chars(Math.min(Values.string(a).length(), Values.string(b).length()));
      return Values.string(a).equals(Values.string(b));
    } else if (isNumber(a) && isNumber(b)) {
      return compare(a, b, budget) == 0;
    } else if (a instanceof List<?> first && b instanceof List<?> second) {
      return (a instanceof Values.Tuple) == (b instanceof Values.Tuple)
          && first.size() == second.size()
          && IntStream.range(0, first.size())
              .allMatch(i -> equal(first.get(i), second.get(i), budget));
    } else if (a instanceof Map<?, ?> first && b instanceof Map<?, ?> second) {
      return first.size() == second.size()
          && first.entrySet().stream()
              .allMatch(
                  entry ->
                      equal(
                          entry.getValue(), Values.lookUp(second, entry.getKey(), budget), budget));
    }
    return a instanceof Number ? a.equals(b) : a == b;
  }

  static int compare(@Nullable Object a, @Nullable Object b, Budget budget) {
    if (isText(a)) {
      budget.chars(1L + Values.string(a).length() + Values.string(b).length());
      return Arrays.compare(
          Values.string(a).codePoints().toArray(), Values.string(b).codePoints().toArray());
    }
    // Adding zero turns -0.0 into 0.0.
    return areIntegers(a, b)
        ? Long.compare(Values.integer(a), Values.integer(b))
        : Double.compare(Values.real(a) + 0.0, Values.real(b) + 0.0);
  }

  static boolean contains(@Nullable Object whole, @Nullable Object part, Budget budget) {
    if (isText(whole)) {
      budget.search(Values.string(whole), Values.string(part));
      return Values.string(whole).contains(Values.string(part));
    } else if (whole instanceof Map<?, ?> map) {
      return Values.lookUp(map, part, budget) != null;
    }
    return Values.elements(whole, budget).stream().anyMatch(each -> equal(each, part, budget));
  }

  static boolean isText(@Nullable Object value) {
    return value instanceof String || value instanceof Values.Markup;
  }

  private static boolean isNumber(@Nullable Object value) {
    return Values.isInteger(value) || value instanceof Double;
  }
}
