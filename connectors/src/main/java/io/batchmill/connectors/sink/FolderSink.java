package io.batchmill.connectors.sink;

import io.batchmill.batch.Batch;
import io.batchmill.batch.Note;
import io.batchmill.operators.feed.CheckpointDemand;
import io.batchmill.operators.serialization.StoredSerializer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import org.apache.flink.api.connector.sink2.Committer;
import org.apache.flink.api.connector.sink2.CommitterInitContext;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SupportsCommitter;
import org.apache.flink.api.connector.sink2.SupportsWriterState;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.types.Either;

/**
 * The Flink sink that stages files between checkpoints, and moves them into place when one
 * completes.
 *
 * @param runId the id under which its writers take the {@link FolderLock}
 */
record FolderSink(String root, List<String> splits, String runId)
    implements Sink<Either<Batch, Note>>,
        SupportsWriterState<Either<Batch, Note>, FolderWriterState>,
        SupportsCommitter<FolderCommittable> {
  @Override
  public FolderWriter createWriter(WriterInitContext context) throws IOException {
    return restoreWriter(context, List.of());
  }

  @Override
  public FolderWriter restoreWriter(WriterInitContext context, Collection<FolderWriterState> state)
      throws IOException {
    return new FolderWriter(
        folder(),
        splits,
        runId,
        state.stream().findAny().orElse(FolderWriterState.NONE),
        new CheckpointDemand(context.getJobInfo().getJobId()));
  }

  @Override
  public Committer<FolderCommittable> createCommitter(CommitterInitContext context) {
    return new FolderCommitter(folder());
  }

  @Override
  public SimpleVersionedSerializer<FolderWriterState> getWriterStateSerializer() {
    return new StoredSerializer<>(FolderWriterState.FORMAT, FolderWriterState::read);
  }

  @Override
  public SimpleVersionedSerializer<FolderCommittable> getCommittableSerializer() {
    return new StoredSerializer<>(FolderCommittable.FORMAT, FolderCommittable::read);
  }

  private FolderLayout folder() {
    return new FolderLayout(Path.of(root));
  }
}
