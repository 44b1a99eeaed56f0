/**
 * Event time. {@link Windows} defines windows, panes and ticks, and {@link TickAssigner} gives each
 * row of a partition its tick.
 */
package io.batchmill.window;
