package io.batchmill.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import ai.djl.huggingface.tokenizers.jni.TokenizersLibrary;
import io.batchmill.input.Rejection;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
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
  public synchronized long[] encode(String text) throws Rejection {
    if (handle == 0) {
      open();
    }
    long encoding;
    try {
      encoding = LIBRARY.encode(handle, text, true);
    } catch (RuntimeException e) {
      throw new Rejection("the tokenizer cannot encode the text: " + e.getMessage());
    } finally {
      Reference.reachabilityFence(this);
    }
    try {
      return LIBRARY.getTokenIds(encoding);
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
