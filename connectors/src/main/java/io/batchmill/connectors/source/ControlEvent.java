package io.batchmill.connectors.source;

import io.batchmill.window.Windows;
import org.apache.flink.api.connector.source.SourceEvent;

/**
 * The source event by which the enumerator controls every reader.
 *
 * @param minTick the first tick that is still open, so no row may get an earlier one
 * @param wakeUps how often a split has become active after all were idle
 * @param pause whether the planner has a backlog, so that the readers must stop reading
 * @param finish whether the feed has planned its last batch, so that the readers may end
 */
record ControlEvent(long minTick, int wakeUps, boolean pause, boolean finish)
    implements SourceEvent {
  static final ControlEvent NONE = new ControlEvent(Long.MIN_VALUE, 0, false, false);

  /** The minimum tick once a bounded input has ended. */
  static final long ALL_CLOSED = Windows.END + 1;
}
