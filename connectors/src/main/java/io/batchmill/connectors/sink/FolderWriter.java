package io.batchmill.connectors.sink;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.batchmill.batch.Batch;
import io.batchmill.batch.Note;
import io.batchmill.operators.feed.CheckpointDemand;
import io.batchmill.operators.settings.SettingException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.zip.CRC32C;
import org.apache.flink.api.connector.sink2.CommittingSinkWriter;
import org.apache.flink.api.connector.sink2.StatefulSinkWriter;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.types.Either;
import org.apache.flink.util.IOUtils;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;
import org.jspecify.annotations.Nullable;

/**
 * Writes what arrives between two checkpoints to a {@link StagingFolder}, and makes one {@link
 * FolderCommittable} of it.
 */
final class FolderWriter
    implements StatefulSinkWriter<Either<Batch, Note>, FolderWriterState>,
        CommittingSinkWriter<Either<Batch, Note>, FolderCommittable> {
  private static final int SYNC_THREADS = 16;

  private final FolderLayout folder;
  private final FolderLock lock;
  private final CheckpointDemand checkpoint;
  private final ExecutorService syncThreads =
      Executors.newFixedThreadPool(SYNC_THREADS, new ExecutorThreadFactory("output-folder"));
  private final Map<String, Long> lengths;
  private final Map<String, Long> checksums;

  /** How many steps each split must have, judging by its highest step. */
  private final Map<String, Long> stepsExpected = new HashMap<>();

  /**
   * How many steps each split has according to its end marker, which may overtake the last batches.
   */
  private final Map<String, Long> stepsAtEnd = new HashMap<>();

  private FolderWriterState prepared;
  private String summary;
  private boolean last;
  private @Nullable StagingFolder staging;

  FolderWriter(
      FolderLayout folder,
      List<String> splits,
      String runId,
      FolderWriterState restored,
      CheckpointDemand checkpoint)
      throws IOException {
    this.checkpoint = checkpoint;
    this.folder = folder;
    lock = new FolderLock(folder);
    prepared = restored;
    lengths = new TreeMap<>(restored.lengths());
    checksums = new TreeMap<>(restored.checksums());
    summary = restored.summary();
    try {
      acquireLock(runId);
      refuseBatchesOfAnotherRun(splits);
      folder.create(splits);
      StagingFolder.clearFrom(folder, restored.committables());
      rollBack(splits);
    } catch (SettingException e) {
      IOUtils.closeQuietly(lock);
      throw new SuppressRestartsException(e);
    } catch (IOException e) {
      IOUtils.closeQuietly(lock);
      throw folder.cannotWrite(e);
    }
  }

  /**
   * If the folder is locked, a job that has written here before fails with a restart, because the
   * lock may belong to tasks of its previous run that are about to end.
   */
  private void acquireLock(String runId) throws IOException {
    try {
      lock.acquire(runId);
    } catch (SettingException e) {
      if (prepared.committables() > 0) {
        throw new IOException(e.getMessage());
      }
      throw e;
    }
  }

  /** Another run may have filled the folder since the client looked, or since the checkpoint. */
  private void refuseBatchesOfAnotherRun(List<String> splits) throws IOException {
    boolean foreign =
        splits.stream().allMatch(split -> prepared.length(split) == 0)
            && new EarlierOutput(folder, splits).holdsBatches();
    for (Map.Entry<String, Long> split : checksums.entrySet()) {
      Path latest = folder.batch(split.getKey(), prepared.length(split.getKey()) - 1);
      foreign |= Files.exists(latest) && checksum(Files.readAllBytes(latest)) != split.getValue();
    }
    if (foreign) {
      throw new SettingException(
          "%s holds batches that this job's state does not know, as when another run has written there. Choose another output.dir, or empty this one and start anew"
              .formatted(folder.root()));
    }
  }

  private static long checksum(byte[] batch) {
    CRC32C checksum = new CRC32C();
    checksum.update(batch);
    return checksum.getValue();
  }

  /**
   * Removes the lines and the summary that are newer than the state, because they will be written
   * again.
   */
  private void rollBack(List<String> splits) throws IOException {
    if (summary.isEmpty()) {
      Files.deleteIfExists(folder.file(FolderLayout.SUMMARY));
    }
    for (String name : FolderLayout.LINE_FILES) {
      if (name.equals(FolderLayout.FEATURES)
          && !new EarlierOutput(folder, splits).holdsMirroredFeatures()) {
        continue;
      }
      try (FileChannel file = FileChannel.open(folder.file(name), StandardOpenOption.WRITE)) {
        file.truncate(prepared.length(name));
      }
    }
  }

  @Override
  public void write(Either<Batch, Note> element, Context context)
      throws IOException, InterruptedException {
    checkpoint.ask();
    try {
      if (element.isLeft()) {
        add(element.left());
      } else {
        add(element.right());
      }
    } catch (IOException e) {
      throw folder.cannotWrite(e);
    }
  }

  private void add(Batch batch) throws IOException, InterruptedException {
    if (batch.isEnd()) {
      stepsAtEnd.put(batch.split(), batch.step());
      return;
    } else if (batch.step() < prepared.length(batch.split())) {
      throw new IllegalStateException(
          "step " + batch.step() + " of " + batch.split() + " came twice");
    }
    staging().add(batch);
    lengths.merge(batch.split(), 1L, Long::sum);
    if (stepsExpected.merge(batch.split(), batch.step() + 1, Math::max) == batch.step() + 1) {
      checksums.put(batch.split(), checksum(batch.bytes()));
    }
  }

  private void add(Note note) throws IOException {
    if (note.kind() == Note.Kind.SUMMARY) {
      summary = note.json();
      return;
    }
    String file =
        switch (note.kind()) {
          case DICTIONARY -> FolderLayout.DICTIONARY;
          case FEATURES -> FolderLayout.FEATURES;
          default -> FolderLayout.REJECTED;
        };
    byte[] line = (note.json() + "\n").getBytes(UTF_8);
    staging().addLine(file, line);
    lengths.merge(file, (long) line.length, Long::sum);
  }

  private StagingFolder staging() throws IOException {
    if (staging == null) {
      staging = new StagingFolder(folder, prepared.committables(), syncThreads);
    }
    return staging;
  }

  @Override
  public void flush(boolean endOfInput) {
    if (endOfInput) {
      checkpoint.ask();
    }
    last = endOfInput && !summary.isEmpty();
    if (endOfInput) {
      stepsAtEnd.forEach((split, steps) -> stepsExpected.merge(split, steps, Math::max));
    }
    stepsExpected.forEach(
        (split, expected) -> {
          if (!expected.equals(lengths.getOrDefault(split, 0L))) {
            throw new IllegalStateException(
                "a step of " + split + " below " + expected + " is missing at a checkpoint");
          }
        });
  }

  @Override
  public Collection<FolderCommittable> prepareCommit() throws IOException, InterruptedException {
    if (staging == null && !last) {
      return List.of();
    }
    try {
      if (last) {
        String pretty = new ObjectMapper().readTree(summary).toPrettyString() + "\n";
        staging().addSummary(pretty.getBytes(UTF_8));
      }
      staging().sync();
      lock.checkHeld();
    } catch (IOException e) {
      throw folder.cannotWrite(e);
    }
    FolderWriterState before = prepared;
    prepared =
        new FolderWriterState(
            before.committables() + 1, new TreeMap<>(lengths), new TreeMap<>(checksums), summary);
    FolderCommittable committable = new FolderCommittable(staging().name(), before, prepared, last);
    staging = null;
    return List.of(committable);
  }

  @Override
  public List<FolderWriterState> snapshotState(long checkpointId) {
    return List.of(
        new FolderWriterState(
            prepared.committables(), prepared.lengths(), prepared.checksums(), summary));
  }

  /** Never throws: Flink stops the whole TaskManager if a failed task cannot be closed. */
  @Override
  public void close() {
    syncThreads.shutdownNow();
    if (staging != null) {
      staging.discard();
    }
    IOUtils.closeQuietly(lock);
  }
}
