package io.batchmill.connectors.sink;

import io.batchmill.wire.StoredFormat;
import io.batchmill.wire.WireReader;
import io.batchmill.wire.WireWritable;
import io.batchmill.wire.WireWriter;
import java.util.List;
import java.util.Map;

/**
 * What an output folder holds once every delivery so far is committed.
 *
 * @param lengths the steps of each split, and the bytes of each line file
 * @param checksums of each split's latest batch, which tell this run's files from another's
 * @param summary held back until the input ends; empty before it is known
 */
record FolderProgress(
    long deliveries, Map<String, Long> lengths, Map<String, Long> checksums, String summary)
    implements WireWritable {
  static final StoredFormat FORMAT = new StoredFormat("folder progress", 2);
  static final FolderProgress NONE = new FolderProgress(0, Map.of(), Map.of(), "");

  long length(String name) {
    return lengths.getOrDefault(name, 0L);
  }

  @Override
  public void write(WireWriter out) {
    out.putLong(deliveries);
    for (Map<String, Long> numbers : List.of(lengths, checksums)) {
      out.putAll(numbers.entrySet(), each -> out.putText(each.getKey()).putLong(each.getValue()));
    }
    out.putText(summary);
  }

  static FolderProgress read(WireReader in) {
    return new FolderProgress(
        in.getLong(),
        in.getMap(WireReader::getText, WireReader::getLong),
        in.version() < 2 ? Map.of() : in.getMap(WireReader::getText, WireReader::getLong),
        in.getText());
  }
}
