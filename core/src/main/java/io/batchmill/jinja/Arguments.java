package io.batchmill.jinja;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The arguments of a call, a filter or a test. */
record Arguments(
    List<@Nullable Object> positional, Map<String, @Nullable Object> named, Budget budget) {
  static Arguments none(Scope scope) {
    scope.budget().steps(1);
    return new Arguments(new ArrayList<>(), new LinkedHashMap<>(), scope.budget());
  }

  Arguments add(@Nullable Object value) {
    positional.add(value);
    return this;
  }

  /** The arguments without the first positional ones. */
  Arguments skip(int count) {
    return new Arguments(positional.subList(count, positional.size()), named, budget);
  }

  /** Returns the given arguments by their parameters. Any other argument is an error. */
  Map<String, @Nullable Object> bind(String... parameters) {
    if (positional.size() > parameters.length || !List.of(parameters).containsAll(named.keySet())) {
      throw new TemplateException("a call has other arguments than " + List.of(parameters));
    }
    Map<String, @Nullable Object> bound = new HashMap<>(named);
    for (int i = 0; i < positional.size(); i++) {
      bound.put(parameters[i], positional.get(i));
    }
    return bound;
  }

  /** The argument of something that takes exactly one. */
  @Nullable Object only() {
    if (positional.size() != 1 || !named.isEmpty()) {
      throw new TemplateException("a call needs exactly one argument");
    }
    return positional.get(0);
  }
}
