package io.batchmill.connectors.sink;

import io.batchmill.wire.StoredFormat;
import io.batchmill.wire.WireReader;
import io.batchmill.wire.WireWritable;
import io.batchmill.wire.WireWriter;
import java.util.List;
import java.util.Map;

/**
 * What an output folder holds once every committable so far is committed.
 *
 * @param committables how many there have been
 * @param lengths the number of steps of each split, and of bytes of each line file
 * @param checksums the checksum of each split's latest batch, which tells this run's files from
 *     another's
 * @param summary the summary, which is held back until the input ends; empty before it is known
 */
record FolderWriterState(
    long committables, Map<String, Long> lengths, Map<String, Long> checksums, String summary)
    implements WireWritable {
  static final StoredFormat FORMAT = new StoredFormat("folder progress", 2);
  static final FolderWriterState NONE = new FolderWriterState(0, Map.of(), Map.of(), "");

  long length(String name) {
    return lengths.getOrDefault(name, 0L);
  }

  @Override
  public void write(WireWriter out) {
    out.putLong(committables);
    for (Map<String, Long> numbers : List.of(lengths, checksums)) {
      out.putAll(numbers.entrySet(), each -> out.putText(each.getKey()).putLong(each.getValue()));
    }
    out.putText(summary);
  }

  static FolderWriterState read(WireReader in) {
    return new FolderWriterState(
        in.getLong(),
        in.getMap(WireReader::getText, WireReader::getLong),
        in.version() < 2 ? Map.of() : in.getMap(WireReader::getText, WireReader::getLong),
        in.getText());
  }
}
