package io.batchmill.input;

import java.io.Serializable;
import java.util.List;
import java.util.Set;

/**
 * The names of the fields that a feed reads.
 *
 * @param all every field
 * @param positional the fields that columns 1, 2, ... hold in a table that does not name them
 * @param optional fields whose column a table may lack, though other feeds need it
 */
public record FieldNames(List<String> all, List<String> positional, Set<String> optional)
    implements Serializable {
  public FieldNames(List<String> all, List<String> positional) {
    this(all, positional, Set.of());
  }
}
