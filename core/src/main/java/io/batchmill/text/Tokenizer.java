package io.batchmill.text;

import io.batchmill.input.Rejection;
import java.io.Serializable;

/** Turns text into the ids of a vocabulary that is known beforehand. */
public interface Tokenizer extends Serializable {
  /** Returns the ids, with the special tokens that the tokenizer puts around a text. */
  long[] encode(String text) throws Rejection;

  Encoding encodeWithOffsets(String text, boolean addSpecialTokens) throws Rejection;

  /**
   * Tokens, each with the range of the text's {@code char}s that it stands for. The special tokens
   * that the tokenizer added have an empty range at the text's start or end.
   */
  record Encoding(long[] ids, int[] starts, int[] ends) {}
}
