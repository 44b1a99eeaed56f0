package io.batchmill.jinja;

import static io.batchmill.jinja.Expression.evaluate;

import io.batchmill.jinja.Statement.Flow;
import io.batchmill.jinja.TemplateScanner.Part;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import jinjava.de.odysseus.el.tree.impl.Parser.ParseException;
import jinjava.de.odysseus.el.tree.impl.Scanner.ScanException;
import jinjava.de.odysseus.el.tree.impl.ast.AstNode;
import org.jspecify.annotations.Nullable;

/** Nests a template's tags into statements. No tag that loads another template is among them. */
final class StatementParser {
  private final Iterator<Part> parts;
  private int line;
  private int loops;
  private int captures;
  private boolean hasGeneration;
  private boolean capturesGeneration;

  /**
   * Statements, and the tag that ended them.
   *
   * @param rest is at what follows the tag's name
   */
  private record Block(Statement body, String endTag, ExpressionParser rest) {}

  StatementParser(List<Part> parts) {
    this.parts = parts.iterator();
  }

  Statement template() {
    try {
      return block("").body();
    } catch (ScanException | ParseException | TemplateException e) {
      throw new TemplateException(
          "line "
              + line
              + ": "
              + String.valueOf(e.getMessage()).replaceFirst(" at position \\d+", ""));
    }
  }

  boolean marksGeneration() {
    return hasGeneration && !capturesGeneration;
  }

  /**
   * Parses up to one of these tags, of which the last closes the block. The end of the text is "".
   */
  private Block block(String... endTags) throws ScanException, ParseException {
    List<Statement> statements = new ArrayList<>();
    while (parts.hasNext()) {
      Part part = parts.next();
      line = part.line();
      if (part.kind() == TemplateScanner.Kind.TEXT) {
        statements.add(output(new Expression(scope -> part.content())));
      } else if (part.kind() == TemplateScanner.Kind.OUTPUT) {
        statements.add(output(last(new ExpressionParser(part.content()))));
      } else {
        String tag = part.content().split("\\W", 2)[0];
        ExpressionParser rest = new ExpressionParser(part.content().substring(tag.length()));
        if (!tag.isEmpty() && List.of(endTags).contains(tag)) {
          return new Block(sequence(statements), tag, rest);
        }
        statements.add(statement(tag, rest));
      }
    }
    if (!endTags[0].isEmpty()) {
      throw new TemplateException("{% " + endTags[endTags.length - 1] + " %} is missing");
    }
    return new Block(sequence(statements), "", new ExpressionParser(""));
  }

  private Statement statement(String tag, ExpressionParser rest)
      throws ScanException, ParseException {
    return switch (tag) {
      case "if" -> conditional(rest);
      case "for" -> loop(rest);
      case "set" -> assignment(rest);
      case "macro" -> macro(rest);
      case "generation" -> generation();
      case "break", "continue" -> {
        if (loops == 0) {
          throw new TemplateException("{% " + tag + " %} is outside a loop");
        }
        Flow flow = tag.equals("break") ? Flow.BREAK : Flow.CONTINUE;
        yield (scope, out) -> flow;
      }
      default -> throw new TemplateException("{% " + tag + " %} is out of place, or not supported");
    };
  }

  private static AstNode last(ExpressionParser rest) throws ScanException, ParseException {
    AstNode node = rest.expression();
    rest.expectEnd();
    return node;
  }

  private static Statement sequence(List<Statement> statements) {
    return (scope, out) -> {
      scope.budget().steps(1);
      for (Statement statement : statements) {
        Flow flow = statement.run(scope, out);
        if (flow != Flow.NEXT) {
          return flow;
        }
      }
      return Flow.NEXT;
    };
  }

  private static Statement output(AstNode value) {
    return (scope, out) -> {
      scope.budget().append(out, PythonText.str(evaluate(value, scope), scope.budget()));
      return Flow.NEXT;
    };
  }

  private Statement conditional(ExpressionParser rest) throws ScanException, ParseException {
    AstNode condition = last(rest);
    Block then = block("elif", "else", "endif");
    Statement otherwise =
        then.endTag.equals("elif") ? conditional(then.rest) : elseOf(then, "endif");
    return (scope, out) ->
        (Values.isTrue(evaluate(condition, scope)) ? then.body : otherwise).run(scope, out);
  }

  private Statement elseOf(Block before, String endTag) throws ScanException, ParseException {
    before.rest.expectEnd();
    return before.endTag.equals("else") ? block(endTag).body : (scope, out) -> Flow.NEXT;
  }

  private Statement loop(ExpressionParser rest) throws ScanException, ParseException {
    List<String> names = names(rest);
    rest.expect("in");
    AstNode elements = rest.unconditional();
    AstNode condition = rest.skip("if") ? rest.expression() : null;
    rest.expectEnd();
    loops++;
    Block body = block("else", "endfor");
    loops--;
    return new ForLoop(names, elements, condition, body.body, elseOf(body, "endfor"));
  }

  private static List<String> names(ExpressionParser rest) throws ScanException, ParseException {
    List<String> names = new ArrayList<>();
    boolean parenthesized = rest.skip("(");
    do {
      names.add(rest.name());
    } while (rest.skip(","));
    if (parenthesized) {
      rest.expect(")");
    }
    return names;
  }

  private Statement assignment(ExpressionParser rest) throws ScanException, ParseException {
    List<String> names = names(rest);
    String attribute = names.size() == 1 && rest.skip(".") ? rest.name() : null;
    AstNode value = rest.skip("=") ? last(rest) : captured(rest);
    return (scope, out) -> {
      if (attribute == null) {
        scope.unpack(names, evaluate(value, scope));
      } else if (scope.get(names.get(0)) instanceof Values.Namespace namespace) {
        namespace.attributes.put(attribute, evaluate(value, scope));
      } else {
        throw new TemplateException("'" + names.get(0) + "' is no namespace");
      }
      return Flow.NEXT;
    };
  }

  private AstNode captured(ExpressionParser rest) throws ScanException, ParseException {
    Statement body = capture("endset");
    AstNode value = new Expression(scope -> textOf(body, scope.child()));
    while (rest.skip("|")) {
      value = rest.filtered(value);
    }
    rest.expectEnd();
    return value;
  }

  /** Parses a block whose text becomes a value. */
  private Statement capture(String endTag) throws ScanException, ParseException {
    int outerLoops = loops;
    loops = 0;
    captures++;
    Statement body = block(endTag).body;
    captures--;
    loops = outerLoops;
    return body;
  }

  private static String textOf(Statement body, Scope scope) {
    StringBuilder text = new StringBuilder();
    body.run(scope, text);
    return text.toString();
  }

  private Statement macro(ExpressionParser rest) throws ScanException, ParseException {
    String name = rest.name();
    Map<String, AstNode> defaults = new LinkedHashMap<>();
    rest.expect("(");
    rest.until(
        ")",
        () ->
            defaults.put(
                rest.name(), rest.skip("=") ? rest.expression() : new Expression(scope -> null)));
    rest.expectEnd();
    String[] parameters = defaults.keySet().toArray(String[]::new);
    Statement body = capture("endmacro");
    return (scope, out) -> {
      Values.Callable macro =
          arguments -> {
            Map<String, @Nullable Object> given = arguments.bind(parameters);
            Scope call = scope.child();
            scope.budget().steps(parameters.length);
            defaults.forEach(
                (key, value) ->
                    call.set(key, given.containsKey(key) ? given.get(key) : evaluate(value, call)));
            scope.budget().enterMacro();
            String text = textOf(body, call);
            scope.budget().leaveMacro();
            return text;
          };
      scope.set(name, macro);
      return Flow.NEXT;
    };
  }

  private Statement generation() throws ScanException, ParseException {
    hasGeneration = true;
    capturesGeneration |= captures > 0;
    Statement body = capture("endgeneration");
    return (scope, out) -> {
      int start = out.length();
      body.run(scope.child(), out);
      scope.generated().add(new Template.Span(start, out.length()));
      return Flow.NEXT;
    };
  }
}
