package io.batchmill.cli;

import static java.util.Objects.requireNonNullElse;

import io.batchmill.operators.settings.SettingException;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.errors.InvalidTopicException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/**
 * The {@code publish} command creates a topic if it is missing, and sends it the lines of a file.
 */
@Command(name = "publish", description = "Send a file to a topic, one record per line.")
final class PublishCommand implements Callable<Integer> {
  @Spec CommandSpec spec = CommandSpec.create();
  @Mixin KafkaOptions kafka = new KafkaOptions();

  @Parameters(paramLabel = "FILE", description = "The lines to send; - reads standard input.")
  Path file = Path.of("-");

  @Option(
      names = "--topic",
      paramLabel = "TOPIC",
      required = true,
      description = "It is created if it is missing.")
  String topic = "";

  @Option(
      names = "--partitions",
      paramLabel = "N",
      description = "Of a new topic (default: 1). Lines go to the partitions in turn.")
  @Nullable Integer partitions;

  @Override
  @SuppressWarnings("SystemConsoleNull") // At worst, JDK 22 to 24 show the hint in a pipe too.
  public Integer call() throws IOException, InterruptedException {
    if (partitions != null && partitions < 1) {
      throw new SettingException("--partitions must be at least 1");
    }
    boolean standardInput = file.toString().equals("-");
    if (!standardInput && (!Files.exists(file) || Files.isDirectory(file))) {
      throw new SettingException("there is no file " + file);
    }
    PrintWriter err = spec.commandLine().getErr();
    Map<String, String> settings = kafka.settings();
    try (InputStream in = standardInput ? System.in : Files.newInputStream(file)) {
      if (!KafkaOptions.topics(settings).contains(topic)) {
        createTopic(settings);
      }
      try (LinePublisher publisher = new LinePublisher(settings, topic)) {
        if (partitions != null && partitions != publisher.partitions()) {
          err.printf(
              "warning: --partitions is ignored; the topic exists and has %d%n",
              publisher.partitions());
        }
        if (standardInput && System.console() != null) {
          err.println("Reading standard input, one record per line. Ctrl-D ends it.");
        }
        long sent = publisher.publish(in);
        spec.commandLine()
            .getOut()
            .printf(
                Locale.ROOT, "Published %,d record%s to %s.%n", sent, sent == 1 ? "" : "s", topic);
      }
    }
    return 0;
  }

  private void createTopic(Map<String, String> settings) throws InterruptedException {
    NewTopic newTopic =
        new NewTopic(topic, Optional.of(requireNonNullElse(partitions, 1)), Optional.empty());
    try (Admin admin = Admin.create(new HashMap<>(settings))) {
      admin.createTopics(List.of(newTopic)).all().get();
    } catch (ExecutionException e) {
      if (e.getCause() instanceof InvalidTopicException invalid) {
        throw new SettingException("--topic: " + invalid.getMessage());
      } else if (!(e.getCause() instanceof TopicExistsException)) {
        throw new IllegalStateException("cannot create the topic " + topic, e);
      }
    }
  }
}
