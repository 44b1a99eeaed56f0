package io.batchmill.connectors.source;

import io.batchmill.wire.StoredFormat;
import io.batchmill.wire.WireReader;
import io.batchmill.wire.WireWritable;
import io.batchmill.wire.WireWriter;
import java.util.ArrayList;
import java.util.List;

/**
 * What a checkpoint keeps of the {@link FeedEnumerator}. Offsets and ticks are in the splits, which
 * the readers keep.
 *
 * @param drained whether the planner has planned the last batch of a bounded input
 */
record EnumeratorState(List<OfInput> inputs, List<InputSplit> unassigned, boolean drained)
    implements WireWritable {
  /** The splits inside are read by this version, so it must equal that of {@link InputSplit}. */
  static final StoredFormat FORMAT = new StoredFormat("input coordinator", 3);

  /**
   * What is kept of one of the feed's inputs.
   *
   * @param splitIds the ids of all its splits found so far, assigned or not
   */
  record OfInput(List<String> splitIds, InputIdentity identity) implements WireWritable {
    static OfInput initial(InputConnector input, List<InputSplit> splits) {
      return new OfInput(
          splits.stream().map(InputSplit::splitId).toList(),
          input instanceof FileInput ? InputIdentity.ofFiles(splits) : InputIdentity.UNKNOWN);
    }

    @Override
    public void write(WireWriter out) {
      out.putAll(splitIds, out::putText).put(identity);
    }

    static OfInput read(WireReader in) {
      return new OfInput(in.getAll(WireReader::getText), InputIdentity.read(in));
    }
  }

  /** Looks up the splits with which a job starts if it has no state. */
  static EnumeratorState initial(List<InputConnector> inputs) {
    List<OfInput> states = new ArrayList<>();
    List<InputSplit> all = new ArrayList<>();
    for (InputConnector input : inputs) {
      List<InputSplit> splits = input.initialSplits();
      states.add(OfInput.initial(input, splits));
      all.addAll(splits);
    }
    return new EnumeratorState(states, all, false);
  }

  @Override
  public void write(WireWriter out) {
    out.putAll(inputs).putAll(unassigned).putFlag(drained);
  }

  static EnumeratorState read(WireReader in) {
    if (in.version() >= 3) {
      return new EnumeratorState(
          in.getAll(OfInput::read), in.getAll(InputSplit::read), in.getFlag());
    }
    List<String> splitIds = in.getAll(WireReader::getText);
    List<InputSplit> unassigned = in.getAll(InputSplit::read);
    boolean drained = in.getFlag();
    InputIdentity identity = in.version() == 2 ? InputIdentity.read(in) : InputIdentity.UNKNOWN;
    return new EnumeratorState(List.of(new OfInput(splitIds, identity)), unassigned, drained);
  }
}
