package io.batchmill.jobs.job;

import java.util.regex.Pattern;
import java.util.stream.Stream;
import picocli.CommandLine.ParameterException;

/**
 * Describes a mistake on the command line. The parser's own message quotes the arguments, so it is
 * withheld when they may hold a secret.
 */
public final class UsageError {
  private static final Pattern SECRET =
      Pattern.compile("(?is).*(password|secret|jaas\\.config|keystore\\.key).*");

  private UsageError() {}

  public static String describe(ParameterException wrong, String... args) {
    return Stream.of(args).anyMatch(SECRET.asMatchPredicate())
        ? "an argument is wrong or missing. It is not shown, as the call may hold a secret; a KEY=VALUE with spaces needs quotes"
        : String.valueOf(wrong.getMessage()).replaceFirst("^Error: ", "");
  }
}
