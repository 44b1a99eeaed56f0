package io.batchmill.connectors.source;

import io.batchmill.block.RowBlock;
import io.batchmill.feed.FeedSettings;
import io.batchmill.feed.InputDefinition;
import io.batchmill.ingest.ParsedRecords;
import io.batchmill.ingest.ParsedRecordsBuilder;
import io.batchmill.input.Fields;
import io.batchmill.input.Rejection;
import io.batchmill.input.TimestampUnit;
import io.batchmill.input.Warning;
import java.time.Instant;
import java.util.OptionalLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Parses records, gives each row its time, tick and position, and emits the rows in blocks,
 * together with the rejected records and the counts.
 */
final class RecordEmitter {
  static final long NO_TIMESTAMP = -1;

  private final ParsedRecordsBuilder builder;
  private final FeedSettings settings;
  private final InputDefinition definition;
  private final InputRole role;
  private final long firstPosition;
  private final TimeOptions timeOptions;
  private final boolean inAnyOrder;
  private Consumer<ParsedRecords> out = parsed -> {};
  private @Nullable ScanListener listener;

  /** A Kafka record or a line of a file. Its parts are computed only when they are asked for. */
  interface RawRecord {
    /** Parses the record. Returns null for one to skip, such as a tombstone. */
    @Nullable Fields fields() throws Rejection;

    /** The Kafka offset, or the number of the line. */
    long offset();

    long timestamp();

    /** Says where a person can find the record, such as {@code edges/0@17}. */
    String place();

    String raw();
  }

  RecordEmitter(InputConnector input) {
    this.builder = new ParsedRecordsBuilder(input.feed, input.definition, input.timeOptions.late());
    this.definition = input.definition;
    this.role = input.role;
    this.firstPosition = definition.firstPosition(input.feed.inputs().size());
    this.settings = input.feed.settings();
    this.timeOptions = input.timeOptions;
    // Files are read whole before their first batch, so none of their rows is late.
    this.inAnyOrder = input instanceof FileInput || settings.windows().isGlobal();
  }

  void setOutput(Consumer<ParsedRecords> destination) {
    out = destination;
  }

  void setListener(ScanListener listener) {
    this.listener = listener;
  }

  /** Adds the rows of a record to the current block, and returns whether any was accepted. */
  boolean emit(InputSplit split, RawRecord record) {
    Fields fields;
    try {
      fields = record.fields();
    } catch (Rejection e) {
      reject(split, record.place(), e, record.raw());
      return false;
    }
    if (fields == null) {
      skip();
      return false;
    }
    if (listener != null) {
      listener.parsed(fields);
    }
    builder.setOrigin(split.name);
    boolean textWritten = false;
    boolean accepted = false;
    for (int row = 1; ; row++) {
      try {
        accepted |= accept(split, record, fields);
      } catch (Rejection e) {
        // The text of a record with many rows is written out only with its first rejected row.
        reject(
            split,
            row == 1 ? record.place() : record.place() + ", row " + row,
            e,
            textWritten ? "" : record.raw());
        textWritten = true;
      }
      if (builder.isFull()) {
        flush();
      }
      if (!fields.nextRow()) {
        return accepted;
      }
      split.extraRows++;
    }
  }

  private boolean accept(InputSplit split, RawRecord record, Fields fields) throws Rejection {
    OptionalLong given = fields.time(definition.timeUnit());
    long time =
        given.isEmpty() && record.timestamp() == NO_TIMESTAMP
            ? builder.timeIfAbsent(fields)
            : time(given, record.timestamp());
    if (!role.covers(time)) {
      warnOfLostDelete(split, fields, time);
      skip();
      split.anyUsable = true;
      return false;
    }
    long tick =
        inAnyOrder
            ? settings.windows().start(time)
            : split.ticks.tick(settings.windows(), timeOptions.outOfOrder(), time);
    long position =
        firstPosition + RowBlock.position(split.rank, record.offset() + split.extraRows);
    boolean accepted = builder.accept(fields, tick, time, position);
    if (listener != null && accepted) {
      listener.accepted(record.place(), position, time, fields);
    } else if (listener != null) {
      listener.skipped();
    }
    if (accepted && !inAnyOrder) {
      if (time > split.ticks.highestTime()) {
        split.highestTimeOffset = record.offset();
      }
      split.ticks.observe(time, tick);
    } else if (accepted) {
      split.ticks.observeTick(tick);
    }
    split.anyUsable = true;
    return accepted;
  }

  private void skip() {
    builder.skip();
    if (listener != null) {
      listener.skipped();
    }
  }

  /** Debezium gives a delete the time of its old row, which may be from long before. */
  private void warnOfLostDelete(InputSplit split, Fields fields, long time) throws Rejection {
    if (time < role.from()
        && split.ticks.highestTime() > role.from() + timeOptions.outOfOrder()
        && "delete".equalsIgnoreCase(fields.text("op"))) {
      warn(
          new Warning(
              "delete-before-backfill",
              "a delete among the live rows is skipped, as its time is before input.backfill.until;"
                  + " time each row by its change, as with {time: source.ts_ms} in input.fields"));
    }
  }

  private long time(OptionalLong field, long timestamp) throws Rejection {
    if (field.isEmpty()) {
      if (timestamp > TimestampUnit.LAST) {
        throw new Rejection(
            "the record's Kafka timestamp, "
                + timestamp
                + ", is past the year 9999; it must be in milliseconds");
      }
      return Math.max(timestamp, 0);
    }
    long time = field.getAsLong();
    if (timestamp != NO_TIMESTAMP && time - timestamp > timeOptions.maxAhead()) {
      throw new Rejection(
          "'time' is "
              + Instant.ofEpochMilli(time)
              + ", which is more than max-ahead after the record's Kafka timestamp, "
              + Instant.ofEpochMilli(timestamp)
              + "; check the clock and input.time-unit");
    }
    return time;
  }

  private void reject(InputSplit split, String place, Rejection rejection, String raw) {
    if (listener != null) {
      listener.rejected(place, definition.qualify(rejection.reason()));
    }
    builder.reject(place, rejection.reason(), raw);
    if (split.firstRejection.isEmpty()) {
      split.firstRejection = place + ": " + definition.qualify(rejection.reason());
    }
    if (builder.isFull()) {
      flush();
    }
  }

  void warn(Warning warning) {
    builder.counts().warn(definition.qualify(warning));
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
