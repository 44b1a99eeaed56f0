package io.batchmill.jinja;

import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A parsed template. It sees only the values that it is given, and has a budget of work in
 * proportion to them. Any number of threads may render it.
 */
public final class Template {
  private static final int MAX_LENGTH = 1 << 20;

  private final Statement body;
  private final boolean marksGeneration;

  /** A range of the rendered text. */
  public record Span(int start, int end) {}

  /** A rendered text, and what its {@code generation} blocks wrote. */
  public record Rendering(String text, List<Span> generated) {}

  public Template(String source) {
    if (source.length() > MAX_LENGTH) {
      throw new TemplateException("it has more than " + MAX_LENGTH + " characters");
    }
    try {
      StatementParser parser = new StatementParser(TemplateScanner.scan(source));
      body = parser.template();
      marksGeneration = parser.marksGeneration();
    } catch (StackOverflowError e) {
      throw new TemplateException("it is nested too deeply");
    }
  }

  /** Whether it has {@code generation} blocks, which all write straight to the output. */
  public boolean marksGeneration() {
    return marksGeneration;
  }

  /**
   * Renders values that come from {@link TemplateValues#of}, or are strings or booleans.
   *
   * @param size about the characters in the variables
   * @param today what {@code strftime_now} gives; null makes that an error
   */
  public Rendering render(Map<String, Object> variables, int size, @Nullable LocalDate today) {
    Scope scope = Scope.root(variables, new Budget(size), today).child();
    StringBuilder out = new StringBuilder();
    try {
      body.run(scope, out);
    } catch (StackOverflowError e) {
      throw new TemplateException("it is nested too deeply");
    } catch (ArithmeticException e) {
      throw new TemplateException("a number is out of range, or is divided by zero");
    }
    return new Rendering(out.toString(), scope.generated());
  }
}
