package io.batchmill.jinja;

import java.lang.reflect.Method;
import jinjava.de.odysseus.el.misc.TypeConverter;
import jinjava.de.odysseus.el.tree.Bindings;
import jinjava.de.odysseus.el.tree.impl.ast.AstLiteral;
import jinjava.de.odysseus.el.tree.impl.ast.AstNode;
import jinjava.javax.el.ELContext;
import jinjava.javax.el.ValueExpression;
import org.jspecify.annotations.Nullable;

/** A node of Jinjava's syntax tree that has Python's meaning. */
final class Expression extends AstLiteral {
  /** Jinjava's own nodes, which are the conditional and {@code or}, convert only to booleans. */
  private static final Bindings BINDINGS =
      new Bindings(new Method[0], new ValueExpression[0], new Truth());

  interface Body {
    @Nullable Object evaluate(Scope scope);
  }

  private record Truth() implements TypeConverter {
    @Override
    public <T> T convert(Object value, Class<T> type) {
      return type.cast(Values.isTrue(value));
    }
  }

  private final Body body;

  Expression(Body body) {
    this.body = body;
  }

  static @Nullable Object evaluate(AstNode node, Scope scope) {
    scope.budget().chars(1);
    return node.eval(BINDINGS, scope);
  }

  @Override
  public @Nullable Object eval(Bindings bindings, ELContext context) {
    return body.evaluate((Scope) context);
  }

  @Override
  public void appendStructure(StringBuilder builder, Bindings bindings) {}
}
