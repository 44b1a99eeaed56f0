package io.batchmill.text;

import ai.djl.huggingface.tokenizers.jni.LibUtils;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.commons.io.FileUtils;

/**
 * Loads Hugging Face's native library from DJL's jar, and never from the network. Callers use the
 * bare binding, because DJL's {@code HuggingFaceTokenizer} is what sends its telemetry.
 */
final class TokenizerLibrary {
  private static final String CACHE_FOLDER = "ENGINE_CACHE_DIR";

  /** On a machine with a GPU, DJL would otherwise download a CUDA build. */
  private static final Map<String, String> OFFLINE =
      Map.of("ai.djl.offline", "true", "RUST_FLAVOR", "cpu", "OPT_OUT_TRACKING", "true");

  private static boolean unpacked;

  private TokenizerLibrary() {}

  static void load() {
    // The properties are shared with other jobs' copies of this class, so the lock must be too.
    synchronized (System.getProperties()) {
      if (!unpacked) {
        OFFLINE.forEach(System::setProperty);
        unpack();
        unpacked = true;
      }
    }
    LibUtils.checkStatus();
  }

  /** A JVM gives a library file to one class loader only, so each job needs a copy of its own. */
  private static void unpack() {
    Path folder;
    try {
      folder = Files.createTempDirectory("batchmill-tokenizers");
    } catch (IOException e) {
      throw new UncheckedIOException("cannot unpack the tokenizers library", e);
    }
    String before = System.setProperty(CACHE_FOLDER, folder.toString());
    try {
      LibUtils.checkStatus();
    } finally {
      if (before == null) {
        System.clearProperty(CACHE_FOLDER);
      } else {
        System.setProperty(CACHE_FOLDER, before);
      }
      FileUtils.deleteQuietly(folder.toFile());
    }
  }
}
