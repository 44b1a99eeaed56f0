package io.batchmill.jinja;

import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import jinjava.javax.el.ELContext;
import jinjava.javax.el.ELResolver;
import jinjava.javax.el.FunctionMapper;
import jinjava.javax.el.VariableMapper;
import org.jspecify.annotations.Nullable;

/**
 * The variables of a template, a macro's call or a loop's turn. Jinjava's expressions pass it down
 * as their context. It has none of the resolvers through which they would reach Java objects.
 */
final class Scope extends ELContext {
  private final @Nullable Scope parent;
  private final Map<String, @Nullable Object> variables = new HashMap<>();
  private final Budget budget;
  private final List<Template.Span> generated;

  private Scope(@Nullable Scope parent, Budget budget, List<Template.Span> generated) {
    this.parent = parent;
    this.budget = budget;
    this.generated = generated;
  }

  static Scope root(Map<String, Object> variables, Budget budget, @Nullable LocalDate today) {
    Scope root = new Scope(null, budget, new ArrayList<>());
    root.variables.putAll(Functions.all(today));
    root.variables.putAll(variables);
    return root;
  }

  Scope child() {
    return new Scope(this, budget, generated);
  }

  @Nullable Object get(String name) {
    Object value = variables.get(name);
    return value != null || parent == null || variables.containsKey(name)
        ? value
        : parent.get(name);
  }

  void set(String name, @Nullable Object value) {
    variables.put(name, value);
  }

  /** Sets one name to the value, or several to its elements. */
  void unpack(List<String> names, @Nullable Object value) {
    if (names.size() == 1) {
      set(names.get(0), value);
      return;
    }
    List<?> parts = Values.elements(value, budget);
    if (parts.size() != names.size()) {
      throw new TemplateException("cannot unpack " + parts.size() + " values into " + names);
    }
    for (int i = 0; i < parts.size(); i++) {
      set(names.get(i), parts.get(i));
    }
  }

  Budget budget() {
    return budget;
  }

  List<Template.Span> generated() {
    return generated;
  }

  @Override
  public ELResolver getELResolver() {
    throw new TemplateException("it has an expression that is not Jinja");
  }

  @Override
  public FunctionMapper getFunctionMapper() {
    throw new TemplateException("it has an expression that is not Jinja");
  }

  @Override
  public VariableMapper getVariableMapper() {
    throw new TemplateException("it has an expression that is not Jinja");
  }
}
