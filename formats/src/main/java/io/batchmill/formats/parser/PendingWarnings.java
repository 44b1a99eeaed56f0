package io.batchmill.formats.parser;

import io.batchmill.input.Warning;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Holds a parser's warnings until the source takes them. Each cause is reported only once. */
public final class PendingWarnings {
  private final Set<String> causes = new HashSet<>();
  private List<Warning> pending = List.of();

  public boolean has(String cause) {
    return causes.contains(cause);
  }

  public void add(String cause, String text) {
    if (causes.add(cause)) {
      pending = new ArrayList<>(pending);
      pending.add(new Warning(cause, text));
    }
  }

  public List<Warning> take() {
    List<Warning> taken = pending;
    pending = List.of();
    return taken;
  }
}
