package io.batchmill.labelled;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.batchmill.batch.Note;
import io.batchmill.batch.Safetensors;
import io.batchmill.input.Fields;
import io.batchmill.testing.InMemoryFeed;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes labelled feeds and their records, and reads samples back from batches. */
final class Samples {
  static final ObjectMapper JSON = new ObjectMapper();

  /** One row of a batch. */
  record Sample(String split, long window, int epoch, String id, String label) {}

  private Samples() {}

  private record Row(Map<String, String> values) implements Fields {
    @Override
    public @Nullable String text(String field) {
      return values.get(field);
    }

    @Override
    public @Nullable List<String> list(String field) {
      return values.containsKey(field) ? List.of(values.get(field).split(",", -1)) : null;
    }
  }

  /** A record such as {@code label=a features=1,2}. */
  static Fields record(String pairs) {
    return new Row(
        Arrays.stream(pairs.split(" ", -1))
            .map(pair -> pair.split("=", 2))
            .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1])));
  }

  /** A feed with these keys, which are JSON members with single quotes. */
  static InMemoryFeed feed(String keys) {
    Map<String, Object> values = new HashMap<>();
    JsonNode parsed = json("{" + keys.replace('\'', '"') + "}");
    parsed
        .properties()
        .forEach(key -> values.put(key.getKey(), JSON.convertValue(key.getValue(), Object.class)));
    LabelledFeed feed = InMemoryFeed.read(values, LabelledOptions::read);
    return new InMemoryFeed(feed, new LabelledEncoder(feed));
  }

  /** Ends the input, and returns the samples in the order of their batches. */
  static List<Sample> finish(InMemoryFeed feed) {
    List<Safetensors> batches = feed.finish();
    List<String> labels =
        feed.notes(Note.Kind.DICTIONARY).stream()
            .map(note -> json(note).get("key").asText())
            .toList();
    List<Sample> samples = new ArrayList<>();
    for (Safetensors batch : batches) {
      JsonNode ids = json(batch.metadata("ids"));
      for (int row = 0; row < ids.size(); row++) {
        samples.add(
            new Sample(
                batch.metadata("split"),
                Long.parseLong(batch.metadata("window_start")),
                Integer.parseInt(batch.metadata("epoch")),
                ids.get(row).textValue(),
                labels.get((int) batch.tensor("y").integer(row))));
      }
    }
    return samples;
  }

  static <K> Map<K, Long> count(Stream<Sample> samples, Function<Sample, K> key) {
    return samples.collect(Collectors.groupingBy(key, Collectors.counting()));
  }

  static Stream<Sample> in(String split, List<Sample> samples) {
    return samples.stream().filter(sample -> sample.split().equals(split));
  }

  static JsonNode json(String text) {
    try {
      return JSON.readTree(text);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }
}
