package io.batchmill.connectors.source;

import io.batchmill.formats.file.Storage;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.NonWritableChannelException;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.commons.io.IOUtils;
import org.apache.flink.core.fs.FSDataInputStream;
import org.apache.flink.core.fs.FileStatus;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.Path;
import org.apache.flink.core.fs.UnsupportedFileSystemSchemeException;

/** The files at URIs such as {@code s3://bucket/key}, through Flink's file systems. */
record FlinkStorage() implements Storage {
  private static final Pattern URI = Pattern.compile("[a-zA-Z][a-zA-Z\\d+.-]*://|file:/");
  private static final Pattern WITH_PASSWORD = Pattern.compile("[^/]*://[^/]*:.*@");

  static boolean isUri(String name) {
    return URI.matcher(name).lookingAt();
  }

  /** Such a URI would be written to logs and checkpoints. */
  static boolean hasPassword(String name) {
    return WITH_PASSWORD.matcher(name).lookingAt();
  }

  @Override
  public String resolve(String name) {
    return name;
  }

  private static FileSystem fileSystem(String path) throws IOException {
    Path parsed = new Path(path);
    try {
      return parsed.getFileSystem();
    } catch (UnsupportedFileSystemSchemeException e) {
      throw new IOException(
          "Flink has no file system for %s://; put its plugin, such as flink-s3-fs-presto, into a folder of its own under plugins/"
              .formatted(parsed.toUri().getScheme()),
          e);
    }
  }

  @Override
  public Optional<Status> status(String path) throws IOException {
    try {
      FileStatus found = fileSystem(path).getFileStatus(new Path(path));
      return Optional.of(new Status(found.isDir(), found.getLen(), found.getModificationTime()));
    } catch (FileNotFoundException e) {
      return Optional.empty();
    }
  }

  @Override
  public List<String> files(String folder, int depth) throws IOException {
    List<String> files = new ArrayList<>();
    for (FileStatus entry : entries(folder)) {
      String name = entry.getPath().getName();
      if (!entry.isDir()) {
        files.add(name);
      } else if (depth > 1) {
        files(folder + name + "/", depth - 1).forEach(file -> files.add(name + "/" + file));
      }
    }
    return files;
  }

  @Override
  public List<String> subfolders(String folder) throws IOException {
    return entries(folder).stream()
        .filter(FileStatus::isDir)
        .map(entry -> entry.getPath().getName())
        .toList();
  }

  private static List<FileStatus> entries(String folder) throws IOException {
    FileStatus[] entries = fileSystem(folder).listStatus(new Path(folder));
    if (entries == null) {
      throw new IOException("cannot list " + folder);
    }
    return List.of(entries);
  }

  @Override
  public SeekableByteChannel open(String path) throws IOException {
    long size = status(path).orElseThrow(() -> new NoSuchFileException(path)).size();
    return new ReadChannel(fileSystem(path).open(new Path(path)), size);
  }

  /** Lets the formats read Flink's stream as they read a local file. */
  private static final class ReadChannel implements SeekableByteChannel {
    private final FSDataInputStream in;
    private final long size;
    private long position;
    private boolean open = true;

    ReadChannel(FSDataInputStream in, long size) {
      this.in = in;
      this.size = size;
    }

    /** Fills the buffer, so that how far a file has been read does not depend on the network. */
    @Override
    public int read(ByteBuffer target) throws IOException {
      if (position >= size) {
        return -1;
      } else if (in.getPos() != position) {
        in.seek(position);
      }
      int count = (int) Math.min(target.remaining(), size - position);
      IOUtils.readFully(in, target.array(), target.arrayOffset() + target.position(), count);
      target.position(target.position() + count);
      position += count;
      return count;
    }

    @Override
    public long position() {
      return position;
    }

    @Override
    public SeekableByteChannel position(long next) {
      position = next;
      return this;
    }

    @Override
    public long size() {
      return size;
    }

    @Override
    public int write(ByteBuffer source) {
      throw new NonWritableChannelException();
    }

    @Override
    public SeekableByteChannel truncate(long length) {
      throw new NonWritableChannelException();
    }

    @Override
    public boolean isOpen() {
      return open;
    }

    @Override
    public void close() throws IOException {
      open = false;
      in.close();
    }
  }
}
