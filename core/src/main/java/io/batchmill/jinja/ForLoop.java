package io.batchmill.jinja;

import java.util.List;
import jinjava.de.odysseus.el.tree.impl.ast.AstNode;
import org.jspecify.annotations.Nullable;

/** A {@code for} tag. What one turn sets is gone in the next. */
record ForLoop(
    List<String> names,
    AstNode elements,
    @Nullable AstNode condition,
    Statement body,
    Statement otherwise)
    implements Statement {
  /** The variable {@code loop}. */
  record Turn(List<?> elements, int index) {
    @Nullable Object attribute(String name) {
      long size = elements.size();
      return switch (name) {
        case "index" -> index + 1L;
        case "index0" -> (long) index;
        case "revindex" -> size - index;
        case "revindex0" -> size - index - 1;
        case "first" -> index == 0;
        case "last" -> index == size - 1;
        case "length" -> size;
        case "previtem" -> index > 0 ? elements.get(index - 1) : null;
        case "nextitem" -> index + 1 < size ? elements.get(index + 1) : null;
        default -> throw new TemplateException("loop." + name + " is not supported");
      };
    }
  }

  @Override
  public Flow run(Scope scope, StringBuilder out) {
    List<?> chosen = Values.elements(Expression.evaluate(elements, scope), scope.budget());
    if (condition != null) {
      chosen =
          chosen.stream()
              .filter(each -> Values.isTrue(Expression.evaluate(condition, with(each, scope))))
              .toList();
    }
    boolean anyCompleted = false;
    for (int i = 0; i < chosen.size(); i++) {
      Scope turn = with(chosen.get(i), scope);
      turn.set("loop", new Turn(chosen, i));
      Flow flow = body.run(turn, out);
      if (flow == Flow.BREAK) {
        break;
      }
      anyCompleted |= flow == Flow.NEXT;
    }
    // As in Jinja, a turn that ends in break or continue does not count against the else.
    return anyCompleted ? Flow.NEXT : otherwise.run(scope.child(), out);
  }

  private Scope with(@Nullable Object element, Scope scope) {
    scope.budget().steps(1);
    Scope turn = scope.child();
    turn.unpack(names, element);
    return turn;
  }
}
