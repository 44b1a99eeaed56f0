package io.batchmill.ingest;

import io.batchmill.batch.Note;
import io.batchmill.block.RowBlock;
import io.batchmill.block.RowBlockBuilder;
import io.batchmill.counts.Counts;
import io.batchmill.counts.DiagnosticCounts;
import io.batchmill.dictionary.DictionarySlice;
import io.batchmill.feed.Feed;
import io.batchmill.feed.InputDefinition;
import io.batchmill.input.Fields;
import io.batchmill.input.InputDescription;
import io.batchmill.input.Rejection;
import io.batchmill.window.LatePolicy;
import io.batchmill.window.Windows;
import it.unimi.dsi.fastutil.longs.Long2ObjectOpenHashMap;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Sorts parsed records into blocks by tick, and counts each as accepted, skipped or rejected. */
public final class ParsedRecordsBuilder {
  private static final int FULL_SIZE = 1 << 15;

  private final Feed feed;
  private final InputDefinition input;
  private final Feed.RowReader reader;
  private final Windows windows;
  private final LatePolicy latePolicy;
  private final Long2ObjectOpenHashMap<RowBlockBuilder> blocks = new Long2ObjectOpenHashMap<>();
  private final SuspectTimeCounter suspectTimes;

  /** Becomes null once it has been sent, which is with the first records that had a row. */
  private @Nullable InputDescription description = new InputDescription();

  private List<Note> rejected = new ArrayList<>();
  private Counts counts = new Counts();
  private RowBlockBuilder.Capacity capacity = RowBlockBuilder.Capacity.NONE;
  private long accepted;
  private long skipped;
  private long late;
  private long size;

  public ParsedRecordsBuilder(Feed feed) {
    this(feed, LatePolicy.KEEP);
  }

  public ParsedRecordsBuilder(Feed feed, LatePolicy latePolicy) {
    this(feed, feed.inputs().get(0), latePolicy);
  }

  public ParsedRecordsBuilder(Feed feed, InputDefinition input, LatePolicy latePolicy) {
    this.input = input;
    this.latePolicy = latePolicy;
    this.feed = feed;
    this.reader = feed.newReader(input);
    this.windows = feed.settings().windows();
    this.suspectTimes = new SuspectTimeCounter(input);
  }

  /** Tells the topic, or the path of the file, that the next records are from. */
  public void setOrigin(String topicOrFile) {
    reader.setOrigin(topicOrFile);
  }

  /** Returns the time of a row that has neither a field nor a Kafka timestamp for it. */
  public long timeIfAbsent(Fields fields) throws Rejection {
    return reader.timeIfAbsent(fields);
  }

  /** Adds a record's rows to a tick. Returns false if the feed's settings leave the record out. */
  public boolean accept(Fields fields, long tick, long time, long position) throws Rejection {
    if (description != null) {
      description.parsed(fields);
    }
    boolean isLate = tick > time && windows.start(tick) != windows.start(time);
    if (isLate && latePolicy == LatePolicy.REJECT) {
      rejectIfUsable(fields, tick, time, position);
      skip();
      return false;
    }
    RowBlockBuilder block = blocks.get(tick);
    if (block == null) {
      block =
          new RowBlockBuilder(feed.columnCount(), feed.listColumnCount(), capacity).inTick(tick);
      capacity = RowBlockBuilder.Capacity.NONE;
      blocks.put(tick, block);
    }
    int before = block.estimatedSize();
    block.startRecord(time, position);
    if (!reader.read(fields, block, counts)) {
      skip();
      return false;
    }
    size += block.estimatedSize() - before;
    accepted++;
    suspectTimes.observe(time, fields);
    if (description != null) {
      description.accepted(time);
    }
    if (isLate) {
      late++;
    }
    return true;
  }

  /**
   * Rejects a record for being late, unless it would be skipped or rejected for another reason
   * anyway.
   */
  private void rejectIfUsable(Fields fields, long tick, long time, long position) throws Rejection {
    RowBlockBuilder unused =
        new RowBlockBuilder(
                feed.columnCount(), feed.listColumnCount(), RowBlockBuilder.Capacity.NONE)
            .inTick(windows.start(time));
    unused.startRecord(time, position);
    if (reader.read(fields, unused, new Counts())) {
      throw new Rejection(
          "it is late: its time is %s, and the first open window starts at %s; allow for more disorder (out-of-order), or set late: keep"
              .formatted(Instant.ofEpochMilli(time), Instant.ofEpochMilli(windows.start(tick))));
    }
  }

  public void skip() {
    skipped++;
    size++;
  }

  public void reject(String position, String reason, String record) {
    rejected.add(Note.rejected(position, input.qualify(reason), record));
    size += 8 + Math.min(record.length(), Note.LONGEST_RECORD) / 8;
  }

  /** The counts and warnings that the next {@link #take} returns. */
  public Counts counts() {
    return counts;
  }

  public boolean isEmpty() {
    return accepted + skipped + rejected.size() == 0 && counts.isEmpty();
  }

  public boolean isFull() {
    return size >= FULL_SIZE;
  }

  /** Hands over what has been added, and starts afresh. */
  public ParsedRecords take() {
    counts.add(Counts.READ, accepted + skipped + rejected.size());
    counts.add(Counts.ACCEPTED, accepted);
    counts.add(Counts.SKIPPED, skipped);
    counts.add(Counts.REJECTED, rejected.size());
    counts.add(Counts.LATE, late);
    counts.add(DiagnosticCounts.ofInput(DiagnosticCounts.ROWS, input.index()), accepted);
    suspectTimes.moveTo(counts);
    if (description != null && (accepted > 0 || description.line().isPresent())) {
      description.line().map(input::qualify).ifPresent(counts::describeInput);
      description = null;
    }
    ParsedRecords parsed =
        new ParsedRecords(new ArrayList<>(), new ArrayList<>(), rejected, counts);
    blocks.forEach(
        (tick, block) -> {
          if (block.estimatedSize() > 0) {
            capacity = block.capacity().rows() > capacity.rows() ? block.capacity() : capacity;
            RowBlock rows = new RowBlock(tick, block.table(), DictionarySlice.NONE);
            parsed.blocks().add(rows);
            parsed.keys().add(block.keys(tick, rows.blockId()));
          }
        });
    blocks.clear();
    rejected = new ArrayList<>();
    counts = new Counts();
    accepted = 0;
    skipped = 0;
    late = 0;
    size = 0;
    return parsed;
  }
}
