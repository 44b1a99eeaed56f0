package io.batchmill.text;

import io.batchmill.dictionary.IdSpace;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The settings of a text feed.
 *
 * @param fields where a record may have its sentence; the first that it has is read
 * @param tokenizer null to split text at white space and number it with the vocabulary
 */
public record TextSettings(
    List<String> fields,
    @Nullable Tokenizer tokenizer,
    IdSpace vocabulary,
    int padId,
    int unknownId,
    BatchShape shape,
    Overlong overlong,
    Labels labels,
    int ignoreLabel,
    Layout layout)
    implements Serializable {
  /** What becomes of a sentence that is longer than the widest bucket. */
  public enum Overlong {
    SPLIT,
    TRUNCATE,
    REJECT
  }

  /** Whether a position's label is its own token or the next one. */
  public enum Labels {
    ALIGNED,
    SHIFTED
  }

  /** The order of the batch axis, N, and the time axis, T. */
  public enum Layout {
    NT,
    TN
  }
}
