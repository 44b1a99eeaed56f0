package io.batchmill.jobs.cli;

import io.batchmill.PublicApi;
import io.batchmill.cli.BatchmillCommand;

/** The entry point of the command line. Scripts start it by this name. */
@PublicApi(only = "main")
public final class Main {
  private Main() {}

  public static void main(String[] args) {
    BatchmillCommand.executeAndExit(args);
  }
}
