package io.batchmill.cli.audit.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.batchmill.input.Rejection;
import java.util.HashMap;
import java.util.Map;
import java.util.function.LongFunction;

/** A feed's dictionary. It checks that no entry changes, and that it covers what batches use. */
public final class PublishedDictionary {
  /** The rank is the number of entries of its space that were published before it. */
  private record Entry(String key, long id, int rank) {}

  private record Space(Map<String, Entry> byKey, Map<Long, Entry> byId) {}

  private final Map<String, Space> spaces = new HashMap<>();
  private final boolean idsAreUnique;

  /** Keys may share an id if the ids come from a user's vocabulary or tokenizer. */
  public PublishedDictionary(boolean idsAreUnique) {
    this.idsAreUnique = idsAreUnique;
  }

  /** A key as it is published, in which half a surrogate pair has become a question mark. */
  public static String asPublished(String key) {
    return new String(key.getBytes(UTF_8), UTF_8);
  }

  void add(JsonNode json) {
    if (!json.path("space").isTextual()
        || !json.path("key").isTextual()
        || !json.path("id").isIntegralNumber()) {
      throw new Fault("dictionary", "an entry lacks its space, key or id");
    }
    String space = json.path("space").asText();
    Entry entry = new Entry(json.path("key").asText(), json.path("id").asLong(), size(space));
    Entry sameKey = space(space).byKey().putIfAbsent(entry.key(), entry);
    Entry sameId = space(space).byId().putIfAbsent(entry.id(), entry);
    if (sameKey != null && sameKey.id() != entry.id()) {
      throw new Fault("dictionary", "%s %s has two ids", space, Rejection.quote(entry.key()));
    } else if (idsAreUnique && sameId != null && !sameId.key().equals(entry.key())) {
      throw new Fault("dictionary", "%s %d has two keys", space, entry.id());
    }
  }

  public int size(String space) {
    return space(space).byKey().size();
  }

  public int size() {
    return spaces.keySet().stream().mapToInt(this::size).sum();
  }

  public long id(String space, String key, long otherwise) {
    Entry entry = space(space).byKey().get(asPublished(key));
    return entry == null ? otherwise : entry.id();
  }

  /**
   * Looks up keys as a trainer does, who waits only for the entries that the batch's {@code
   * dictionary_sizes} ask for. Any other id is a fault.
   */
  public LongFunction<String> keys(String space, Batch batch) {
    long size = batch.json("dictionary_sizes").path(space).asLong();
    Map<Long, Entry> byId = space(space).byId();
    return id -> {
      Entry entry = byId.get(id);
      if (entry == null || entry.rank() >= size) {
        throw batch.fault(
            "it uses %s %d, which is not among the %d dictionary entries that it asks for",
            space, id, size);
      }
      return entry.key();
    };
  }

  /** Whether there are as many entries as the batch's {@code dictionary_sizes} ask for. */
  public boolean covers(Batch batch) {
    return batch.json("dictionary_sizes").propertyStream().noneMatch(this::isTooSmall);
  }

  public void requireCovers(Batch batch) {
    for (Map.Entry<String, JsonNode> needed : batch.json("dictionary_sizes").properties()) {
      if (isTooSmall(needed)) {
        throw batch.fault(
            "it needs %s dictionary entries of %s, and there are %d",
            needed.getValue(), needed.getKey(), size(needed.getKey()));
      }
    }
  }

  private boolean isTooSmall(Map.Entry<String, JsonNode> needed) {
    return size(needed.getKey()) < needed.getValue().asLong();
  }

  private Space space(String name) {
    return spaces.computeIfAbsent(name, unused -> new Space(new HashMap<>(), new HashMap<>()));
  }
}
