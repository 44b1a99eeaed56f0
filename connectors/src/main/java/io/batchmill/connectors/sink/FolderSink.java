package io.batchmill.connectors.sink;

import io.batchmill.batch.Batch;
import io.batchmill.batch.Note;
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
 * Stages files between checkpoints, and moves them into place when one completes.
 *
 * @param run the name under which its writers claim the folder
 */
record FolderSink(String root, List<String> splits, String run)
    implements Sink<Either<Batch, Note>>,
        SupportsWriterState<Either<Batch, Note>, FolderProgress>,
        SupportsCommitter<Delivery> {
  @Override
  public FolderWriter createWriter(WriterInitContext context) throws IOException {
    return restoreWriter(context, List.of());
  }

  @Override
  public FolderWriter restoreWriter(WriterInitContext context, Collection<FolderProgress> state)
      throws IOException {
    return new FolderWriter(
        folder(), splits, run, state.stream().findAny().orElse(FolderProgress.NONE));
  }

  @Override
  public Committer<Delivery> createCommitter(CommitterInitContext context) {
    return new FolderCommitter(folder());
  }

  @Override
  public SimpleVersionedSerializer<FolderProgress> getWriterStateSerializer() {
    return new StoredSerializer<>(FolderProgress.FORMAT, FolderProgress::read);
  }

  @Override
  public SimpleVersionedSerializer<Delivery> getCommittableSerializer() {
    return new StoredSerializer<>(Delivery.FORMAT, Delivery::read);
  }

  private Folder folder() {
    return new Folder(Path.of(root));
  }
}
