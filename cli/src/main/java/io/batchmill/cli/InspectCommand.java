package io.batchmill.cli;

import io.batchmill.cli.inspect.FeedContents;
import io.batchmill.cli.inspect.FolderContents;
import io.batchmill.cli.inspect.Inspection;
import io.batchmill.cli.inspect.TopicContents;
import io.batchmill.operators.settings.SettingException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** The {@code inspect} command prints the first batches and the totals of a feed's output. */
@Command(name = "inspect", description = "Show a feed's batches in readable form, with totals.")
final class InspectCommand implements Callable<Integer> {
  @Spec CommandSpec spec = CommandSpec.create();
  @Mixin KafkaOptions kafka = new KafkaOptions();

  @Parameters(
      paramLabel = "DIR",
      arity = "0..1",
      description = "A feed's output folder, or one split's folder in it.")
  @Nullable Path dir;

  @Option(
      names = "--topic",
      paramLabel = "TOPIC",
      description = "A feed's output topic, or one split's topic.")
  @Nullable String topic;

  @Option(
      names = "--show",
      paramLabel = "N",
      description = "How many batches of each split to spell out (default: ${DEFAULT-VALUE}).")
  int show = 1;

  @Override
  public Integer call() throws IOException, InterruptedException {
    if (show < 0) {
      throw new SettingException("--show must be at least 0");
    }
    Inspection.print(output(), show, spec.commandLine().getOut());
    return 0;
  }

  private FeedContents output() throws IOException, InterruptedException {
    if (dir != null && topic == null) {
      return new FolderContents(dir);
    } else if (topic != null && dir == null) {
      Map<String, String> settings = kafka.settings();
      return new TopicContents(settings, KafkaOptions.topics(settings), topic);
    }
    throw new SettingException("give either a folder or --topic");
  }
}
