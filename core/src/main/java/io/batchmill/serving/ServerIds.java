package io.batchmill.serving;

import io.batchmill.dictionary.BlockIds;
import io.batchmill.dictionary.BlockKeys;
import io.batchmill.dictionary.DictionarySlice;
import io.batchmill.dictionary.IdSpace;
import io.batchmill.dictionary.KeyOccurrences;
import io.batchmill.dictionary.PublishedIds;
import io.batchmill.graph.GraphFeed;
import io.batchmill.wire.WireReader;
import io.batchmill.wire.WireWritable;
import io.batchmill.wire.WireWriter;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Finds the ids of the keys in a server's rows. Those of dense nodes are the job's. Relations and
 * numbers of features are kept here, so that a graph with as-is ids needs no running job.
 */
final class ServerIds implements WireWritable {
  private final List<IdSpace> spaces;
  private final PublishedIds ofJob;
  private final Map<String, Integer> relations = new LinkedHashMap<>();
  private final Map<String, Integer> featureCounts = new TreeMap<>();

  ServerIds(GraphFeed feed, PublishedIds ofJob) {
    this.spaces = feed.idSpaces();
    this.ofJob = ofJob;
    feed.graph()
        .schema()
        .declared()
        .forEach(relation -> relations.put(relation.name(), relations.size()));
  }

  /** Returns the reply that the job's dictionary would give, by its first entries. */
  BlockIds idsOf(BlockKeys keys, int entries) {
    int[] ids = ofJob.idsOf(keys, entries);
    for (int key = 0; key < ids.length; key++) {
      IdSpace space = spaces.get(keys.spaces().getInt(key));
      if (space.audience() == IdSpace.Audience.READERS_AND_ROWS) {
        if (keys.times().get(key) != KeyOccurrences.LOOKUP_ONLY) {
          relations.putIfAbsent(keys.text(key), relations.size());
        }
        ids[key] = relations.getOrDefault(keys.text(key), BlockIds.ABSENT);
      } else if (space.audience() == IdSpace.Audience.LIST_LENGTH) {
        featureCounts.putIfAbsent(space.name(), Integer.parseInt(keys.text(key)));
      }
    }
    return new BlockIds(keys.tick(), keys.blockId(), ids, new DictionarySlice(sizes(), Map.of()));
  }

  Map<String, Integer> sizes() {
    Map<String, Integer> sizes = new HashMap<>(featureCounts);
    spaces.stream()
        .filter(IdSpace::isPublished)
        .forEach(space -> sizes.put(space.name(), ofJob.size(space.name())));
    sizes.merge(GraphFeed.RELATION_SPACE, relations.size(), Math::max);
    return sizes;
  }

  /** The relations, by the ids that the server's store has for them. */
  List<String> relations() {
    return List.copyOf(relations.keySet());
  }

  @Override
  public void write(WireWriter out) {
    out.putAll(relations.keySet(), out::putText)
        .putAll(
            featureCounts.entrySet(),
            count -> out.putText(count.getKey()).putInt(count.getValue()));
  }

  void restore(WireReader in) {
    in.getAll(WireReader::getText).forEach(name -> relations.putIfAbsent(name, relations.size()));
    featureCounts.putAll(in.getMap(WireReader::getText, WireReader::getInt));
  }
}
