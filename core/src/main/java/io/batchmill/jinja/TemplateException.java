package io.batchmill.jinja;

/** A template cannot be parsed, cannot render its variables, or has raised an error itself. */
public final class TemplateException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public TemplateException(String message) {
    super(message, null, false, false);
  }
}
