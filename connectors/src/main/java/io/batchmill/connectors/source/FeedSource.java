package io.batchmill.connectors.source;

import io.batchmill.ingest.ParsedRecords;
import io.batchmill.operators.serialization.StoredSerializer;
import java.util.List;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.core.io.SimpleVersionedSerializer;

/**
 * The Flink source of a feed. It declares itself unbounded, even for a file, and stays open after
 * its last record until the planner has planned the last batch. That keeps checkpoints going while
 * the batches are published.
 */
final class FeedSource implements Source<ParsedRecords, InputSplit, EnumeratorState> {
  private static final long serialVersionUID = 1L;

  private final List<InputConnector> inputs;
  private final byte[] stateAtSubmission;

  FeedSource(List<InputConnector> inputs) {
    this.inputs = inputs;
    this.stateAtSubmission = EnumeratorState.FORMAT.write(EnumeratorState.initial(inputs));
  }

  /** Describes the input as it was when the job was submitted. */
  private EnumeratorState stateAtSubmission() {
    return EnumeratorState.read(EnumeratorState.FORMAT.open(stateAtSubmission));
  }

  @Override
  public Boundedness getBoundedness() {
    return Boundedness.CONTINUOUS_UNBOUNDED;
  }

  @Override
  public SourceReader<ParsedRecords, InputSplit> createReader(SourceReaderContext context) {
    return new FeedSourceReader(
        inputs,
        stateAtSubmission().inputs().stream().map(input -> input.identity().files()).toList(),
        context);
  }

  @Override
  public SplitEnumerator<InputSplit, EnumeratorState> createEnumerator(
      SplitEnumeratorContext<InputSplit> context) {
    return restoreEnumerator(context, stateAtSubmission());
  }

  @Override
  public SplitEnumerator<InputSplit, EnumeratorState> restoreEnumerator(
      SplitEnumeratorContext<InputSplit> context, EnumeratorState state) {
    return new FeedEnumerator(inputs, context, state, stateAtSubmission());
  }

  @Override
  public SimpleVersionedSerializer<InputSplit> getSplitSerializer() {
    return new StoredSerializer<>(InputSplit.FORMAT, InputSplit::read);
  }

  @Override
  public SimpleVersionedSerializer<EnumeratorState> getEnumeratorCheckpointSerializer() {
    return new StoredSerializer<>(EnumeratorState.FORMAT, EnumeratorState::read);
  }
}
