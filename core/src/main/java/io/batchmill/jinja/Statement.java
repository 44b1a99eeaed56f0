package io.batchmill.jinja;

/** A piece of a template that writes text or sets variables. */
interface Statement {
  /** How the enclosing loop goes on. */
  enum Flow {
    NEXT,
    CONTINUE,
    BREAK
  }

  Flow run(Scope scope, StringBuilder out);
}
