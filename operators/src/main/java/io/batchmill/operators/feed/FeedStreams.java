package io.batchmill.operators.feed;

import io.batchmill.PublicApi;
import io.batchmill.batch.Batch;
import io.batchmill.batch.Note;
import io.batchmill.operators.serialization.WireTypeInfo;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.datastream.DataStream;

/**
 * The output streams of a feed.
 *
 * @param batches in any order, but the steps ahead of a checkpoint barrier have no gaps. When a
 *     bounded input ends, each split has one end marker, which may overtake its last batches
 * @param notes dictionary entries in the order of their making, each ahead of the barrier that
 *     follows the first batch to use it; rejected records; and a summary when the input ends
 */
@PublicApi
public record FeedStreams(DataStream<Batch> batches, DataStream<Note> notes) {
  public static final TypeInformation<Batch> BATCH = new WireTypeInfo<>(Batch.class, Batch::read);
  public static final TypeInformation<Note> NOTE = new WireTypeInfo<>(Note.class, Note::read);
}
