package io.batchmill.cli;

import io.batchmill.cli.audit.FeedAudit;
import io.batchmill.jobs.job.ConfiguredFeed;
import io.batchmill.options.OptionReader;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** The {@code audit} command audits each feed of a job, and exits with 1 if any fails. */
@Command(
    name = "audit",
    description = "Check a job's output against its input: nothing lost, repeated or leaked.")
final class AuditCommand implements Callable<Integer> {
  @Spec CommandSpec spec = CommandSpec.create();
  @Mixin JobArguments arguments = new JobArguments();

  @Override
  public Integer call() throws IOException {
    OptionReader options = arguments.options();
    boolean passed = true;
    for (ConfiguredFeed feed : arguments.job().feeds()) {
      passed &= FeedAudit.run(feed, options, spec.commandLine().getOut());
    }
    return passed ? 0 : 1;
  }
}
