package io.batchmill.jobs.output;

import io.batchmill.wire.StoredFormat;
import io.batchmill.wire.Wire;
import io.batchmill.wire.WireReader;
import io.batchmill.wire.WireWriter;
import java.util.Map;

/**
 * What an output folder holds once every delivery so far is committed.
 *
 * @param lengths the steps of each split, and the bytes of each line file
 * @param summary held back until the input ends; empty before it is known
 */
record FolderProgress(long deliveries, Map<String, Long> lengths, String summary) implements Wire {
  static final StoredFormat FORMAT = new StoredFormat("folder progress", 1);
  static final FolderProgress NONE = new FolderProgress(0, Map.of(), "");

  long length(String name) {
    return lengths.getOrDefault(name, 0L);
  }

  @Override
  public void write(WireWriter out) {
    out.putLong(deliveries)
        .putAll(lengths.keySet(), name -> out.putText(name).putLong(length(name)))
        .putText(summary);
  }

  static FolderProgress read(WireReader in) {
    return new FolderProgress(
        in.getLong(), in.getMap(WireReader::getText, WireReader::getLong), in.getText());
  }
}
