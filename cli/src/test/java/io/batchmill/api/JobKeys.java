package io.batchmill.api;

import static java.util.stream.Collectors.toMap;

import io.batchmill.jobs.job.Job;
import io.batchmill.options.OptionReader;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** Lists the job file's keys, with the words that they take and their literal defaults. */
final class JobKeys {
  private static final List<String> KINDS = List.of("graph", "text", "labelled");
  private static final Pattern WORD = Pattern.compile("`([\\w-]+)`");
  private static final Pattern LITERAL = Pattern.compile("`[^`]+`|-?\\d+");

  private JobKeys() {}

  /** Reading feeds with the fewest keys also shows that no other has become required. */
  static void list(Listing listing) {
    Map<String, ?> feeds = KINDS.stream().collect(toMap(kind -> kind, JobKeys::smallestFeed));
    OptionReader job =
        new OptionReader(
            Map.of("kafka", Map.of("bootstrap.servers", "127.0.0.1:9092"), "feeds", feeds));
    Job.read("job", job, Path.of(""));
    add("job file", job, listing);
    KINDS.forEach(kind -> add(kind + " feed", job.section("feeds").section(kind), listing));
  }

  private static Map<String, ?> smallestFeed(String kind) {
    return Map.of("kind", kind, "input", Map.of("topic", "in"), "output", Map.of("topic", kind));
  }

  private static void add(String owner, OptionReader options, Listing listing) {
    options
        .usages()
        .forEach(
            (key, usage) -> {
              listing.offers(owner, key);
              WORD.matcher(usage.values())
                  .results()
                  .forEach(word -> listing.offers(owner, key + " takes " + word.group(1)));
              if (LITERAL.matcher(usage.fallback()).matches()) {
                listing.offers(owner, key + " defaults to " + usage.fallback().replace("`", ""));
              }
            });
  }
}
