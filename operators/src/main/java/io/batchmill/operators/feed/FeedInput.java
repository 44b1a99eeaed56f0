package io.batchmill.operators.feed;

import io.batchmill.ingest.ParsedRecords;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.jspecify.annotations.Nullable;

/**
 * What a feed's stages start from.
 *
 * @param records with the watermarks that {@link Windows} describes
 * @param sourceUid the source that listens to {@link PlannerReport}s, if there is one
 */
public record FeedInput(
    DataStream<ParsedRecords> records, @Nullable String sourceUid, SavedSettings settings) {}
