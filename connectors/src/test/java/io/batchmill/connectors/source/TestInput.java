package io.batchmill.connectors.source;

import io.batchmill.feed.Feed;
import io.batchmill.feed.FeedOptions;
import io.batchmill.feed.FeedSettings;
import io.batchmill.graph.GraphOptions;
import io.batchmill.labelled.LabelledOptions;
import io.batchmill.options.OptionReader;
import io.batchmill.text.TextOptions;
import java.nio.file.Path;
import java.util.Map;
import org.yaml.snakeyaml.Yaml;

/** Makes the input of a feed from its keys, without a job. */
final class TestInput {
  private TestInput() {}

  static InputConnector of(String keys, Path folder, Map<String, String> kafka) {
    Map<?, ?> parsed = new Yaml().load("{" + keys + "}");
    OptionReader options = new OptionReader(parsed);
    FeedSettings settings =
        FeedOptions.read(
            "f", new OptionReader(Map.of()), options, InputConnector.readsFiles(options));
    Feed feed =
        switch (options.requiredText("kind")) {
          case "graph" -> GraphOptions.read(settings, options);
          case "labelled" -> LabelledOptions.read(settings, options);
          default -> TextOptions.read(settings, options, folder);
        };
    return InputConnector.choose(feed, options, folder, kafka);
  }
}
