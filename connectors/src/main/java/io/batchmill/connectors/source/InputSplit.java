package io.batchmill.connectors.source;

import io.batchmill.window.TickAssigner;
import io.batchmill.wire.StoredFormat;
import io.batchmill.wire.WireReader;
import io.batchmill.wire.WireWritable;
import io.batchmill.wire.WireWriter;
import org.apache.flink.api.connector.source.SourceSplit;

/**
 * A source split: a partition of a topic, or a part of a file, and how far it has been read. Only
 * the task thread changes it. It has nothing to do with a feed's splits into train, val and test.
 */
final class InputSplit implements SourceSplit, WireWritable {
  static final StoredFormat FORMAT = new StoredFormat("input partition", 3);
  static final long NO_STOPPING_OFFSET = Long.MAX_VALUE;
  static final int UNKNOWN = -1;

  /** The {@link InputRole#number} of what reads it. */
  final int input;

  /** The topic, or the file's path. */
  final String name;

  /** The number of the Kafka partition, or of the file's part. Most files are one part. */
  final int partition;

  /** The split's place among its input's splits, which is part of each row's position. */
  final int rank;

  /** The first offset that is not to be read. */
  final long stoppingOffset;

  /** The first offset or line that has not been read. */
  long nextOffset;

  /**
   * The leader epoch of the records just before {@link #nextOffset}. Kafka needs it to detect a
   * truncated log.
   */
  int leaderEpoch = UNKNOWN;

  /** The offset of the record that has the highest time. */
  long highestTimeOffset = UNKNOWN;

  /**
   * How many more rows than records were read. A record may hold many rows, and each needs its own
   * position, so positions run ahead of offsets by this much.
   */
  long extraRows;

  boolean finished;

  /** What the parser needs to go on after a restore, such as a table's header. */
  String parserState = "";

  /** Whether any row was accepted or skipped, rather than rejected. */
  boolean anyUsable;

  String firstRejection = "";
  TickAssigner ticks = new TickAssigner();

  InputSplit(
      int input, String name, int partition, int rank, long nextOffset, long stoppingOffset) {
    this.input = input;
    this.name = name;
    this.partition = partition;
    this.rank = rank;
    this.nextOffset = nextOffset;
    this.stoppingOffset = stoppingOffset;
  }

  @Override
  public String splitId() {
    // Two inputs may read the same topic or file.
    return (input == 0 ? "" : input + ":") + name + "/" + partition;
  }

  static String nameIn(String splitId) {
    return splitId.substring(0, splitId.lastIndexOf('/')).replaceFirst("^\\d+:", "");
  }

  InputSplit copy() {
    return read(FORMAT.open(FORMAT.write(this)));
  }

  @Override
  public void write(WireWriter out) {
    out.putInt(input)
        .putText(name)
        .putInt(partition)
        .putInt(rank)
        .putLong(nextOffset)
        .putLong(stoppingOffset);
    out.putLong(extraRows)
        .putFlag(finished)
        .putText(parserState)
        .putFlag(anyUsable)
        .putText(firstRejection)
        .put(ticks);
    out.putInt(leaderEpoch).putLong(highestTimeOffset);
  }

  static InputSplit read(WireReader in) {
    InputSplit split =
        new InputSplit(
            in.version() >= 3 ? in.getInt() : 0,
            in.getText(),
            in.getInt(),
            in.getInt(),
            in.getLong(),
            in.getLong());
    split.extraRows = in.getLong();
    split.finished = in.getFlag();
    split.parserState = in.getText();
    split.anyUsable = in.getFlag();
    split.firstRejection = in.getText();
    split.ticks = TickAssigner.read(in);
    if (in.version() >= 2) {
      split.leaderEpoch = in.getInt();
      split.highestTimeOffset = in.getLong();
    }
    return split;
  }
}
