package io.batchmill.graph;

import io.batchmill.input.TimestampUnit;
import io.batchmill.labelled.Balance;
import io.batchmill.labelled.LabelEncoding;
import io.batchmill.labelled.LabelFilter;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Says what a graph feed predicts, and where its targets come from.
 *
 * @param timeUnit that of the input of targets; null if the adds are the targets
 * @param nodeType the type of the targets of {@link Task#NODE}
 * @param labelled false if the batches are for inference
 * @param history how many milliseconds before its window's start a given {@code as-of} may lie
 * @param excludesByRow whether a target that gives {@code as-of} hides by id, and others by pair
 */
public record TargetSettings(
    Task task,
    @Nullable TimestampUnit timeUnit,
    int nodeType,
    boolean labelled,
    LabelFilter filter,
    LabelEncoding encoding,
    Balance balance,
    long history,
    boolean excludesByRow)
    implements Serializable {
  /** The field of the moment of a prediction. To overlook it would show the model the future. */
  public static final List<String> AS_OF_SPELLINGS = List.of("as-of", "as_of", "as of", "asOf");

  /** What is predicted: whether there is an edge, an edge's label, or a node's. */
  public enum Task {
    LINK,
    EDGE,
    NODE
  }

  /** Whether the targets have an input of their own, so that the adds only build the graph. */
  public boolean areSeparate() {
    return timeUnit != null;
  }

  /** Whether the labels are classes or numbers, and not the 0 and 1 of links. */
  public boolean haveValues() {
    return labelled && task != Task.LINK;
  }

  /** Whether the dictionary numbers the labels. */
  public boolean haveDenseLabels() {
    return haveValues() && encoding == LabelEncoding.DENSE;
  }
}
