package io.batchmill.cli.inspect;

import com.fasterxml.jackson.core.io.JsonEOFException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.MappingIterator;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.batchmill.batch.Safetensors;
import io.batchmill.connectors.reader.TopicRecordReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.flink.api.common.time.Deadline;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** Looks up the key of an id in a feed's dictionary. Unlike the audit, it tolerates missing ids. */
public final class DictionaryKeys {
  private static final ObjectMapper JSON = new ObjectMapper();

  private final Map<String, Map<Long, String>> spaces = new HashMap<>();

  private DictionaryKeys() {}

  /** Shows every id as a number. */
  public static DictionaryKeys none() {
    return new DictionaryKeys();
  }

  /** Reads the {@code dictionary.jsonl} of a feed's output folder, if there is one. */
  public static DictionaryKeys ofFolder(Path outputFolder) {
    DictionaryKeys dictionary = new DictionaryKeys();
    Path file = outputFolder.resolve("dictionary.jsonl");
    if (Files.exists(file)) {
      boolean finished = Files.exists(outputFolder.resolve("summary.json"));
      try (MappingIterator<JsonNode> entries =
          JSON.readerFor(JsonNode.class).readValues(file.toFile())) {
        while (entries.hasNextValue()) {
          dictionary.add(entries.nextValue());
        }
      } catch (IOException e) {
        // A running job may be in the middle of the last line.
        if (finished || !(e instanceof JsonEOFException)) {
          throw new UncheckedIOException("cannot read " + file, e);
        }
      }
    }
    return dictionary;
  }

  /** Reads what a dictionary topic holds now; nothing if it does not exist. */
  public static DictionaryKeys ofTopic(Map<String, String> kafka, String dictionaryTopic) {
    return ofTopic(kafka, dictionaryTopic, new Safetensors(Map.of(), Map.of()), Duration.ZERO);
  }

  /**
   * Also waits a while for the entries that a batch needs, which may be committed just after it.
   */
  public static DictionaryKeys ofTopic(
      Map<String, String> kafka, String dictionaryTopic, Safetensors batch, Duration wait) {
    DictionaryKeys dictionary = new DictionaryKeys();
    Consumer<ConsumerRecord<byte[], byte[]>> add =
        record -> {
          try {
            if (record.value() != null) {
              dictionary.add(JSON.readTree(record.value()));
            }
          } catch (IOException e) {
            throw new UncheckedIOException("cannot read the topic " + dictionaryTopic, e);
          }
        };
    try (TopicRecordReader records = new TopicRecordReader(kafka, dictionaryTopic)) {
      records.catchUp(add);
      Deadline deadline = Deadline.fromNow(wait);
      while (!dictionary.covers(batch) && deadline.hasTimeLeft()) {
        records.poll().forEach(add);
      }
    }
    return dictionary;
  }

  /** The key of an id, or the id in decimal if the dictionary lacks it. */
  public String name(String space, long id) {
    return spaces.getOrDefault(space, Map.of()).getOrDefault(id, Long.toString(id));
  }

  private void add(JsonNode entry) throws IOException {
    if (!entry.has("space") || !entry.has("key") || !entry.path("id").isIntegralNumber()) {
      throw new IOException("an entry lacks its space, key or id");
    }
    spaces
        .computeIfAbsent(entry.path("space").asText(), unused -> new HashMap<>())
        .put(entry.path("id").asLong(), entry.path("key").asText());
  }

  private boolean covers(Safetensors batch) {
    return BatchView.json(batch, "dictionary_sizes")
        .propertyStream()
        .allMatch(
            size ->
                spaces.getOrDefault(size.getKey(), Map.of()).size() >= size.getValue().asLong());
  }
}
