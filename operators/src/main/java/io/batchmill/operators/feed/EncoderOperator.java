package io.batchmill.operators.feed;

import io.batchmill.batch.Batch;
import io.batchmill.counts.Counts;
import io.batchmill.feed.FeedSettings;
import io.batchmill.kernel.Kernels;
import io.batchmill.planner.BatchEncoder;
import io.batchmill.planner.PlannedBatch;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.IOUtils;

/** Runs a feed's {@link BatchEncoder}. */
final class EncoderOperator extends AbstractStreamOperator<Batch>
    implements OneInputStreamOperator<PlannedBatch, Batch> {
  private static final long serialVersionUID = 1L;

  private final BatchEncoder encoder;
  private final FeedSettings settings;
  private transient Kernels kernels;

  EncoderOperator(BatchEncoder encoder, FeedSettings settings) {
    this.encoder = encoder;
    this.settings = settings;
  }

  @Override
  public void open() {
    kernels = new KernelMetrics(FeedMetrics.of(this, settings)).open(settings.kernels());
  }

  @Override
  public void processElement(StreamRecord<PlannedBatch> planned) {
    Counts counts = new Counts();
    Batch batch = encoder.encode(planned.getValue(), kernels, counts);
    counts.add(Counts.BATCH_BYTES, batch.bytes().length);
    output.collect(new StreamRecord<>(batch));
    FeedMessages.sendCounts(output, counts);
  }

  @Override
  public void close() throws Exception {
    IOUtils.closeQuietly(kernels);
    super.close();
  }
}
