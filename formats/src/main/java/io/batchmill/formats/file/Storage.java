package io.batchmill.formats.file;

import java.io.IOException;
import java.io.Serializable;
import java.nio.channels.SeekableByteChannel;
import java.util.List;
import java.util.Optional;

/** A file system that holds input files. Its paths are absolute, with "/" between their parts. */
public interface Storage extends Serializable {
  /**
   * What is at a path.
   *
   * @param modified in epoch milliseconds
   */
  record Status(boolean folder, long size, long modified) {}

  /** Returns the absolute form of a path in the job file. */
  String resolve(String name);

  /** Returns nothing if there is no such file or folder. */
  Optional<Status> status(String path) throws IOException;

  /** Returns the files at most this many levels below a folder, relative to it. */
  List<String> files(String folder, int depth) throws IOException;

  /** Returns the names of the folders directly in a folder. */
  List<String> subfolders(String folder) throws IOException;

  SeekableByteChannel open(String path) throws IOException;
}
