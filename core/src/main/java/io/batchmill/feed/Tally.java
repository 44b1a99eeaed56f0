package io.batchmill.feed;

import io.batchmill.batch.Note;
import io.batchmill.wire.Wire;
import io.batchmill.wire.WireReader;
import io.batchmill.wire.WireWriter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;

/** Counts by name, which a feed's stages send to its ledger. */
public final class Tally implements Wire {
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

  /** The counts that every feed reports, even while they are 0. */
  public static final List<String> ALWAYS =
      List.of(READ, ACCEPTED, SKIPPED, REJECTED, LATE, BATCHES);

  private final SortedMap<String, Long> counts = new TreeMap<>();
  private final List<Note> rejections = new ArrayList<>();

  public void add(String name, long count) {
    if (count != 0) {
      counts.merge(name, count, Long::sum);
    }
  }

  /** Rejects a row that was counted as accepted. The ledger publishes the note. */
  public void rejectAccepted(Note rejection) {
    add(ACCEPTED, -1);
    add(REJECTED, 1);
    rejections.add(rejection);
  }

  public List<Note> rejections() {
    return Collections.unmodifiableList(rejections);
  }

  public long get(String name) {
    return counts.getOrDefault(name, 0L);
  }

  public SortedMap<String, Long> counts() {
    return Collections.unmodifiableSortedMap(counts);
  }

  /** The part that is stored. */
  public void writeCounts(WireWriter out) {
    out.putAll(counts.entrySet(), count -> out.putText(count.getKey()).putLong(count.getValue()));
  }

  public static Tally readCounts(WireReader in) {
    Tally tally = new Tally();
    in.getMap(WireReader::getText, WireReader::getLong).forEach(tally::add);
    if (in.version() == 1) {
      // Format 1 went on with a list of rejections, which was always empty.
      in.getAll(Note::read);
    }
    return tally;
  }

  @Override
  public void write(WireWriter out) {
    out.put(this::writeCounts).putAll(rejections);
  }

  public static Tally read(WireReader in) {
    Tally tally = readCounts(in);
    tally.rejections.addAll(in.getAll(Note::read));
    return tally;
  }
}
