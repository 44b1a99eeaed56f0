package io.batchmill.cli;

import io.batchmill.cli.check.Checklist;
import io.batchmill.cli.check.JobCheck;
import io.batchmill.jobs.job.Job;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** The {@code check} command prints what would stop a job, and exits with 1 if anything would. */
@Command(
    name = "check",
    description = "Find what would stop a job, before it starts. Changes nothing.")
final class CheckCommand implements Callable<Integer> {
  @Spec CommandSpec spec = CommandSpec.create();
  @Mixin JobArguments arguments = new JobArguments();

  @Override
  public Integer call() {
    Job job = arguments.job();
    Checklist list =
        new Checklist(spec.commandLine().getOut(), thrown -> Failure.of(thrown).message());
    JobCheck.run(job, arguments.options().mapping("kafka").flattened(","), list);
    return list.printVerdict() ? 0 : 1;
  }
}
