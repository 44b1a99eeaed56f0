package io.batchmill.cli.audit;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.batchmill.batch.Note;
import io.batchmill.batch.Safetensors;
import io.batchmill.cli.Call;
import io.batchmill.counts.Counts;
import io.batchmill.feed.InputDefinition;
import io.batchmill.graph.GraphFeed;
import io.batchmill.graph.GraphOptions;
import io.batchmill.input.Fields;
import io.batchmill.input.TimestampUnit;
import io.batchmill.testing.InMemoryFeed;
import io.batchmill.testing.TestBroker;
import io.batchmill.testing.TestJob;
import io.batchmill.window.TickAssigner;
import io.batchmill.window.Windows;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.regex.Pattern;
import org.apache.flink.util.FileUtils;

/** A graph feed with several inputs, which runs without Flink and leaves what a job would. */
final class SimulatedJob {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final long OUT_OF_ORDER = 5;

  /** Where an input is read from. */
  enum Source {
    FILE,
    BOUNDED_TOPIC,
    /** Idleness moves its rows at random. */
    ENDLESS_TOPIC
  }

  /** A record of the input with this dotted key. */
  record Row(String input, Map<String, Object> values) implements Fields {
    @Override
    public String text(String field) {
      return Objects.toString(values.get(field), null);
    }

    @Override
    public List<String> list(String field) {
      return values.get(field) instanceof List<?> list
          ? list.stream().map(Object::toString).toList()
          : null;
    }
  }

  List<Safetensors> batches;
  private final Path folder;
  final Map<String, Source> sources;
  private final Map<String, String> topics = new HashMap<>();
  private long blankRecords;

  /** An input that the map lacks is a file. */
  SimulatedJob(Path folder, Map<String, Source> sources) {
    this.folder = folder;
    this.sources = sources;
  }

  private Source sourceOf(InputDefinition input) {
    return sources.getOrDefault(input.key(), Source.FILE);
  }

  /** Blank records make each row's line or offset its number in the list, counted from 1. */
  void writeInputs(Map<String, Object> keys, List<Row> rows) throws Exception {
    blankRecords = 0;
    for (InputDefinition input : InMemoryFeed.read(keys, GraphOptions::read).inputs()) {
      List<String> lines = new ArrayList<>();
      for (Row row : rows) {
        lines.add(row.input.equals(input.key()) ? JSON.writeValueAsString(row.values) : "");
      }
      if (sourceOf(input) == Source.FILE) {
        Files.write(folder.resolve(input.key() + ".jsonl"), lines);
      } else {
        String topic = TestBroker.newTopic("audit-tasks", 1);
        topics.put(input.key(), topic);
        lines.add(0, "");
        TestJob.send(lines.stream().map(line -> TestJob.record(topic, 0, null, line)).toList());
      }
      blankRecords += Collections.frequency(lines, "");
    }
  }

  /** Publishes what these keys make of these rows, which need not be those that are audited. */
  void run(Map<String, Object> keys, List<Row> rows) throws IOException {
    GraphFeed feed = InMemoryFeed.read(keys, GraphOptions::read);
    InMemoryFeed run = new InMemoryFeed(feed, 1);
    Map<String, TickAssigner> assigners = new HashMap<>();
    Random idleness = new Random(rows.hashCode());
    Windows windows = feed.settings().windows();
    List<String> places = new ArrayList<>(List.of(""));
    for (Row row : rows) {
      InputDefinition input =
          feed.inputs().stream()
              .filter(each -> each.key().equals(row.input))
              .findFirst()
              .orElseThrow();
      long time =
          row.values.containsKey("time")
              ? Long.parseLong(row.text("time"))
              : TimestampUnit.BEGINNING;
      TickAssigner assigner = assigners.computeIfAbsent(row.input, unused -> new TickAssigner());
      if (sourceOf(input) == Source.ENDLESS_TOPIC && idleness.nextInt(15) == 0) {
        assigner.raiseMinTick(windows.start(time + idleness.nextInt(30)) + idleness.nextInt(2));
      }
      long tick =
          sourceOf(input) == Source.FILE
              ? windows.start(time)
              : assigner.tick(windows, OUT_OF_ORDER, time);
      long accepted = run.counts.get(Counts.ACCEPTED);
      run.add(input.index(), tick, time, row);
      run.endBlock();
      if (run.counts.get(Counts.ACCEPTED) > accepted) {
        assigner.observe(time, tick);
      }
      places.add(
          (sourceOf(input) == Source.FILE ? row.input + ".jsonl:" : topics.get(row.input) + "/0@")
              + places.size());
    }
    batches = run.finish();
    publish(feed, run, places);
  }

  private void publish(GraphFeed feed, InMemoryFeed run, List<String> places) throws IOException {
    FileUtils.deleteDirectory(output("").toFile());
    for (String split : feed.settings().splits().names()) {
      Files.createDirectories(output(split));
    }
    for (Safetensors batch : batches) {
      write(batch);
    }
    Files.write(output("dictionary.jsonl"), run.notes(Note.Kind.DICTIONARY));
    Files.write(output("features.jsonl"), run.notes(Note.Kind.FEATURES));
    Pattern number = Pattern.compile("(?<=\"position\":\")\\d+(?=\")");
    Files.write(
        output("rejected.jsonl"),
        run.notes(Note.Kind.REJECTED).stream()
            .map(
                note ->
                    number
                        .matcher(note)
                        .replaceFirst(found -> places.get(Integer.parseInt(found.group()))))
            .toList());
    if (!sources.containsValue(Source.ENDLESS_TOPIC)) {
      run.counts.add(Counts.READ, blankRecords);
      run.counts.add(Counts.SKIPPED, blankRecords);
      JSON.writeValue(output("summary.json").toFile(), run.counts.byName());
    }
  }

  Path output(String name) {
    return folder.resolve("out").resolve(name);
  }

  void write(Safetensors batch) throws IOException {
    Files.write(
        output(
            "%s/%09d.safetensors"
                .formatted(batch.metadata("split"), Long.parseLong(batch.metadata("step")))),
        batch.toBytes());
  }

  /** Returns all that the audit prints. */
  String audit(Map<String, Object> keys) throws IOException {
    ObjectNode job = JSON.createObjectNode();
    ObjectNode feed = JSON.valueToTree(keys);
    job.putObject("feeds").set("feed", feed);
    feed.put("kind", "graph")
        .put("out-of-order", OUT_OF_ORDER + " ms")
        .putObject("output")
        .put("dir", "out");
    for (InputDefinition input : InMemoryFeed.read(keys, GraphOptions::read).inputs()) {
      ObjectNode options =
          feed.withObject("/" + String.join("/", input.path())).put("format", "json");
      if (sourceOf(input) == Source.FILE) {
        options.put("file", input.key() + ".jsonl");
      } else {
        options
            .put("topic", topics.get(input.key()))
            .put("until", sourceOf(input) == Source.BOUNDED_TOPIC ? "end" : "never");
        job.set("kafka", JSON.valueToTree(TestBroker.kafka()));
      }
    }
    Call call = Call.of("audit", Files.writeString(folder.resolve("job.yaml"), job.toString()));
    return call.out() + call.err();
  }
}
