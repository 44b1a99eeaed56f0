package io.batchmill.connectors.source;

import java.util.Map;
import org.apache.flink.api.connector.source.SourceEvent;

/** The source event by which a reader reports the statuses that have changed, by split id. */
record StatusEvent(Map<String, SplitStatus> statuses) implements SourceEvent {}
