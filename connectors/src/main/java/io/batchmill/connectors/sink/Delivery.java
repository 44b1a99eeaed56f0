package io.batchmill.connectors.sink;

import io.batchmill.wire.StoredFormat;
import io.batchmill.wire.WireReader;
import io.batchmill.wire.WireWritable;
import io.batchmill.wire.WireWriter;

/**
 * What one checkpoint adds to an output folder.
 *
 * @param stage the folder under {@link Folder#staging} that holds it
 * @param before the folder without it
 * @param after the folder with it
 * @param last whether it brings the summary
 */
record Delivery(String stage, FolderProgress before, FolderProgress after, boolean last)
    implements WireWritable {
  static final StoredFormat FORMAT = new StoredFormat("folder delivery", 2);

  @Override
  public void write(WireWriter out) {
    out.putText(stage).putFlag(last);
    before.write(out);
    after.write(out);
  }

  static Delivery read(WireReader in) {
    String stage = in.getText();
    boolean last = in.getFlag();
    return new Delivery(stage, FolderProgress.read(in), FolderProgress.read(in), last);
  }
}
