package io.batchmill.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.batchmill.jobs.job.UsageError;
import java.io.PrintStream;
import java.io.PrintWriter;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.core.config.Configurator;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/**
 * The top-level command. It exits with 0 on success, 1 on a failure, and 2 on a wrong call or
 * setting.
 */
@Command(
    name = "batchmill",
    description = "Training batches from Kafka streams, sampled online in Apache Flink.",
    synopsisSubcommandLabel = "COMMAND",
    subcommands = {
      DemoCommand.class,
      RunCommand.class,
      ServeCommand.class,
      CheckCommand.class,
      BrokerCommand.class,
      PublishCommand.class,
      InspectCommand.class,
      AuditCommand.class,
      DevicesCommand.class
    })
public final class BatchmillCommand {
  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "Show this help.")
  boolean help;

  @Option(
      names = {"-v", "--verbose"},
      scope = ScopeType.INHERIT,
      description = "Show the logs of Flink and Kafka, and stack traces.")
  boolean verbose;

  /** False inside another program, such as a test, which a fatal error must not halt. */
  private final boolean ownsProcess;

  private BatchmillCommand(boolean ownsProcess) {
    this.ownsProcess = ownsProcess;
  }

  /** Runs one command as the whole process, and exits with its status. */
  public static void executeAndExit(String[] args) {
    if (TerminalStream.isAttached()) {
      System.setErr(new PrintStream(new TerminalStream(System.err), true, UTF_8));
    }
    System.exit(
        execute(
            new BatchmillCommand(true),
            new PrintWriter(System.out, true, UTF_8),
            new PrintWriter(System.err, true, UTF_8),
            args));
  }

  /** Runs one command and returns its exit status. */
  public static int execute(PrintWriter out, PrintWriter err, String... args) {
    return execute(new BatchmillCommand(false), out, err, args);
  }

  private static int execute(
      BatchmillCommand main, PrintWriter out, PrintWriter err, String... args) {
    try {
      return new CommandLine(main)
          .setOut(out)
          .setErr(err)
          .setExpandAtFiles(false)
          .setExecutionStrategy(main::run)
          .setParameterExceptionHandler((error, given) -> reportWrongCall(error, given, err))
          .setExecutionExceptionHandler((thrown, command, parsed) -> main.report(thrown, err))
          .execute(args);
    } catch (OutOfMemoryError | LinkageError e) {
      return main.report(e, err);
    } finally {
      out.flush();
      err.flush();
    }
  }

  private int run(CommandLine.ParseResult parsed) {
    if (verbose) {
      Configurator.setRootLevel(Level.INFO);
      Configurator.setLevel("io.batchmill", Level.DEBUG);
    }
    if (ownsProcess) {
      FatalErrorFilter.install(verbose);
    }
    return new CommandLine.RunLast().execute(parsed);
  }

  private static int reportWrongCall(ParameterException error, String[] args, PrintWriter err) {
    CommandLine command = error.getCommandLine();
    err.println("error: " + UsageError.describe(error, args));
    UnmatchedArgumentException.printSuggestions(error, err);
    if (command.getParent() == null) {
      command.usage(err);
    } else {
      err.println("See 'batchmill " + command.getCommandName() + " --help'.");
    }
    return ExitCode.USAGE;
  }

  private int report(Throwable thrown, PrintWriter err) {
    if (verbose) {
      thrown.printStackTrace(err);
    }
    Failure failure = Failure.of(thrown);
    err.println("error: " + failure.message());
    return failure.wrongSetting() ? ExitCode.USAGE : ExitCode.SOFTWARE;
  }
}
