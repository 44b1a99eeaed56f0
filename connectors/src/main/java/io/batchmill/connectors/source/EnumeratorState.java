package io.batchmill.connectors.source;

import io.batchmill.wire.StoredFormat;
import io.batchmill.wire.WireReader;
import io.batchmill.wire.WireWritable;
import io.batchmill.wire.WireWriter;
import java.util.List;

/**
 * What a checkpoint keeps of the {@link FeedEnumerator}. Offsets and ticks are in the splits, which
 * the readers keep.
 *
 * @param splitIds the ids of all splits found so far, assigned or not
 * @param drained whether the planner has planned the last batch of a bounded input
 */
record EnumeratorState(
    List<String> splitIds, List<InputSplit> unassigned, boolean drained, InputIdentity identity)
    implements WireWritable {
  /** The splits inside are read by this version, so it must equal that of {@link InputSplit}. */
  static final StoredFormat FORMAT = new StoredFormat("input coordinator", 2);

  static EnumeratorState initial(List<InputSplit> splits, InputIdentity identity) {
    return new EnumeratorState(
        splits.stream().map(InputSplit::splitId).toList(), splits, false, identity);
  }

  @Override
  public void write(WireWriter out) {
    out.putAll(splitIds, out::putText).putAll(unassigned).putFlag(drained).put(identity);
  }

  static EnumeratorState read(WireReader in) {
    return new EnumeratorState(
        in.getAll(WireReader::getText),
        in.getAll(InputSplit::read),
        in.getFlag(),
        in.version() >= 2 ? InputIdentity.read(in) : InputIdentity.UNKNOWN);
  }
}
