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
 * A feed's source. Flink is told that it never ends, even for a file: it stays open after its last
 * record until the planner has drained, so that checkpoints go on while the batches are published.
 */
final class FeedSource implements Source<ParsedRecords, Partition, Coordinator.State> {
  private static final long serialVersionUID = 1L;

  private final InputConnector input;
  private final byte[] firstState;

  FeedSource(InputConnector input, List<Partition> partitionsAtStart) {
    this.input = input;
    InputIdentity identity =
        input instanceof FileInput
            ? InputIdentity.ofFiles(partitionsAtStart)
            : InputIdentity.UNKNOWN;
    this.firstState =
        Coordinator.State.FORMAT.write(Coordinator.State.atStart(partitionsAtStart, identity));
  }

  /** The input as it was when the job was submitted. */
  private Coordinator.State firstState() {
    return Coordinator.State.read(Coordinator.State.FORMAT.open(firstState));
  }

  @Override
  public Boundedness getBoundedness() {
    return Boundedness.CONTINUOUS_UNBOUNDED;
  }

  @Override
  public SourceReader<ParsedRecords, Partition> createReader(SourceReaderContext context) {
    return new FeedReader(input, firstState().identity().files(), context);
  }

  @Override
  public SplitEnumerator<Partition, Coordinator.State> createEnumerator(
      SplitEnumeratorContext<Partition> context) {
    return restoreEnumerator(context, firstState());
  }

  @Override
  public SplitEnumerator<Partition, Coordinator.State> restoreEnumerator(
      SplitEnumeratorContext<Partition> context, Coordinator.State state) {
    return new Coordinator(input, context, state, firstState());
  }

  @Override
  public SimpleVersionedSerializer<Partition> getSplitSerializer() {
    return new StoredSerializer<>(Partition.FORMAT, Partition::read);
  }

  @Override
  public SimpleVersionedSerializer<Coordinator.State> getEnumeratorCheckpointSerializer() {
    return new StoredSerializer<>(Coordinator.State.FORMAT, Coordinator.State::read);
  }
}
