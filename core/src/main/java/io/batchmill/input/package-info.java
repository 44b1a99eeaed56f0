/**
 * What input formats and feeds share. Start with {@link Fields}, the parsed record that a format
 * gives to a feed's reader. {@link Numbers} and {@link TimestampUnit} parse its values, and a
 * {@link Rejection} says why a record cannot be used.
 *
 * <p>A new input format goes into the module {@code formats}; see {@code io.batchmill.formats}.
 */
package io.batchmill.input;
