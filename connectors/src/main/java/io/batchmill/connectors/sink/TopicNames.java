package io.batchmill.connectors.sink;

import io.batchmill.options.OptionReader;
import java.io.Serializable;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;

/** The names of one feed's topics. */
record TopicNames(String base, List<String> splits, boolean splitsSet, boolean hasFeatures)
    implements Serializable {
  private static final int MAX_NAME_LENGTH = 249;

  static TopicNames of(OptionReader output, List<String> splits, boolean splitsSet) {
    return checked(
        output,
        new TopicNames(output.requiredText("topic"), List.copyOf(splits), splitsSet, false));
  }

  TopicNames withFeatures(OptionReader output) {
    return checked(output, new TopicNames(base, splits, splitsSet, true));
  }

  private static TopicNames checked(OptionReader output, TopicNames topics) {
    if (!topics.base.matches("[\\w.-]+") || topics.base.matches("\\.\\.?")) {
      throw output.error(
          "topic", "'" + topics.base + "' is no topic name; use a-z, A-Z, 0-9, _, - and .");
    }
    for (String name : topics.all()) {
      if (name.length() > MAX_NAME_LENGTH) {
        throw output.error("topic", name + " is over " + MAX_NAME_LENGTH + " characters long");
      } else if (Collections.frequency(topics.all(), name) > 1) {
        throw output.error("topic", name + " cannot take batches; give that split another name");
      }
    }
    return topics;
  }

  String batches(String split) {
    return splitsSet ? base + "-" + split : base;
  }

  List<String> batches() {
    return splits.stream().map(this::batches).toList();
  }

  String dictionary() {
    return base + "-dictionary";
  }

  String rejected() {
    return base + "-rejected";
  }

  String features() {
    return base + "-features";
  }

  List<String> notes() {
    return hasFeatures
        ? List.of(dictionary(), rejected(), features())
        : List.of(dictionary(), rejected());
  }

  List<String> all() {
    return Stream.concat(batches().stream(), notes().stream()).toList();
  }
}
