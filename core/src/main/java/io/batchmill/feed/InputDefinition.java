package io.batchmill.feed;

import io.batchmill.block.RowBlock;
import io.batchmill.input.FieldNames;
import io.batchmill.input.TimestampUnit;
import io.batchmill.input.Warning;
import io.batchmill.options.OptionReader;
import java.io.Serializable;
import java.util.List;
import java.util.regex.Matcher;
import java.util.stream.Stream;

/**
 * What a feed expects of one of its inputs.
 *
 * @param index 0 for the key {@code input}, and counts up for a graph feed's other inputs
 * @param path the keys that lead from the feed's options to those of the input
 * @param makesBatches whether its rows are cut into batches, and not only joined to others
 */
public record InputDefinition(
    int index,
    List<String> path,
    FieldNames fieldNames,
    TimestampUnit timeUnit,
    boolean makesBatches)
    implements Serializable {
  public static final List<String> MAIN = List.of("input");

  /** The most inputs that a feed may have beside {@code input}. */
  public static final int MAX_OTHERS = 64;

  private static final int RANKS = 1 << 19;

  /**
   * How many ranks the input's files or partitions may have. The first input has all from 0 up, and
   * the others share the negative ones, so that no two rows of a feed have the same position.
   */
  public int rankCount(int inputs) {
    return index == 0 ? RANKS : RANKS / MAX_OTHERS * (MAX_OTHERS / (inputs - 1));
  }

  /** The lowest position of the input's rows, in a feed with this many inputs. */
  public long firstPosition(int inputs) {
    return RowBlock.position(-index * rankCount(inputs), 0);
  }

  /** The same input, as its backfill's options and messages know it. */
  public InputDefinition ofBackfill(Backfill backfill) {
    List<String> inner = Stream.concat(path.stream(), Stream.of(Backfill.KEY)).toList();
    return new InputDefinition(index, inner, fieldNames, backfill.timeUnit(), makesBatches);
  }

  /** The dotted path, as messages give it. */
  public String key() {
    return String.join(".", path);
  }

  /** Returns the options at the end of a path. */
  public static OptionReader optionsAt(List<String> path, OptionReader feed) {
    OptionReader options = feed;
    for (String key : path) {
      options = options.mapping(key);
    }
    return options;
  }

  /** Makes a message name this input, and point to its keys in place of those of {@code input}. */
  public String qualify(String message) {
    return path.equals(MAIN)
        ? message
        : key()
            + ": "
            + message.replaceAll("\\binput\\.(?=[a-z])", Matcher.quoteReplacement(key() + "."));
  }

  /** Qualifies a warning, so that each input's is logged. */
  public Warning qualify(Warning warning) {
    return new Warning(qualify(warning.cause()), qualify(warning.text()));
  }
}
