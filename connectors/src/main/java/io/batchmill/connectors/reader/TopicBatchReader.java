package io.batchmill.connectors.reader;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.api.common.time.Deadline;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/** The batches of one topic: joins parts, and merges the partitions into step order. */
public final class TopicBatchReader implements BatchReader {
  private static final long NONE_LEFT = Long.MAX_VALUE;

  /** What one partition has delivered so far. */
  private static final class Lane {
    final ByteArrayOutputStream parts = new ByteArrayOutputStream();
    int nextPart;
    long lastStep = -1;
    boolean ended;

    /** Its steps below this one are known to be deleted, and are passed over. */
    long oldest;
  }

  private final String topic;
  private final TopicRecordReader records;
  private final Map<Integer, Lane> lanes = new HashMap<>();
  private final Map<Long, byte[]> ahead = new HashMap<>();
  private long step;
  private long lastStep = -1;
  private long highest = -1;
  private long end = -1;

  /** The partition count that steps are spread by; 0 until a record has told it. */
  private long spread;

  /**
   * @param fromOldest whether to pass over what retention has deleted, rather than fail
   */
  public TopicBatchReader(Map<String, String> kafka, String topic, boolean fromOldest) {
    this.topic = topic;
    this.records = new TopicRecordReader(kafka, topic);
    if (fromOldest) {
      try {
        records.trimmedPartitions().forEach(partition -> lane(partition).oldest = NONE_LEFT);
        records.catchUp(partition -> lane(partition).oldest == NONE_LEFT, this::take);
      } catch (RuntimeException e) {
        records.close();
        throw e;
      }
    }
  }

  @Override
  public Optional<byte[]> next(Duration wait) {
    Deadline deadline = Deadline.fromNow(wait);
    while (!ahead.containsKey(step) && !ended()) {
      records.fetchOnly(this::needed);
      records.poll().forEach(this::take);
      requireNoGap();
      if (!deadline.hasTimeLeft()) {
        break;
      }
    }
    if (!ahead.containsKey(step)) {
      return Optional.empty();
    }
    lastStep = step++;
    return Optional.ofNullable(ahead.remove(lastStep));
  }

  @Override
  public long lastStep() {
    return lastStep;
  }

  @Override
  public boolean startIsDeleted() {
    return lanes.values().stream().anyMatch(lane -> lane.oldest > 0);
  }

  @Override
  public boolean ended() {
    return step == end;
  }

  @Override
  public boolean caughtUp() {
    requireNoGap();
    return ended() || (!ahead.containsKey(step) && records.caughtUp(this::needed));
  }

  @Override
  public void close() {
    records.close();
  }

  /** A partition that is ahead waits, so that memory does not grow with the lead. */
  private boolean needed(int partition) {
    return lane(partition).lastStep <= step;
  }

  private Lane lane(int partition) {
    return lanes.computeIfAbsent(partition, unused -> new Lane());
  }

  private void take(ConsumerRecord<byte[], byte[]> record) {
    Lane lane = lane(record.partition());
    long steps = header(record, "end", -1);
    if (steps >= 0) {
      if (end >= 0 && end != steps) {
        throw broken("the end markers disagree: " + end + " and " + steps + " steps");
      }
      end = steps;
      lane.ended = true;
    } else {
      takePart(record, lane);
    }
    if (end >= 0 && lane.lastStep >= end) {
      throw broken("step " + lane.lastStep + " lies beyond the end marker");
    }
  }

  private void takePart(ConsumerRecord<byte[], byte[]> record, Lane lane) {
    long its = number(record.key(), record);
    long part = header(record, "part", 0);
    spread = header(record, "partitions", records.partitions());
    if (record.value() == null || spread == 0) {
      throw notABatch(record);
    }
    if (lane.oldest == NONE_LEFT) {
      // Retention may have taken a batch's first parts only.
      if (part > 0 || its < step) {
        return;
      }
      lane.oldest = its;
    }
    if (part != lane.nextPart || (part > 0 && its != lane.lastStep)) {
      long incomplete = lane.nextPart > 0 ? lane.lastStep : its;
      throw broken("a part of step " + incomplete + " is missing or repeated");
    }
    if (part == 0 && (its < step || ahead.containsKey(its))) {
      throw broken("step " + its + " is repeated");
    }
    if (its < lane.lastStep) {
      throw broken("step " + its + " comes after step " + lane.lastStep);
    }
    lane.lastStep = its;
    highest = Math.max(highest, its);
    lane.parts.writeBytes(record.value());
    if (++lane.nextPart >= header(record, "parts", 1)) {
      ahead.put(its, lane.parts.toByteArray());
      lane.parts.reset();
      lane.nextPart = 0;
    }
  }

  /** Steps ascend within a partition, so one that its partition has passed will never come. */
  private void requireNoGap() {
    while (step < owner().oldest && step < Math.max(end, highest)) {
      step++;
    }
    if (!ended() && !ahead.containsKey(step) && (owner().ended || owner().lastStep > step)) {
      throw broken("step " + step + " is missing");
    }
  }

  private Lane owner() {
    return lane(spread == 0 ? 0 : (int) (step % spread));
  }

  private long header(ConsumerRecord<byte[], byte[]> record, String name, long otherwise) {
    Header header = record.headers().lastHeader(name);
    return header == null ? otherwise : number(header.value(), record);
  }

  private long number(byte @Nullable [] decimal, ConsumerRecord<byte[], byte[]> record) {
    String text = decimal == null ? "" : new String(decimal, UTF_8);
    if (!text.matches("\\d{1,18}")) {
      throw notABatch(record);
    }
    return Long.parseLong(text);
  }

  private IllegalStateException notABatch(ConsumerRecord<byte[], byte[]> record) {
    return broken(
        "the record at offset "
            + record.offset()
            + " of partition "
            + record.partition()
            + " is not a batch");
  }

  private IllegalStateException broken(String problem) {
    return new IllegalStateException("topic " + topic + ": " + problem);
  }
}
