package io.batchmill.cli;

import io.batchmill.jobs.job.Job;
import io.batchmill.jobs.jobfile.JobFile;
import io.batchmill.options.OptionReader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The arguments of a command that takes a job file and overrides of its keys. */
final class JobArguments {
  @Parameters(paramLabel = "JOB.yaml", description = "The job file.")
  Path file = Path.of("");

  @Option(
      names = "-D",
      paramLabel = "KEY=VALUE",
      description = "Overrides a key, by its dotted path: -D flink.parallelism.default=3")
  List<String> overrides = new ArrayList<>();

  Job job() {
    return Job.load(file, overrides);
  }

  OptionReader options() {
    return JobFile.load(file, overrides);
  }
}
