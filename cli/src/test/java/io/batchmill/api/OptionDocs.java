package io.batchmill.api;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import io.batchmill.jobs.job.Job;
import io.batchmill.options.DeclaredOption;
import io.batchmill.options.DeclaredOption.Description;
import io.batchmill.options.OptionReader;
import io.batchmill.options.OptionType;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.flink.util.TimeUtils;

/** Describes every key of a job file, by reading a job with one feed of each kind. */
final class OptionDocs {
  static final List<String> KINDS = List.of("graph", "text", "labelled");

  private final OptionReader job;

  /** The feeds have the fewest keys possible, so this fails if another key becomes required. */
  OptionDocs() {
    Map<String, ?> feeds = KINDS.stream().collect(toMap(kind -> kind, OptionDocs::smallestFeed));
    job =
        new OptionReader(
            Map.of("kafka", Map.of("bootstrap.servers", "127.0.0.1:9092"), "feeds", feeds));
    Job.read("job", job, Path.of(""));
  }

  private static Map<String, ?> smallestFeed(String kind) {
    return Map.of("kind", kind, "input", Map.of("topic", "in"), "output", Map.of("topic", kind));
  }

  SortedMap<String, Description> ofJob() {
    return describeAll(job);
  }

  SortedMap<String, Description> ofFeed(String kind) {
    return describeAll(job.mapping("feeds").mapping(kind));
  }

  /** A mapping with a description of its own is listed in place of its keys. */
  private static SortedMap<String, Description> describeAll(OptionReader reader) {
    SortedMap<String, Description> all = new TreeMap<>();
    DeclaredOption.allOf(reader, (key, option) -> option.description().isPresent())
        .forEach((path, option) -> all.put(path, describe(option)));
    return all;
  }

  private static Description describe(DeclaredOption option) {
    return option
        .description()
        .or(() -> option.parsed().map(p -> new Description(takes(p.type()), defaultValue(p))))
        .or(() -> option.elementType().map(t -> new Description("A list of " + takes(t), "`[]`")))
        .orElse(new Description("", ""));
  }

  private static String takes(OptionType<?> type) {
    if (type instanceof OptionType.WholeNumber range) {
      return range.min() == Long.MIN_VALUE || range.min() == Integer.MIN_VALUE
          ? "An integer"
          : String.format(Locale.ROOT, "%,d to %,d", range.min(), range.max());
    } else if (type instanceof OptionType.Choice<?> choice) {
      return choice.keywords().stream().map(OptionDocs::code).collect(joining(", "));
    } else if (type instanceof OptionType.Flag) {
      return "`true`, `false`";
    } else if (type instanceof OptionType.Millis) {
      return "A duration";
    }
    throw new AssertionError("no wording for " + type);
  }

  private static String defaultValue(DeclaredOption.Parsed parsed) {
    Object value = parsed.defaultValue();
    if (parsed.type() instanceof OptionType.WholeNumber range) {
      // A default below the range stands for "not set".
      return (Long) value < range.min() ? "" : value.toString();
    } else if (parsed.type() instanceof OptionType.Millis) {
      return code(TimeUtils.formatWithHighestUnit(Duration.ofMillis((Long) value)));
    }
    return code(value instanceof Enum<?> constant ? OptionType.Choice.keyword(constant) : value);
  }

  private static String code(Object text) {
    return "`" + text + "`";
  }
}
