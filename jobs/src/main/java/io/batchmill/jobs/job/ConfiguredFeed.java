package io.batchmill.jobs.job;

import io.batchmill.connectors.sink.OutputConnector;
import io.batchmill.connectors.source.FeedInputs;
import io.batchmill.connectors.source.InputConnector;
import io.batchmill.feed.Feed;
import io.batchmill.feed.FeedOptions;
import io.batchmill.feed.FeedSettings;
import io.batchmill.feed.InputDefinition;
import io.batchmill.graph.GraphFeed;
import io.batchmill.graph.GraphOptions;
import io.batchmill.labelled.LabelledEncoder;
import io.batchmill.labelled.LabelledFeed;
import io.batchmill.labelled.LabelledOptions;
import io.batchmill.operators.feed.FeedInput;
import io.batchmill.operators.feed.FeedTopology;
import io.batchmill.operators.feed.FirstReleaseState;
import io.batchmill.operators.feed.SavedSettings;
import io.batchmill.operators.graph.GraphTopology;
import io.batchmill.options.OptionReader;
import io.batchmill.planner.BatchEncoder;
import io.batchmill.text.TextEncoder;
import io.batchmill.text.TextFeed;
import io.batchmill.text.TextOptions;
import java.nio.file.Path;
import java.util.Map;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** One feed of a job, from its input to its output. */
public record ConfiguredFeed(
    Feed feed, FeedInputs inputs, OutputConnector output, SavedSettings saved) {
  private enum Kind {
    GRAPH,
    TEXT,
    LABELLED
  }

  static ConfiguredFeed read(
      String name, OptionReader job, Path folderOfJobFile, Map<String, String> kafka) {
    OptionReader options = job.mapping("feeds").mapping(name);
    if (!name.matches("[\\p{L}\\p{N}_][\\p{L}\\p{N}_.-]*")) {
      throw job.mapping("feeds")
          .error(name, "a feed's name may have letters, digits, dots, _ and - only");
    } else if (!options.has("kind")) {
      throw options.missing("kind", "is required: graph, text or labelled");
    }
    options.describe("kind", "`graph`, `text`, `labelled`", "");
    Kind kind = options.choice("kind", Kind.GRAPH);
    boolean readsOnlyFiles =
        InputConnector.readsFiles(options)
            && (kind != Kind.GRAPH
                || GraphOptions.otherInputs(options).stream()
                    .allMatch(path -> InputDefinition.optionsAt(path, options).has("file")));
    FeedSettings settings = FeedOptions.read(name, job, options, readsOnlyFiles);
    Feed feed =
        switch (kind) {
          case LABELLED -> LabelledOptions.read(settings, options);
          case GRAPH -> GraphOptions.read(settings, options);
          case TEXT -> TextOptions.read(settings, options, folderOfJobFile);
        };
    FeedInputs inputs = FeedInputs.choose(feed, options, folderOfJobFile, kafka);
    if (!options.has("output")) {
      throw options.missing("output", "is required, with a topic or a dir");
    }
    OutputConnector output =
        OutputConnector.choose(
            options.mapping("output"),
            folderOfJobFile,
            kafka,
            feed.settings().splits().names(),
            options.has("splits") || feed.settings().splits().goByTime());
    if (feed instanceof GraphFeed graph && graph.graph().features().areMirrored()) {
      output =
          output.mirroringFeatures(
              graph.graph().targets().history() + feed.settings().windows().longest());
    }
    return new ConfiguredFeed(feed, inputs, output, SavedSettings.of(feed.settings(), options));
  }

  /** The input under the key {@code input}. */
  public InputConnector input() {
    return inputs.all().get(0);
  }

  public String name() {
    return feed.settings().name();
  }

  void attach(StreamExecutionEnvironment env, FirstReleaseState firstRelease) {
    FeedInput feedInput = new FeedInput(inputs.attach(env), inputs.uid(), saved, firstRelease);
    output.attach(
        name(),
        feed instanceof GraphFeed graph
            ? GraphTopology.attach(graph, feedInput)
            : FeedTopology.attach(feed, encoder(), feedInput));
  }

  private BatchEncoder encoder() {
    return feed instanceof LabelledFeed labelled
        ? new LabelledEncoder(labelled)
        : new TextEncoder((TextFeed) feed);
  }
}
