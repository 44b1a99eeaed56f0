package io.batchmill.input;

import java.io.Serializable;

/**
 * A sign that a feed's batches are not what its user wants. A feed logs one warning for each cause.
 *
 * @param cause one of a small set of words, never the user's own text
 * @param text what was seen, and the option that helps
 */
public record Warning(String cause, String text) implements Serializable {}
