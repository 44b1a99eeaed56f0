package io.batchmill.cli;

import io.batchmill.broker.LocalBroker;
import io.batchmill.operators.settings.SettingException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The {@code broker} command runs a local Kafka broker until Ctrl-C. */
@Command(name = "broker", description = "Run a one-node Kafka on 127.0.0.1, for development.")
final class BrokerCommand implements Runnable {
  @Spec CommandSpec spec = CommandSpec.create();

  @Option(
      names = "--port",
      paramLabel = "PORT",
      description = "Where it listens; 0 takes any free port (default: ${DEFAULT-VALUE}).")
  int port = 9092;

  @Option(
      names = "--dir",
      paramLabel = "DIR",
      description = "Keeps the topics from one run to the next (default: they are deleted).")
  @Nullable Path dir;

  @Option(
      names = "--secured",
      description = "Demand TLS and a password, which it makes and keeps in DIR/credentials.")
  boolean secured;

  @Override
  public void run() {
    if (port < 0 || port > 65535) {
      throw new SettingException("--port must be from 0 to 65535");
    } else if (secured && dir == null) {
      throw new SettingException("--secured needs --dir, for the certificate and the password");
    }
    try (LocalBroker broker = start()) {
      Runtime.getRuntime().addShutdownHook(new Thread(broker::close));
      spec.commandLine()
          .getOut()
          .printf(
              "Kafka is ready at %s. Ctrl-C stops it%s.%n",
              broker.bootstrapServers(),
              dir == null ? " and deletes its topics" : "; its topics stay in " + dir);
      Thread.sleep(Long.MAX_VALUE);
    } catch (InterruptedException stopped) {
      Thread.currentThread().interrupt();
    }
  }

  private LocalBroker start() {
    if (dir == null) {
      return LocalBroker.temporary(port);
    }
    return secured ? LocalBroker.secured(port, dir) : LocalBroker.start(port, dir);
  }
}
