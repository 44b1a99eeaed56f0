package io.batchmill.formats.file;

import com.github.luben.zstd.ZstdIOException;
import java.io.EOFException;
import java.io.IOException;
import java.nio.channels.SeekableByteChannel;
import java.nio.charset.Charset;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.util.Locale;
import java.util.Map;

/**
 * An input file, with its character set and the version of the rules that it is read by.
 *
 * @param folderValues what the names of its folders, such as {@code day=3}, say of all its rows
 */
public record InputFile(
    Storage storage,
    String path,
    Charset charset,
    ReadingRules rules,
    Map<String, String> folderValues) {
  /** Returns the extension in lower case, looking past ".gz" and ".zst", or "" if there is none. */
  public static String extension(String file) {
    String name = lowerCaseName(file).replaceFirst("\\.(gz|zstd?)$", "");
    return name.contains(".") ? name.substring(name.lastIndexOf('.') + 1) : "";
  }

  /** How the file as a whole is packed, by its name. */
  Codec codec() {
    String name = lowerCaseName(path);
    if (name.endsWith(".gz")) {
      return Codec.GZIP;
    }
    return name.endsWith(".zst") || name.endsWith(".zstd") ? Codec.ZSTD : Codec.NONE;
  }

  /** Returns the last part of a path. */
  public static String name(String file) {
    return file.substring(file.lastIndexOf('/') + 1);
  }

  private static String lowerCaseName(String file) {
    return name(file).toLowerCase(Locale.ROOT);
  }

  /** Opens the bytes as they are stored. */
  public SeekableByteChannel open() throws IOException {
    return storage.open(path);
  }

  /** Returns the number of bytes as they are stored. */
  public long size() throws IOException {
    return storage.status(path).orElseThrow(() -> unreadable(new NoSuchFileException(path))).size();
  }

  /** Words an error so that it names this file. */
  public IOException unreadable(IOException cause) {
    String why = cause.getMessage();
    if (cause instanceof NoSuchFileException) {
      why = "it does not exist";
    } else if (cause instanceof AccessDeniedException) {
      why = "permission denied";
    } else if (cause instanceof EOFException) {
      why = "it is cut short";
    } else if (cause instanceof ZstdIOException) {
      why = "it is cut short, damaged or not packed with Zstandard (" + why + ")";
    }
    // The command line shows the innermost cause, which would not name the file.
    return new IOException("cannot read " + path + ": " + why);
  }
}
