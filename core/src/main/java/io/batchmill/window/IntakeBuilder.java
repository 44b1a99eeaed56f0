package io.batchmill.window;

import io.batchmill.batch.Note;
import io.batchmill.dictionary.Excerpt;
import io.batchmill.feed.Evidence;
import io.batchmill.feed.Feed;
import io.batchmill.feed.Tally;
import io.batchmill.input.Fields;
import io.batchmill.input.InputDescription;
import io.batchmill.input.Rejection;
import it.unimi.dsi.fastutil.longs.Long2ObjectOpenHashMap;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Sorts parsed records into blocks by tick, and accounts for every one of them. */
public final class IntakeBuilder {
  private static final int FULL_WEIGHT = 1 << 15;

  private final Feed feed;
  private final Feed.Reader reader;
  private final Windows windows;
  private final Late lateRows;
  private final Long2ObjectOpenHashMap<BlockBuilder> blocks = new Long2ObjectOpenHashMap<>();
  private final TimeEvidence times;

  /** Null once it has gone out, with the first intake that had a row. */
  private @Nullable InputDescription description = new InputDescription();

  private List<Note> rejected = new ArrayList<>();
  private Tally tally = new Tally();
  private BlockBuilder.Room room = BlockBuilder.Room.NONE;
  private long accepted;
  private long skipped;
  private long late;
  private long weight;

  public IntakeBuilder(Feed feed) {
    this(feed, Late.KEEP);
  }

  public IntakeBuilder(Feed feed, Late lateRows) {
    this.lateRows = lateRows;
    this.feed = feed;
    this.reader = feed.newReader();
    this.windows = feed.settings().windows();
    this.times = new TimeEvidence(feed.settings().times());
  }

  /** Adds a row to a tick; false if the feed was asked to leave such rows out. */
  public boolean accept(Fields fields, long tick, long time, long position) throws Rejection {
    if (description != null) {
      description.parsed(fields);
    }
    boolean isLate = tick > time && windows.start(tick) != windows.start(time);
    if (isLate && lateRows == Late.REJECT) {
      rejectIfUsable(fields, tick, time, position);
      skip();
      return false;
    }
    BlockBuilder block = blocks.get(tick);
    if (block == null) {
      block = new BlockBuilder(feed.columns(), feed.lists(), room);
      room = BlockBuilder.Room.NONE;
      blocks.put(tick, block);
    }
    int before = block.weight();
    block.startRecord(time, position);
    if (!reader.read(fields, block, tally)) {
      skip();
      return false;
    }
    weight += block.weight() - before;
    accepted++;
    times.saw(time, fields);
    if (description != null) {
      description.accepted(time);
    }
    if (isLate) {
      late++;
    }
    return true;
  }

  /** A late row that is skipped or broken anyway keeps that verdict. */
  private void rejectIfUsable(Fields fields, long tick, long time, long position) throws Rejection {
    BlockBuilder unused = new BlockBuilder(feed.columns(), feed.lists(), BlockBuilder.Room.NONE);
    unused.startRecord(time, position);
    if (reader.read(fields, unused, new Tally())) {
      throw new Rejection(
          "it is late: its time is %s, and the first open window starts at %s; allow for more disorder (out-of-order), or set late: keep"
              .formatted(Instant.ofEpochMilli(time), Instant.ofEpochMilli(windows.start(tick))));
    }
  }

  public void skip() {
    skipped++;
    weight++;
  }

  public void reject(String position, String reason, String record) {
    rejected.add(Note.rejected(position, reason, record));
    weight += 8 + Math.min(record.length(), Note.LONGEST_RECORD) / 8;
  }

  /** The counts and warnings that go out with the next intake. */
  public Tally tally() {
    return tally;
  }

  public boolean isEmpty() {
    return accepted + skipped + rejected.size() == 0 && tally.isEmpty();
  }

  public boolean isFull() {
    return weight >= FULL_WEIGHT;
  }

  /** Hands over what has been added, and starts afresh. */
  public Intake take() {
    tally.add(Tally.READ, accepted + skipped + rejected.size());
    tally.add(Tally.ACCEPTED, accepted);
    tally.add(Tally.SKIPPED, skipped);
    tally.add(Tally.REJECTED, rejected.size());
    tally.add(Tally.LATE, late);
    tally.add(Evidence.ROWS, accepted);
    times.moveTo(tally);
    if (description != null && (accepted > 0 || description.line().isPresent())) {
      description.line().ifPresent(tally::describeInput);
      description = null;
    }
    Intake intake = new Intake(new ArrayList<>(), new ArrayList<>(), rejected, tally);
    blocks.forEach(
        (tick, block) -> {
          if (block.weight() > 0) {
            room = block.room().rows() > room.rows() ? block.room() : room;
            Rows rows = new Rows(tick, block.table(), Excerpt.NONE);
            intake.blocks().add(rows);
            intake.keys().add(block.keys(tick, rows.blockId()));
          }
        });
    blocks.clear();
    rejected = new ArrayList<>();
    tally = new Tally();
    accepted = 0;
    skipped = 0;
    late = 0;
    weight = 0;
    return intake;
  }
}
