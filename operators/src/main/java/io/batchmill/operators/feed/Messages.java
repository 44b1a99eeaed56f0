package io.batchmill.operators.feed;

import io.batchmill.batch.Batch;
import io.batchmill.batch.Note;
import io.batchmill.dictionary.Ids;
import io.batchmill.dictionary.Keys;
import io.batchmill.feed.Tally;
import io.batchmill.operators.wire.WireType;
import io.batchmill.plan.Ticket;
import io.batchmill.window.Intake;
import io.batchmill.window.Rows;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.operators.Output;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.OutputTag;

/** The types and side outputs that the stages of every feed share. */
public final class Messages {
  public static final TypeInformation<Intake> INTAKE = new WireType<>(Intake.class, Intake::read);
  public static final TypeInformation<Rows> ROWS = new WireType<>(Rows.class, Rows::read);
  public static final OutputTag<Tally> TALLIES =
      new OutputTag<>("tallies", new WireType<>(Tally.class, Tally::read));

  static final TypeInformation<Ids> IDS = new WireType<>(Ids.class, Ids::read);
  static final TypeInformation<Ticket> TICKET = new WireType<>(Ticket.class, Ticket::read);
  static final OutputTag<Keys> KEYS =
      new OutputTag<>("keys", new WireType<>(Keys.class, Keys::read));
  static final OutputTag<Note> NOTES = new OutputTag<>("notes", FeedStreams.NOTE);
  static final OutputTag<Batch> ENDS = new OutputTag<>("ends", FeedStreams.BATCH);

  private Messages() {}

  /** Sends counts to the ledger, if there are any. */
  public static void report(Output<?> output, Tally tally) {
    if (!tally.isEmpty()) {
      output.collect(TALLIES, new StreamRecord<>(tally));
    }
  }
}
