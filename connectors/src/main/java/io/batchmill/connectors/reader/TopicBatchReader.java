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

/**
 * Reads the batches of one topic: it joins their parts, and merges the partitions into step order.
 */
public final class TopicBatchReader implements BatchReader {
  /** Stands for the oldest step of a trimmed partition until a whole batch is found in it. */
  private static final long NONE_LEFT = Long.MAX_VALUE;

  /** What one partition has delivered so far. */
  private static final class PartitionState {
    final ByteArrayOutputStream parts = new ByteArrayOutputStream();
    int nextPart;
    long lastStep = -1;
    boolean ended;

    /** The partition's steps below this one are known to be deleted, and are passed over. */
    long oldest;
  }

  private final String topic;
  private final TopicRecordReader records;
  private final Map<Integer, PartitionState> states = new HashMap<>();
  private final Map<Long, byte[]> ahead = new HashMap<>();
  private long step;
  private long lastStep = -1;
  private long highest = -1;
  private long end = -1;

  /** The partition count that steps are spread by; 0 until a record has told it. */
  private long partitionCount;

  /**
   * @param fromOldest whether to pass over what retention has deleted, rather than fail
   */
  public TopicBatchReader(Map<String, String> kafka, String topic, boolean fromOldest) {
    this.topic = topic;
    this.records = new TopicRecordReader(kafka, topic);
    if (fromOldest) {
      try {
        records.trimmedPartitions().forEach(partition -> stateOf(partition).oldest = NONE_LEFT);
        records.catchUp(partition -> stateOf(partition).oldest == NONE_LEFT, this::take);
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
    return states.values().stream().anyMatch(state -> state.oldest > 0);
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
    return stateOf(partition).lastStep <= step;
  }

  private PartitionState stateOf(int partition) {
    return states.computeIfAbsent(partition, unused -> new PartitionState());
  }

  private void take(ConsumerRecord<byte[], byte[]> record) {
    PartitionState state = stateOf(record.partition());
    long steps = header(record, "end", -1);
    if (steps >= 0) {
      if (end >= 0 && end != steps) {
        throw invalid("the end markers disagree: " + end + " and " + steps + " steps");
      }
      end = steps;
      state.ended = true;
    } else {
      takePart(record, state);
    }
    if (end >= 0 && state.lastStep >= end) {
      throw invalid("step " + state.lastStep + " lies beyond the end marker");
    }
  }

  private void takePart(ConsumerRecord<byte[], byte[]> record, PartitionState state) {
    long recordStep = number(record.key(), record);
    long part = header(record, "part", 0);
    partitionCount = header(record, "partitions", records.partitions());
    if (record.value() == null || partitionCount == 0) {
      throw notABatch(record);
    }
    if (state.oldest == NONE_LEFT) {
      // Retention may have taken a batch's first parts only.
      if (part > 0 || recordStep < step) {
        return;
      }
      state.oldest = recordStep;
    }
    if (part != state.nextPart || (part > 0 && recordStep != state.lastStep)) {
      long incomplete = state.nextPart > 0 ? state.lastStep : recordStep;
      throw invalid("a part of step " + incomplete + " is missing or repeated");
    }
    if (part == 0 && (recordStep < step || ahead.containsKey(recordStep))) {
      throw invalid("step " + recordStep + " is repeated");
    }
    if (recordStep < state.lastStep) {
      throw invalid("step " + recordStep + " comes after step " + state.lastStep);
    }
    state.lastStep = recordStep;
    highest = Math.max(highest, recordStep);
    state.parts.writeBytes(record.value());
    if (++state.nextPart >= header(record, "parts", 1)) {
      ahead.put(recordStep, state.parts.toByteArray());
      state.parts.reset();
      state.nextPart = 0;
    }
  }

  /** Steps ascend within a partition, so one that its partition has passed will never come. */
  private void requireNoGap() {
    while (step < stateOfNextStep().oldest && step < Math.max(end, highest)) {
      step++;
    }
    if (!ended()
        && !ahead.containsKey(step)
        && (stateOfNextStep().ended || stateOfNextStep().lastStep > step)) {
      throw invalid("step " + step + " is missing");
    }
  }

  private PartitionState stateOfNextStep() {
    return stateOf(partitionCount == 0 ? 0 : (int) (step % partitionCount));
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
    return invalid(
        "the record at offset "
            + record.offset()
            + " of partition "
            + record.partition()
            + " is not a batch");
  }

  private IllegalStateException invalid(String problem) {
    return new IllegalStateException("topic " + topic + ": " + problem);
  }
}
