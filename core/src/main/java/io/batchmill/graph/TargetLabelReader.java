package io.batchmill.graph;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.batchmill.block.RowBlockBuilder;
import io.batchmill.counts.ClassCount;
import io.batchmill.counts.Counts;
import io.batchmill.dictionary.IdSpace;
import io.batchmill.input.Fields;
import io.batchmill.input.Rejection;
import io.batchmill.input.Warning;
import io.batchmill.labelled.LabelEncoding;
import io.batchmill.labelled.LabelReader;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads the labels of the tasks {@code edge} and {@code node}, and counts their classes. */
final class TargetLabelReader {
  private static final int MAX_REMEMBERED_CLASSES = 1 << 10;

  private final LabelReader labels;
  private final LabelEncoding encoding;
  private final List<String> splits;
  private final int space;

  /** Numbers the first classes that this reader sees, which are counted by name. */
  private final Map<String, Integer> classes = new HashMap<>();

  TargetLabelReader(GraphFeed feed) {
    TargetSettings targets = feed.graph().targets();
    this.labels = new LabelReader(targets.filter(), targets.encoding());
    this.encoding = targets.encoding();
    this.splits = feed.settings().splits().names();
    this.space = GraphIdSpaces.indexOf(feed.graph(), GraphFeed.LABEL_SPACE);
  }

  /** Returns null for a label that {@code label-type} leaves out. */
  @Nullable String read(Fields fields, Counts counts) throws Rejection {
    String label = labels.read(fields);
    if (label == null) {
      counts.add("filtered", 1);
      counts.warn(
          new Warning(
              "filtered labels",
              "the label "
                  + Rejection.quote(fields.required("label"))
                  + " is not of the label-type, so its row is no target; filtered counts such rows"));
    } else {
      IdSpace.checkKeyLength("label", label.getBytes(UTF_8).length);
    }
    return label;
  }

  void write(String label, int split, RowBlockBuilder block, Counts counts) {
    block.set(
        EdgeColumns.LABEL,
        encoding == LabelEncoding.DENSE
            ? block.key(space, label.getBytes(UTF_8), true)
            : encoding.value(label));
    if (encoding != LabelEncoding.NUMBER) {
      if (classes.size() < MAX_REMEMBERED_CLASSES) {
        classes.putIfAbsent(label, classes.size());
      }
      counts.add(
          ClassCount.of(
                  splits.get(split), classes.getOrDefault(label, MAX_REMEMBERED_CLASSES), label)
              .name(),
          1);
    }
  }
}
