package io.batchmill.counts;

import io.batchmill.batch.Note;
import io.batchmill.input.Warning;
import io.batchmill.wire.WireReader;
import io.batchmill.wire.WireWritable;
import io.batchmill.wire.WireWriter;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * Named counts, with any warnings and rejected rows, that an operator sends downstream to be added
 * up for the whole feed. Checkpoints store the names, and metrics and the summary show them.
 */
public final class Counts implements WireWritable {
  public static final String READ = "read";
  public static final String ACCEPTED = "accepted";
  public static final String SKIPPED = "skipped";
  public static final String REJECTED = "rejected";
  public static final String LATE = "late";
  public static final String BATCHES = "batches";

  public static final String BATCH_BYTES = "batch_bytes";

  /** Rows that went into batches, once for each epoch. */
  public static final String BATCHED = "batched";

  /** Rows that {@code remainder: drop} left out. */
  public static final String DROPPED = "dropped";

  /** Set once the last batch of a bounded input has been planned. */
  public static final String ENDED = "ended";

  /** The prefix of counts that appear in neither the metrics nor the summary. */
  public static final String INTERNAL = "internal/";

  /** How much of the input's files has been read, in bytes on disk. */
  public static final String FILE_BYTES = INTERNAL + "file_bytes";

  /** The counts that every feed reports, even while they are 0. */
  public static final List<String> ALWAYS_REPORTED =
      List.of(READ, ACCEPTED, SKIPPED, REJECTED, LATE, BATCHES);

  private final SortedMap<String, Long> byName = new TreeMap<>();
  private final List<Note> rejections = new ArrayList<>();
  private final Map<String, Warning> warnings = new LinkedHashMap<>();
  private String inputDescription = "";

  public void add(String name, long count) {
    if (count != 0) {
      byName.merge(name, count, Long::sum);
    }
  }

  /**
   * Rejects a row that was already counted as accepted. The operator that adds up the counts
   * publishes the rejection.
   */
  public void rejectAccepted(Note rejection) {
    add(ACCEPTED, -1);
    add(REJECTED, 1);
    rejections.add(rejection);
  }

  public List<Note> rejections() {
    return Collections.unmodifiableList(rejections);
  }

  /** Keeps the first warning of each cause. */
  public void warn(Warning warning) {
    warnings.putIfAbsent(warning.cause(), warning);
  }

  public Collection<Warning> warnings() {
    return Collections.unmodifiableCollection(warnings.values());
  }

  public void describeInput(String line) {
    inputDescription = line;
  }

  /** A line that describes the input. Only the first counts of each reader have one. */
  public String inputDescription() {
    return inputDescription;
  }

  public boolean isEmpty() {
    return byName.isEmpty() && warnings.isEmpty();
  }

  public long get(String name) {
    return byName.getOrDefault(name, 0L);
  }

  public SortedMap<String, Long> byName() {
    return Collections.unmodifiableSortedMap(byName);
  }

  /** Writes the counts alone, which is the part that checkpoints keep. */
  public void writeCounts(WireWriter out) {
    out.putAll(byName.entrySet(), count -> out.putText(count.getKey()).putLong(count.getValue()));
  }

  public static Counts readCounts(WireReader in) {
    Counts counts = new Counts();
    in.getMap(WireReader::getText, WireReader::getLong).forEach(counts::add);
    if (in.version() == 1) {
      // Format 1 went on with a list of rejections, which was always empty.
      in.getAll(Note::read);
    }
    return counts;
  }

  @Override
  public void write(WireWriter out) {
    out.put(this::writeCounts).putAll(rejections);
    out.putAll(warnings(), warning -> out.putText(warning.cause()).putText(warning.text()));
    out.putText(inputDescription);
  }

  public static Counts read(WireReader in) {
    Counts counts = readCounts(in);
    counts.rejections.addAll(in.getAll(Note::read));
    in.getAll(each -> new Warning(each.getText(), each.getText())).forEach(counts::warn);
    counts.describeInput(in.getText());
    return counts;
  }
}
