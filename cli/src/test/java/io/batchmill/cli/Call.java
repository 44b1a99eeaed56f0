package io.batchmill.cli;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Arrays;

/** One run of the command line inside the test's JVM. */
public record Call(int status, String out, String err) {
  public static Call of(Object... args) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    String[] words = Arrays.stream(args).map(Object::toString).toArray(String[]::new);
    int status = BatchmillCommand.execute(new PrintWriter(out), new PrintWriter(err), words);
    return new Call(status, out.toString(), err.toString());
  }
}
