package io.batchmill.connectors.source;

import io.batchmill.window.Windows;
import org.apache.flink.api.connector.source.SourceEvent;

/**
 * What the coordinator tells every reader.
 *
 * @param floor the first tick that is still open
 * @param wakings how often the input has woken from being wholly idle
 * @param finish whether the feed has planned its last batch, so that the readers may end
 */
record Directive(long floor, int wakings, boolean pause, boolean finish) implements SourceEvent {
  static final Directive NONE = new Directive(Long.MIN_VALUE, 0, false, false);

  /** The floor once a bounded input has ended. */
  static final long ALL_CLOSED = Windows.END + 1;
}
