package io.batchmill.connectors.source;

import io.batchmill.block.RowBlock;
import io.batchmill.feed.FeedSettings;
import io.batchmill.ingest.ParsedRecords;
import io.batchmill.ingest.ParsedRecordsBuilder;
import io.batchmill.input.Fields;
import io.batchmill.input.Rejection;
import io.batchmill.input.TimestampUnit;
import io.batchmill.input.Warning;
import java.time.Instant;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Gives each row of a record its time, tick and position, and accepts, skips or rejects it. */
final class Admission {
  static final long NO_TIMESTAMP = -1;

  private final ParsedRecordsBuilder builder;
  private final FeedSettings settings;
  private final TimeRules rules;
  private final boolean inAnyOrder;
  private Consumer<ParsedRecords> out = parsed -> {};
  private @Nullable ScanListener observer;

  /** One record, looked at only as far as is needed. */
  interface Entry {
    /** Null for a record to skip. */
    @Nullable Fields fields() throws Rejection;

    /** Its offset or line. */
    long number();

    long timestamp();

    /** Where a person can find it. */
    String place();

    String raw();
  }

  /** Files are read whole before their first batch, so none of their rows is late. */
  Admission(InputConnector input, boolean inAnyOrder) {
    this.builder = new ParsedRecordsBuilder(input.feed, input.rules.late());
    this.settings = input.feed.settings();
    this.rules = input.rules;
    this.inAnyOrder = inAnyOrder || settings.windows().isGlobal();
  }

  void sendTo(Consumer<ParsedRecords> destination) {
    out = destination;
  }

  void showTo(ScanListener verdicts) {
    observer = verdicts;
  }

  /** Returns whether a row of the record was accepted, and so moved the partition's clock. */
  boolean admit(Partition partition, Entry entry) {
    Fields fields;
    try {
      fields = entry.fields();
    } catch (Rejection e) {
      reject(partition, entry.place(), e, entry.raw());
      return false;
    }
    if (fields == null) {
      builder.skip();
      if (observer != null) {
        observer.skipped();
      }
      return false;
    }
    if (observer != null) {
      observer.parsed(fields);
    }
    boolean recordShown = false;
    boolean accepted = false;
    for (int row = 1; ; row++) {
      try {
        accepted |= accept(partition, entry, fields);
      } catch (Rejection e) {
        // A record of many rows is written out once, not for each that is rejected.
        reject(
            partition,
            row == 1 ? entry.place() : entry.place() + ", row " + row,
            e,
            recordShown ? "" : entry.raw());
        recordShown = true;
      }
      if (builder.isFull()) {
        flush();
      }
      if (!fields.nextRow()) {
        return accepted;
      }
      partition.extraRows++;
    }
  }

  private boolean accept(Partition partition, Entry entry, Fields fields) throws Rejection {
    long time = time(fields.text("time"), entry.timestamp());
    long tick =
        inAnyOrder
            ? settings.windows().start(time)
            : partition.clock.tick(settings.windows(), rules.outOfOrder(), time);
    long position = RowBlock.position(partition.rank, entry.number() + partition.extraRows);
    boolean accepted = builder.accept(fields, tick, time, position);
    if (observer != null && accepted) {
      observer.accepted(entry.place(), position, time, fields);
    } else if (observer != null) {
      observer.skipped();
    }
    if (accepted && !inAnyOrder) {
      if (time > partition.clock.highestTime()) {
        partition.highestTimeOffset = entry.number();
      }
      partition.clock.observe(time, tick);
    }
    partition.anyUsable = true;
    return accepted;
  }

  private long time(@Nullable String text, long timestamp) throws Rejection {
    if (text == null) {
      if (timestamp > TimestampUnit.LAST) {
        throw new Rejection(
            "the record's Kafka timestamp, "
                + timestamp
                + ", is past the year 9999; it must be in milliseconds");
      }
      return Math.max(timestamp, 0);
    }
    long time = settings.timeUnit().parse(text);
    if (timestamp != NO_TIMESTAMP && time - timestamp > rules.maxAhead()) {
      throw new Rejection(
          "'time' is "
              + Instant.ofEpochMilli(time)
              + ", which is more than max-ahead after the record's Kafka timestamp, "
              + Instant.ofEpochMilli(timestamp)
              + "; check the clock and input.time-unit");
    }
    return time;
  }

  private void reject(Partition partition, String place, Rejection rejection, String raw) {
    if (observer != null) {
      observer.rejected(place, rejection.reason());
    }
    builder.reject(place, rejection.reason(), raw);
    if (partition.firstRejection.isEmpty()) {
      partition.firstRejection = place + ": " + rejection.reason();
    }
    if (builder.isFull()) {
      flush();
    }
  }

  void warn(Warning warning) {
    builder.counts().warn(warning);
  }

  void count(String name, long count) {
    builder.counts().add(name, count);
  }

  void flush() {
    if (!builder.isEmpty()) {
      out.accept(builder.take());
    }
  }
}
