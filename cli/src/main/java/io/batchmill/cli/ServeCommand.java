package io.batchmill.cli;

import io.batchmill.cli.serve.Server;
import io.batchmill.jobs.job.Job;
import io.batchmill.operators.settings.SettingException;
import java.io.PrintWriter;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The {@code serve} command answers requests for subgraphs until Ctrl-C. */
@Command(
    name = "serve",
    description = "Keep a job's graphs up to date, and sample them on request over HTTP.")
final class ServeCommand implements Callable<Integer> {
  /** A flag would show the token in the list of processes. */
  private static final String TOKEN_VARIABLE = "BATCHMILL_TOKEN";

  @Spec CommandSpec spec = CommandSpec.create();
  @Mixin JobArguments arguments = new JobArguments();

  @Option(
      names = "--port",
      paramLabel = "PORT",
      description = "Where it listens; 0 takes any free port (default: ${DEFAULT-VALUE}).")
  int port = 8090;

  @Option(
      names = "--host",
      paramLabel = "HOST",
      description =
          "Any other needs a token in " + TOKEN_VARIABLE + " (default: ${DEFAULT-VALUE}).")
  String host = "127.0.0.1";

  @Option(
      names = "--state-dir",
      paramLabel = "DIR",
      description =
          "Keeps what it has read of topics (default: serve in the job's state-dir, or else JOB.serve beside the job file).")
  @Nullable Path stateDir;

  @Override
  public Integer call() throws Exception {
    String token =
        Optional.ofNullable(System.getenv(TOKEN_VARIABLE))
            .map(String::strip)
            .filter(text -> !text.isEmpty())
            .orElse(null);
    InetSocketAddress address = address(token != null);
    Job job = arguments.job();
    Path state =
        stateDir != null
            ? stateDir
            : job.stateDir()
                .map(folder -> folder.resolve("serve"))
                .orElse(arguments.file.resolveSibling(job.name() + ".serve"));
    PrintWriter out = spec.commandLine().getOut();
    try (Server server =
            new Server(
                job,
                arguments.options().mapping("kafka").flattened(","),
                state.toAbsolutePath(),
                address,
                token);
        ShutdownHandler shutdown = new ShutdownHandler(server)) {
      out.println(
          "Listening at " + server.address() + ", and reading the inputs. Ctrl-C stops it.");
      shutdown.callUnlessStopped(
          () -> {
            server.ready().get();
            out.println("Ready.");
            return server.failure().get();
          });
    }
    return 0;
  }

  private InetSocketAddress address(boolean hasToken) {
    if (port < 0 || port > 65535) {
      throw new SettingException("--port must be from 0 to 65535");
    }
    InetSocketAddress address = new InetSocketAddress(host, port);
    if (address.isUnresolved()) {
      throw new SettingException("--host: there is no host " + host);
    } else if (!address.getAddress().isLoopbackAddress() && !hasToken) {
      throw new SettingException(
          "--host "
              + host
              + " lets other machines read the graph, so set "
              + TOKEN_VARIABLE
              + " to a secret, which clients then send as a bearer token");
    }
    return address;
  }
}
