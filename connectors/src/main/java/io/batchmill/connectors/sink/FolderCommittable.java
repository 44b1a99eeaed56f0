package io.batchmill.connectors.sink;

import io.batchmill.wire.StoredFormat;
import io.batchmill.wire.WireReader;
import io.batchmill.wire.WireWritable;
import io.batchmill.wire.WireWriter;

/**
 * The files and lines that one checkpoint adds to an output folder.
 *
 * @param stagingName the name of the folder under {@link FolderLayout#staging} that holds them
 * @param before what the output holds without them
 * @param after what the output holds with them
 * @param last whether they include the summary
 */
record FolderCommittable(
    String stagingName, FolderWriterState before, FolderWriterState after, boolean last)
    implements WireWritable {
  static final StoredFormat FORMAT = new StoredFormat("folder delivery", 2);

  @Override
  public void write(WireWriter out) {
    out.putText(stagingName).putFlag(last);
    before.write(out);
    after.write(out);
  }

  static FolderCommittable read(WireReader in) {
    String stagingName = in.getText();
    boolean last = in.getFlag();
    return new FolderCommittable(
        stagingName, FolderWriterState.read(in), FolderWriterState.read(in), last);
  }
}
