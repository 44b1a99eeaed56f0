package io.batchmill.operators.feed;

import io.batchmill.dictionary.BlockIds;
import io.batchmill.dictionary.BlockKeys;
import io.batchmill.dictionary.Dictionary;
import io.batchmill.dictionary.IdSpace;
import io.batchmill.feed.Feed;
import io.batchmill.operators.state.KeyGroups;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** Runs a feed's {@link Dictionary}. */
final class DictionaryOperator extends AbstractStreamOperator<BlockIds>
    implements OneInputStreamOperator<BlockKeys, BlockIds> {
  private static final long serialVersionUID = 1L;

  private final Feed feed;
  private transient Dictionary dictionary;

  DictionaryOperator(Feed feed) {
    this.feed = feed;
  }

  @Override
  public void open() {
    dictionary = new Dictionary(feed.idSpaces(), KeyGroups.singleStore(this));
    MetricGroup metrics = FeedMetrics.of(this, feed.settings());
    for (IdSpace space : feed.idSpaces()) {
      if (space.audience() != IdSpace.Audience.LIST_LENGTH) {
        FeedMetrics.group(metrics, "space", space.name())
            .gauge("dictionary_entries", () -> dictionary.sizes().get(space.name()));
      }
    }
  }

  @Override
  public void processElement(StreamRecord<BlockKeys> keys) {
    dictionary.add(keys.getValue());
  }

  @Override
  public void processWatermark(Watermark mark) throws Exception {
    FeedLimitGuard.run(
        this,
        () ->
            dictionary.assignIds(
                mark.getTimestamp(),
                entry -> FeedMessages.sendNote(this, output, entry),
                ids -> output.collect(new StreamRecord<>(ids))));
    super.processWatermark(mark);
  }

  @Override
  public void snapshotState(StateSnapshotContext context) {
    dictionary.save();
  }
}
