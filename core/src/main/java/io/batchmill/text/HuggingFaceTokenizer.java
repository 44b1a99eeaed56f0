package io.batchmill.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import ai.djl.huggingface.tokenizers.jni.CharSpan;
import ai.djl.huggingface.tokenizers.jni.TokenizersLibrary;
import io.batchmill.input.Rejection;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.util.function.IntUnaryOperator;
import java.util.function.LongFunction;
import java.util.zip.DeflaterInputStream;
import java.util.zip.InflaterInputStream;

/**
 * Runs a Hugging Face {@code tokenizer.json}. It is serialized with the job, since task managers
 * may lack the file.
 */
final class HuggingFaceTokenizer implements Tokenizer {
  private static final long serialVersionUID = 1L;
  private static final Cleaner CLEANER = Cleaner.create();
  private static final TokenizersLibrary LIBRARY = TokenizersLibrary.LIB;

  /**
   * The definition is compressed, because every operator of the feed has a copy and only the source
   * needs it.
   */
  private final byte[] deflatedJson;

  private transient long handle;

  /** Throws what the library throws if it cannot use the definition. */
  HuggingFaceTokenizer(byte[] json) {
    deflatedJson = readAll(new DeflaterInputStream(new ByteArrayInputStream(json)));
    open();
  }

  @Override
  public long[] encode(String text) throws Rejection {
    return encode(text, true, LIBRARY::getTokenIds);
  }

  @Override
  public Encoding encodeWithOffsets(String text, boolean addSpecialTokens) throws Rejection {
    return encode(
        text,
        addSpecialTokens,
        encoding ->
            withOffsets(LIBRARY.getTokenIds(encoding), LIBRARY.getTokenCharSpans(encoding), text));
  }

  /** The library counts in code points, and gives no span for the special tokens that it adds. */
  private static Encoding withOffsets(long[] ids, CharSpan[] spans, String text) {
    IntUnaryOperator toChars = charIndexes(text);
    int[] starts = new int[ids.length];
    int[] ends = new int[ids.length];
    int outside = 0;
    for (int i = 0; i < ids.length; i++) {
      starts[i] = spans[i] == null ? outside : toChars.applyAsInt(spans[i].getStart());
      ends[i] = spans[i] == null ? outside : toChars.applyAsInt(spans[i].getEnd());
      outside = spans[i] == null ? outside : text.length();
    }
    return new Encoding(ids, starts, ends);
  }

  private static IntUnaryOperator charIndexes(String text) {
    int codePoints = text.codePointCount(0, text.length());
    if (codePoints == text.length()) {
      return index -> index;
    }
    int[] indexes = new int[codePoints + 1];
    for (int i = 0; i < codePoints; i++) {
      indexes[i + 1] = text.offsetByCodePoints(indexes[i], 1);
    }
    return index -> indexes[Math.min(index, codePoints)];
  }

  private synchronized <T> T encode(String text, boolean addSpecialTokens, LongFunction<T> reader)
      throws Rejection {
    if (handle == 0) {
      open();
    }
    long encoding;
    try {
      encoding = LIBRARY.encode(handle, text, addSpecialTokens);
    } catch (RuntimeException e) {
      throw new Rejection("the tokenizer cannot encode the text: " + e.getMessage());
    } finally {
      Reference.reachabilityFence(this);
    }
    try {
      return reader.apply(encoding);
    } finally {
      LIBRARY.deleteEncoding(encoding);
    }
  }

  private synchronized void open() {
    TokenizerLibrary.load();
    byte[] json = readAll(new InflaterInputStream(new ByteArrayInputStream(deflatedJson)));
    long opened = LIBRARY.createTokenizerFromString(new String(json, UTF_8));
    CLEANER.register(this, () -> LIBRARY.deleteTokenizer(opened));
    LIBRARY.disablePadding(opened);
    LIBRARY.disableTruncation(opened);
    handle = opened;
  }

  private static byte[] readAll(InputStream stream) {
    try (stream) {
      return stream.readAllBytes();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
