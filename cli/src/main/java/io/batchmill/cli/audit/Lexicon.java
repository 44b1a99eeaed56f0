package io.batchmill.cli.audit;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.batchmill.input.Rejection;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongFunction;
import java.util.stream.LongStream;

/** A feed's published dictionary. */
final class Lexicon {
  /** The rank counts a space's entries in their order of publication. */
  private record Entry(String key, long id, int rank) {}

  private record Space(Map<String, Entry> byKey, Map<Long, Entry> byId) {}

  private final Map<String, Space> spaces = new HashMap<>();
  private final boolean ownIds;

  /** Where the ids are not the job's own, but from a user's file, keys may share one. */
  Lexicon(boolean ownIds) {
    this.ownIds = ownIds;
  }

  /** A text as the dictionary spells it, in which half a surrogate pair is a question mark. */
  static String spelt(String text) {
    return new String(text.getBytes(UTF_8), UTF_8);
  }

  void add(JsonNode json) {
    if (!json.path("space").isTextual()
        || !json.path("key").isTextual()
        || !json.path("id").isIntegralNumber()) {
      throw new Fault("dictionary", "an entry lacks its space, key or id");
    }
    String name = json.path("space").asText();
    Space space = space(name);
    Entry entry = new Entry(json.path("key").asText(), json.path("id").asLong(), size(name));
    Entry sameKey = space.byKey().putIfAbsent(entry.key(), entry);
    Entry sameId = space.byId().putIfAbsent(entry.id(), entry);
    if (sameKey != null && sameKey.id() != entry.id()) {
      throw new Fault("dictionary", name + " " + Rejection.quote(entry.key()) + " has two ids");
    } else if (ownIds && sameId != null && !sameId.key().equals(entry.key())) {
      throw new Fault("dictionary", name + " " + entry.id() + " has two keys");
    }
  }

  int size(String space) {
    return space(space).byKey().size();
  }

  int size() {
    return spaces.keySet().stream().mapToInt(this::size).sum();
  }

  long id(String space, String key, long otherwise) {
    Entry entry = space(space).byKey().get(spelt(key));
    return entry == null ? otherwise : entry.id();
  }

  /** The keys of one space, as far as a reader of this batch has waited for them. */
  LongFunction<String> keys(String name, Seen batch) {
    long announced = announced(name, batch);
    return id -> entry(name, id, announced, batch).key();
  }

  /** Throws unless a reader of this batch has a key for each id. */
  void require(String name, LongStream ids, Seen batch) {
    long announced = announced(name, batch);
    ids.forEach(id -> entry(name, id, announced, batch));
  }

  private static long announced(String name, Seen batch) {
    return batch.json("dictionary_sizes").path(name).asLong();
  }

  private Entry entry(String name, long id, long announced, Seen batch) {
    Entry entry = space(name).byId().get(id);
    if (entry == null || entry.rank() >= announced) {
      throw batch.fault(
          "it uses %s %d, which is not among the %d dictionary entries that it asks for"
              .formatted(name, id, announced));
    }
    return entry;
  }

  /** What the dictionary lacks for a batch, if anything. */
  Optional<String> shortage(Seen batch) {
    return batch
        .json("dictionary_sizes")
        .propertyStream()
        .filter(needed -> needed.getValue().asLong() > size(needed.getKey()))
        .map(
            needed ->
                "it needs "
                    + needed.getValue()
                    + " dictionary entries of "
                    + needed.getKey()
                    + ", and there are "
                    + size(needed.getKey()))
        .findFirst();
  }

  private Space space(String name) {
    return spaces.computeIfAbsent(name, unused -> new Space(new HashMap<>(), new HashMap<>()));
  }
}
