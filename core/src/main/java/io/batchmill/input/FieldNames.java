package io.batchmill.input;

import java.io.Serializable;
import java.util.List;

/**
 * The names of the fields that a feed reads.
 *
 * @param all every field
 * @param positional the fields that columns 1, 2, ... hold in a table that does not name them
 */
public record FieldNames(List<String> all, List<String> positional) implements Serializable {}
