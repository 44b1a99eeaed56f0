package io.batchmill.operators.feed;

import io.batchmill.ingest.ParsedRecords;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.jspecify.annotations.Nullable;

/**
 * The input of a {@link FeedTopology}.
 *
 * @param records carries the watermarks that {@link Windows} describes
 * @param sourceUid the uid of the source that listens to {@link PlannerReport}s, if there is one
 */
public record FeedInput(
    DataStream<ParsedRecords> records,
    @Nullable String sourceUid,
    SavedSettings settings,
    FirstReleaseState firstRelease) {}
