package io.batchmill.connectors.sink;

import io.batchmill.batch.Batch;
import io.batchmill.batch.Note;
import io.batchmill.operators.feed.FeedStreams;
import io.batchmill.options.OptionReader;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.functions.co.CoMapFunction;
import org.apache.flink.types.Either;

/** Publishes a feed to a folder, through one subtask that sees both batches and notes. */
final class FolderOutput implements OutputConnector {
  private final OptionReader options;
  private final FolderLayout folder;
  private final List<String> splits;
  private final EarlierOutput earlier;
  private final String runId = UUID.randomUUID().toString();
  private boolean mirrorsFeatures;

  FolderOutput(OptionReader options, Path folderOfJobFile, List<String> splits) {
    String dir = options.requiredText("dir");
    if (dir.isBlank() || dir.matches("\\w+://.*") || dir.indexOf('\0') >= 0) {
      throw options.error("dir", "must be the path of a local or mounted folder");
    } else if (options.has("partitions")) {
      throw options.error("partitions", "applies to a topic, not to a folder");
    }
    this.options = options;
    this.folder = new FolderLayout(folderOfJobFile.resolve(dir).toAbsolutePath().normalize());
    this.splits = List.copyOf(splits);
    this.earlier = new EarlierOutput(folder, this.splits);
  }

  @Override
  public OutputConnector mirroringFeatures(long history) {
    mirrorsFeatures = true;
    return this;
  }

  @Override
  public Closeable lock() throws IOException {
    FolderLock lock = new FolderLock(folder);
    try {
      lock.acquire(runId);
      return lock;
    } catch (IOException e) {
      throw folder.cannotWrite(e);
    }
  }

  @Override
  public void prepare(boolean resuming) {
    try {
      if (!resuming && Files.isDirectory(folder.root())) {
        refuseEarlierRun();
      }
      folder.create(splits);
    } catch (IOException e) {
      throw new UncheckedIOException(folder.cannotWrite(e).getMessage(), e);
    }
  }

  @Override
  public OutputLocation location() {
    Map<String, String> batches = new LinkedHashMap<>();
    splits.forEach(split -> batches.put(split, folder.file(split).toString()));
    return new OutputLocation(
        batches,
        folder.file(FolderLayout.DICTIONARY).toString(),
        folder.file(FolderLayout.REJECTED).toString(),
        Optional.of(new OutputLocation.Features(folder.file(FolderLayout.FEATURES).toString(), 0)),
        Optional.of(folder.file(FolderLayout.SUMMARY)));
  }

  @Override
  public void requireUnused() throws IOException {
    if (Files.isDirectory(folder.root())) {
      refuseEarlierRun();
    }
  }

  @Override
  public void requireReplaceable() throws IOException {
    Path features = folder.file(FolderLayout.FEATURES);
    if (mirrorsFeatures && features.toFile().length() > 0 && !earlier.holdsMirroredFeatures()) {
      throw options.error(
          "dir",
          "feature-delivery: mirror would write over %s, which no run has written. Move it, or choose another folder"
              .formatted(features));
    }
  }

  @Override
  public void deleteEarlierRun() throws IOException {
    try {
      earlier.delete();
    } catch (IOException e) {
      throw folder.cannotWrite(e);
    }
  }

  private void refuseEarlierRun() throws IOException {
    requireReplaceable();
    boolean batches = earlier.holdsBatches();
    Path dictionary = folder.file(FolderLayout.DICTIONARY);
    if (batches || (Files.exists(dictionary) && Files.size(dictionary) > 0)) {
      throw options.error(
          "dir",
          "%s already holds %s of an earlier run. Resume that run from its state, choose another folder, empty this one, or replace it with run --overwrite"
              .formatted(folder.root(), batches ? "batches" : "the dictionary"));
    }
  }

  @Override
  public void attach(String feed, FeedStreams streams) {
    streams
        .batches()
        .connect(streams.notes())
        .map(new Merge(), Types.EITHER(FeedStreams.BATCH, FeedStreams.NOTE))
        .name(feed + ": gather batches and notes")
        .uid(feed + "/publish-gather")
        .setParallelism(1)
        .sinkTo(new FolderSink(folder.root().toString(), splits, runId))
        .name(feed + ": publish files")
        .setDescription("Stages files, and renames them with each checkpoint")
        .uid(feed + "/publish-files")
        .setParallelism(1);
  }

  @Override
  public String describe() {
    return "folder " + folder.root();
  }

  private static final class Merge implements CoMapFunction<Batch, Note, Either<Batch, Note>> {
    private static final long serialVersionUID = 1L;

    @Override
    public Either<Batch, Note> map1(Batch batch) {
      return Either.Left(batch);
    }

    @Override
    public Either<Batch, Note> map2(Note note) {
      return Either.Right(note);
    }
  }
}
