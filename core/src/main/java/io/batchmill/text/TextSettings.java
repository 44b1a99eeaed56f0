package io.batchmill.text;

import io.batchmill.dictionary.IdSpace;
import java.io.Serializable;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The settings of a text feed.
 *
 * @param fields where a record may have its sentence; the first that it has is read
 * @param tokenizer null to split text at white space and number it with the vocabulary
 * @param specialIds the tokens that may close a sentence, such as {@code [SEP]} and the end token
 */
public record TextSettings(
    List<String> fields,
    @Nullable Tokenizer tokenizer,
    IdSpace vocabulary,
    int padId,
    int unknownId,
    @Nullable EndToken endToken,
    Set<Long> specialIds,
    ChatTemplates chatTemplates,
    BatchShape shape,
    Overlong overlong,
    TrainOn trainOn,
    Labels labels,
    int ignoreLabel,
    Layout layout,
    @Nullable Mix mix)
    implements Serializable {
  /** Whether a row may hold several sentences, which then need their positions and offsets. */
  public boolean sharesRows() {
    return shape.packed() || layout == Layout.FLAT;
  }

  /**
   * The token that ends each plain text or completion.
   *
   * @param id -1 without a tokenizer, as the dictionary then numbers it like any word
   */
  public record EndToken(String text, int id) implements Serializable {}

  /** What becomes of a sentence that is longer than the widest bucket. */
  public enum Overlong {
    SPLIT,
    TRUNCATE,
    TRUNCATE_KEEP_CLOSING,
    REJECT
  }

  /** Which tokens of a completion's or a conversation's record get labels. */
  public enum TrainOn {
    ANSWERS,
    ALL
  }

  /** Whether a position's label is its own token or the next one. */
  public enum Labels {
    ALIGNED,
    SHIFTED
  }

  /** The order of the batch axis, N, and the time axis, T; or one row without padding. */
  public enum Layout {
    NT,
    TN,
    FLAT;

    /** How a batch's metadata spells it. */
    String metadata() {
      return this == FLAT ? "flat" : name();
    }
  }
}
