package io.batchmill.connectors.source;

import io.batchmill.wire.WireReader;
import io.batchmill.wire.WireWritable;
import io.batchmill.wire.WireWriter;
import java.io.File;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * Identifies the input that a feed began with, so that other files or topics of the same names are
 * refused. State of format 1 has neither fingerprints nor ids, and adopts those that it finds.
 *
 * @param files the fingerprints of the files, in order of path
 * @param topicIds the ids of the topics seen so far, by name
 */
record InputIdentity(List<FileFingerprint> files, Map<String, String> topicIds)
    implements WireWritable {
  static final InputIdentity UNKNOWN = new InputIdentity(List.of(), Map.of());

  static InputIdentity ofFiles(List<InputSplit> files) {
    return new InputIdentity(
        files.stream().map(file -> file.name).distinct().map(FileFingerprint::of).toList(),
        Map.of());
  }

  /**
   * Throws if the present files are not those of the first start.
   *
   * @param splitIds the split ids of the files at the first start
   */
  void requireSameFiles(Collection<String> splitIds, EnumeratorState.OfInput present) {
    List<String> before = paths(splitIds);
    List<String> now = paths(present.splitIds());
    // Only the names are compared, because the folder may have moved as a whole.
    if (!names(before).equals(names(now))) {
      refuseMissing(before, now, "has been removed");
      refuseMissing(now, before, "has been added");
    }
    for (int rank = 0; rank < files.size(); rank++) {
      files.get(rank).requireSame(now.get(rank), present.identity().files.get(rank));
    }
  }

  private static List<String> paths(Collection<String> splitIds) {
    return splitIds.stream().map(InputSplit::nameIn).distinct().sorted().toList();
  }

  private static List<String> names(List<String> paths) {
    return paths.stream().map(path -> new File(path).getName()).toList();
  }

  private static void refuseMissing(List<String> paths, List<String> among, String change) {
    Set<String> others = new HashSet<>(among);
    for (String path : paths) {
      if (!others.contains(path)) {
        throw ChangedInputException.ofFile(path, change);
      }
    }
  }

  /** Adds the ids of new topics, and throws if the id of a known topic has changed. */
  InputIdentity withTopics(Map<String, String> found) {
    Map<String, String> ids = new TreeMap<>(topicIds);
    found.forEach(
        (topic, id) -> {
          String before = ids.put(topic, id);
          if (before != null && !before.equals(id)) {
            throw ChangedInputException.ofKafka(
                "the input topic %s has been deleted and created again, or is on another cluster: its id was %s and is %s, so the job's offsets do not apply to it"
                    .formatted(topic, before, id));
          }
        });
    return new InputIdentity(files, ids);
  }

  @Override
  public void write(WireWriter out) {
    out.putAll(files)
        .putAll(topicIds.entrySet(), id -> out.putText(id.getKey()).putText(id.getValue()));
  }

  static InputIdentity read(WireReader in) {
    return new InputIdentity(
        in.getAll(FileFingerprint::read), in.getMap(WireReader::getText, WireReader::getText));
  }
}
