package io.batchmill.connectors.sink;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.batchmill.batch.Batch;
import io.batchmill.batch.Note;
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

/** Stages what arrives between two checkpoints as one {@link Delivery}. */
final class FolderWriter
    implements StatefulSinkWriter<Either<Batch, Note>, FolderProgress>,
        CommittingSinkWriter<Either<Batch, Note>, Delivery> {
  private static final int DISK_THREADS = 16;

  private final Folder folder;
  private final FolderClaim claim;
  private final ExecutorService disk =
      Executors.newFixedThreadPool(DISK_THREADS, new ExecutorThreadFactory("output-folder"));
  private final Map<String, Long> lengths;
  private final Map<String, Long> checksums;

  /** How many steps each split must have, judging by its highest step. */
  private final Map<String, Long> stepsDue = new HashMap<>();

  /** The same by its end marker, which may overtake the last batches. */
  private final Map<String, Long> stepsAtEnd = new HashMap<>();

  private FolderProgress delivered;
  private String summary;
  private boolean last;
  private @Nullable StagingFolder stage;

  FolderWriter(Folder folder, List<String> splits, String run, FolderProgress restored)
      throws IOException {
    this.folder = folder;
    claim = new FolderClaim(folder);
    delivered = restored;
    lengths = new TreeMap<>(restored.lengths());
    checksums = new TreeMap<>(restored.checksums());
    summary = restored.summary();
    try {
      takeClaim(run);
      refuseBatchesOfAnotherRun(splits);
      folder.create(splits);
      StagingFolder.clearFrom(folder, restored.deliveries());
      rewind();
    } catch (SettingException e) {
      IOUtils.closeQuietly(claim);
      throw new SuppressRestartsException(e);
    } catch (IOException e) {
      IOUtils.closeQuietly(claim);
      throw folder.cannotWrite(e);
    }
  }

  /**
   * A job that has written here may try again: the tasks of its former self may be about to end.
   */
  private void takeClaim(String run) throws IOException {
    try {
      claim.take(run);
    } catch (SettingException e) {
      if (delivered.deliveries() > 0) {
        throw new IOException(e.getMessage());
      }
      throw e;
    }
  }

  /** Another run may have filled the folder since the client looked, or since the checkpoint. */
  private void refuseBatchesOfAnotherRun(List<String> splits) throws IOException {
    boolean foreign =
        splits.stream().allMatch(split -> delivered.length(split) == 0) && folder.holdsBatches();
    for (Map.Entry<String, Long> split : checksums.entrySet()) {
      Path latest = folder.batch(split.getKey(), delivered.length(split.getKey()) - 1);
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

  /** Takes back lines and a summary that are newer than the state, and so will come again. */
  private void rewind() throws IOException {
    if (summary.isEmpty()) {
      Files.deleteIfExists(folder.file(Folder.SUMMARY));
    }
    for (String name : Folder.LINE_FILES) {
      try (FileChannel file = FileChannel.open(folder.file(name), StandardOpenOption.WRITE)) {
        file.truncate(delivered.length(name));
      }
    }
  }

  @Override
  public void write(Either<Batch, Note> element, Context context)
      throws IOException, InterruptedException {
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
    } else if (batch.step() < delivered.length(batch.split())) {
      throw new IllegalStateException(
          "step " + batch.step() + " of " + batch.split() + " came twice");
    }
    stage().add(batch);
    lengths.merge(batch.split(), 1L, Long::sum);
    if (stepsDue.merge(batch.split(), batch.step() + 1, Math::max) == batch.step() + 1) {
      checksums.put(batch.split(), checksum(batch.bytes()));
    }
  }

  private void add(Note note) throws IOException {
    if (note.kind() == Note.Kind.SUMMARY) {
      summary = note.json();
      return;
    }
    String file = note.kind() == Note.Kind.DICTIONARY ? Folder.DICTIONARY : Folder.REJECTED;
    byte[] line = (note.json() + "\n").getBytes(UTF_8);
    stage().addLine(file, line);
    lengths.merge(file, (long) line.length, Long::sum);
  }

  private StagingFolder stage() throws IOException {
    if (stage == null) {
      stage = new StagingFolder(folder, delivered.deliveries(), disk);
    }
    return stage;
  }

  @Override
  public void flush(boolean endOfInput) {
    last = endOfInput && !summary.isEmpty();
    if (endOfInput) {
      stepsAtEnd.forEach((split, steps) -> stepsDue.merge(split, steps, Math::max));
    }
    stepsDue.forEach(
        (split, due) -> {
          if (!due.equals(lengths.getOrDefault(split, 0L))) {
            throw new IllegalStateException(
                "a step of " + split + " below " + due + " is missing at a checkpoint");
          }
        });
  }

  @Override
  public Collection<Delivery> prepareCommit() throws IOException, InterruptedException {
    if (stage == null && !last) {
      return List.of();
    }
    try {
      if (last) {
        String pretty = new ObjectMapper().readTree(summary).toPrettyString() + "\n";
        stage().addSummary(pretty.getBytes(UTF_8));
      }
      stage().seal();
      claim.confirm();
    } catch (IOException e) {
      throw folder.cannotWrite(e);
    }
    FolderProgress before = delivered;
    delivered =
        new FolderProgress(
            before.deliveries() + 1, new TreeMap<>(lengths), new TreeMap<>(checksums), summary);
    Delivery delivery = new Delivery(stage().name(), before, delivered, last);
    stage = null;
    return List.of(delivery);
  }

  @Override
  public List<FolderProgress> snapshotState(long checkpointId) {
    return List.of(
        new FolderProgress(
            delivered.deliveries(), delivered.lengths(), delivered.checksums(), summary));
  }

  /** Never throws: Flink stops the whole TaskManager if a failed task cannot be closed. */
  @Override
  public void close() {
    disk.shutdownNow();
    if (stage != null) {
      stage.discard();
    }
    IOUtils.closeQuietly(claim);
  }
}
