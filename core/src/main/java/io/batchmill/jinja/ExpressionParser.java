package io.batchmill.jinja;

import static io.batchmill.jinja.Expression.evaluate;

import com.hubspot.jinjava.el.ExtendedSyntaxBuilder;
import com.hubspot.jinjava.el.ext.ExtendedParser;
import com.hubspot.jinjava.el.ext.NamedParameterOperator;
import com.hubspot.jinjava.el.ext.OrOperator;
import com.hubspot.jinjava.el.ext.PowerOfOperator;
import com.hubspot.jinjava.el.ext.StringConcatOperator;
import com.hubspot.jinjava.el.ext.TruncDivOperator;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import jinjava.de.odysseus.el.tree.impl.Scanner;
import jinjava.de.odysseus.el.tree.impl.Scanner.ScanException;
import jinjava.de.odysseus.el.tree.impl.Scanner.Symbol;
import jinjava.de.odysseus.el.tree.impl.ast.AstBinary;
import jinjava.de.odysseus.el.tree.impl.ast.AstNode;
import org.jspecify.annotations.Nullable;

/**
 * Parses the content of one output or tag. It is Jinjava's parser, with Python's operators and with
 * the syntax that Jinjava lacks or reads otherwise: {@code not}, chains of comparisons, slices with
 * a step, adjacent strings, keyword arguments, and tests after filters.
 */
final class ExpressionParser extends ExtendedParser {
  private static final AstNode NONE = new Expression(scope -> Values.NONE);

  /** Parses one element of a list in brackets. */
  interface Element {
    void parse() throws ScanException, ParseException;
  }

  ExpressionParser(String content) throws ScanException, ParseException {
    super(new ExtendedSyntaxBuilder(), "#{" + content + " }");
    replace(StringConcatOperator.TOKEN, ExtensionPoint.ADD);
    replace(TruncDivOperator.TOKEN, ExtensionPoint.MUL);
    // At this point no rule takes them, so that the parser stops there.
    replace(NamedParameterOperator.TOKEN, ExtensionPoint.UNARY);
    replace(PowerOfOperator.TOKEN, ExtensionPoint.UNARY);
    consumeToken();
    consumeToken(Symbol.START_EVAL_DEFERRED);
  }

  private void replace(Scanner.ExtensionToken token, ExtensionPoint point) {
    putExtensionHandler(
        token,
        new ExtensionHandler(point) {
          @Override
          public AstNode createAstNode(AstNode... operands) {
            return createAstBinary(operands[0], operands[1], Operators.named(token.getImage()));
          }
        });
  }

  @Override
  protected Scanner createScanner(String input) {
    return new ExpressionScanner(input);
  }

  AstNode expression() throws ScanException, ParseException {
    return expr(true);
  }

  /** Leaves a following {@code if} to the caller. */
  AstNode unconditional() throws ScanException, ParseException {
    return or(true);
  }

  String name() throws ScanException, ParseException {
    return consumeToken(Symbol.IDENTIFIER).getImage();
  }

  boolean isAt(String word) {
    return getToken().getSymbol() != Symbol.STRING && getToken().getImage().equals(word);
  }

  /** Takes a word or sign if it comes next. */
  boolean skip(String word) throws ScanException, ParseException {
    boolean found = isAt(word);
    if (found) {
      consumeToken();
    }
    return found;
  }

  void expect(String word) throws ScanException, ParseException {
    if (!skip(word)) {
      fail("'" + word + "'");
    }
  }

  void expectEnd() throws ScanException, ParseException {
    consumeToken(Symbol.END_EVAL);
  }

  /** Parses elements up to the closing bracket, which may follow a comma. */
  void until(String closing, Element element) throws ScanException, ParseException {
    while (!skip(closing)) {
      element.parse();
      if (!isAt(closing)) {
        expect(",");
      }
    }
  }

  @Override
  protected AstBinary createAstBinary(AstNode left, AstNode right, AstBinary.Operator operator) {
    AstBinary.Operator python =
        operator instanceof OrOperator || operator instanceof Operators.Binary
            ? operator
            : operator.equals(AstBinary.AND) ? Operators.AND : Operators.named(operator.toString());
    return new AstBinary(left, right, python);
  }

  /** In Jinja, {@code not a == b} negates the comparison, and {@code a < b < c} is two of them. */
  @Override
  protected AstNode eq(boolean required) throws ScanException, ParseException {
    if (skip("not")) {
      AstNode operand = eq(true);
      return new Expression(scope -> !Values.isTrue(evaluate(operand, scope)));
    }
    AstNode left = add(true);
    AstNode chain = null;
    for (String sign = comparisonSign(); sign != null; sign = comparisonSign()) {
      AstNode right = add(true);
      AstNode link = new AstBinary(left, right, Operators.named(sign));
      chain = chain == null ? link : new AstBinary(chain, link, Operators.AND);
      left = right;
    }
    return chain == null ? left : chain;
  }

  private @Nullable String comparisonSign() throws ScanException, ParseException {
    if (skip("not")) {
      expect("in");
      return "not in";
    }
    return Stream.of("==", "!=", "<", "<=", ">", ">=", "in").anyMatch(this::isAt)
        ? consumeToken().getImage()
        : null;
  }

  @Override
  protected AstNode unary(boolean required) throws ScanException, ParseException {
    AstNode node = signed();
    while (isAt("|") || isAt("is")) {
      node = consumeToken().getImage().equals("|") ? filtered(node) : tested(node);
    }
    return node;
  }

  private AstNode signed() throws ScanException, ParseException {
    return skip("-")
        ? createAstBinary(new Expression(scope -> 0L), signed(), AstBinary.SUB)
        : value();
  }

  AstNode filtered(AstNode operand) throws ScanException, ParseException {
    Filters.Filter filter = Filters.named(name());
    Function<Scope, Arguments> arguments = skip("(") ? arguments() : Arguments::none;
    return new Expression(scope -> filter.apply(evaluate(operand, scope), arguments.apply(scope)));
  }

  private AstNode tested(AstNode operand) throws ScanException, ParseException {
    boolean negated = skip("not");
    Tests.Test test = Tests.named(consumeToken().getImage());
    Function<Scope, Arguments> arguments;
    if (skip("(")) {
      arguments = arguments();
    } else if (startsValue()) {
      AstNode argument = value();
      arguments = scope -> Arguments.none(scope).add(evaluate(argument, scope));
    } else {
      arguments = Arguments::none;
    }
    return new Expression(
        scope -> test.test(evaluate(operand, scope), arguments.apply(scope)) != negated);
  }

  private boolean startsValue() {
    return switch (getToken().getSymbol()) {
      case IDENTIFIER, STRING, INTEGER, FLOAT, TRUE, FALSE, LBRACK -> true;
      default -> false;
    };
  }

  private Function<Scope, Arguments> arguments() throws ScanException, ParseException {
    List<AstNode> positional = new ArrayList<>();
    Map<String, AstNode> named = new LinkedHashMap<>();
    until(
        ")",
        () -> {
          if (getToken().getSymbol() == Symbol.IDENTIFIER
              && lookahead(0).equals(NamedParameterOperator.TOKEN)) {
            String name = name();
            consumeToken();
            named.put(name, expression());
          } else {
            positional.add(expression());
          }
        });
    return scope -> {
      Arguments arguments = Arguments.none(scope);
      positional.forEach(node -> arguments.add(evaluate(node, scope)));
      named.forEach((name, node) -> arguments.named().put(name, evaluate(node, scope)));
      return arguments;
    };
  }

  @Override
  protected AstNode value() throws ScanException, ParseException {
    AstNode node = primary();
    while (true) {
      AstNode base = node;
      if (skip(".")) {
        String name = name();
        node = new Expression(scope -> Access.attribute(evaluate(base, scope), name));
      } else if (getToken().getSymbol() == Symbol.FLOAT
          && getToken().getImage().matches("\\.\\d{1,9}")) {
        // The scanner takes the index in "items.0" for a number.
        long index = Long.parseLong(consumeToken().getImage().substring(1));
        node = new Expression(scope -> Access.item(evaluate(base, scope), index, scope.budget()));
      } else if (skip("[")) {
        node = subscript(base);
      } else if (skip("(")) {
        Function<Scope, Arguments> arguments = arguments();
        node = new Expression(scope -> Values.call(evaluate(base, scope), arguments.apply(scope)));
      } else {
        return node;
      }
    }
  }

  private AstNode subscript(AstNode base) throws ScanException, ParseException {
    AstNode start = isAt(":") ? NONE : expression();
    if (skip("]")) {
      return new Expression(
          scope -> Access.item(evaluate(base, scope), evaluate(start, scope), scope.budget()));
    }
    expect(":");
    AstNode stop = isAt(":") || isAt("]") ? NONE : expression();
    AstNode step = skip(":") && !isAt("]") ? expression() : NONE;
    expect("]");
    return new Expression(
        scope ->
            Access.slice(
                evaluate(base, scope),
                evaluate(start, scope),
                evaluate(stop, scope),
                evaluate(step, scope),
                scope.budget()));
  }

  private AstNode primary() throws ScanException, ParseException {
    if (skip("none") || skip("None")) {
      return NONE;
    } else if (skip("[")) {
      List<AstNode> elements = elements(new ArrayList<>(), "]");
      return new Expression(scope -> evaluateAll(elements, scope));
    } else if (skip("(")) {
      return parenthesized();
    } else if (skip("{")) {
      return dictionary();
    }
    return switch (getToken().getSymbol()) {
      case IDENTIFIER -> {
        String name = name();
        if (Set.of("varargs", "kwargs", "caller", "self", "cycler", "joiner", "lipsum")
            .contains(name)) {
          throw new TemplateException("'" + name + "' is not supported");
        }
        yield new Expression(scope -> scope.get(name));
      }
      case STRING -> {
        StringBuilder joined = new StringBuilder();
        while (getToken().getSymbol() == Symbol.STRING) {
          joined.append(consumeToken().getImage());
        }
        String text = joined.toString();
        yield new Expression(scope -> text);
      }
      case INTEGER, FLOAT, TRUE, FALSE -> literal();
      default -> throw new TemplateException("a value is missing before " + getToken().getImage());
    };
  }

  private AstNode parenthesized() throws ScanException, ParseException {
    List<AstNode> elements = new ArrayList<>();
    if (!isAt(")")) {
      AstNode first = expression();
      if (skip(")")) {
        return createAstNested(first);
      }
      expect(",");
      elements.add(first);
    }
    elements(elements, ")");
    return new Expression(scope -> new Values.Tuple(evaluateAll(elements, scope)));
  }

  private AstNode dictionary() throws ScanException, ParseException {
    List<AstNode> keysAndValues = new ArrayList<>();
    until(
        "}",
        () -> {
          keysAndValues.add(expression());
          expect(":");
          keysAndValues.add(expression());
        });
    return new Expression(
        scope -> {
          List<@Nullable Object> values = evaluateAll(keysAndValues, scope);
          Map<Object, @Nullable Object> map = new LinkedHashMap<>();
          for (int i = 0; i < values.size(); i += 2) {
            map.put(Values.key(values.get(i)), values.get(i + 1));
          }
          return map;
        });
  }

  private List<AstNode> elements(List<AstNode> elements, String closing)
      throws ScanException, ParseException {
    until(closing, () -> elements.add(expression()));
    return elements;
  }

  private static List<@Nullable Object> evaluateAll(List<AstNode> nodes, Scope scope) {
    scope.budget().steps(1L + nodes.size());
    List<@Nullable Object> values = new ArrayList<>(nodes.size());
    nodes.forEach(node -> values.add(evaluate(node, scope)));
    return values;
  }
}
