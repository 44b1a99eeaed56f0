package io.batchmill.disk;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Optional;
import org.apache.commons.io.IOUtils;

/** A file that has one holder at a time. The lock ends with its process, however that ends. */
public final class LockFile implements Closeable {
  /**
   * A process loses its lock when it closes any channel to the file, so it must know its own locks
   * without opening them. They are system properties, which other jobs' copies of this class see.
   */
  private static final String HELD = "batchmill.lock.";

  private final Path file;
  private final FileChannel channel;
  private final String identity;

  private LockFile(Path file, FileChannel channel, String identity) {
    this.file = file;
    this.channel = channel;
    this.identity = identity;
  }

  /** Takes the lock and writes the holder's name into the file, unless the lock is taken. */
  public static Optional<LockFile> tryAcquire(Path file, String holder) throws IOException {
    try {
      Files.createFile(file);
    } catch (FileAlreadyExistsException e) {
      // It is held, or a killed process left it.
    }
    String identity = identity(file);
    if (identity.isEmpty() || System.getProperties().putIfAbsent(HELD + identity, holder) != null) {
      return Optional.empty();
    }
    FileChannel channel = null;
    LockFile lock = null;
    try {
      channel = FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
      // A holder that ends deletes the file, and a lock on that one would keep nobody out.
      if (channel.tryLock() != null && identity.equals(identity(file))) {
        channel.truncate(0).write(ByteBuffer.wrap(holder.getBytes(UTF_8)));
        lock = new LockFile(file, channel, identity);
      }
      return Optional.ofNullable(lock);
    } finally {
      if (lock == null) {
        IOUtils.closeQuietly(channel);
        System.clearProperty(HELD + identity);
      }
    }
  }

  /** The name of whoever holds the lock, or held it last; empty if there is no file. */
  public static String holder(Path file) throws IOException {
    String here = System.getProperty(HELD + identity(file));
    try {
      return here != null ? here : Files.readString(file);
    } catch (NoSuchFileException e) {
      return "";
    }
  }

  /** Tells a file that is open somewhere from a later one of its name; empty if there is none. */
  public static String identity(Path file) throws IOException {
    try {
      Object key = Files.readAttributes(file, BasicFileAttributes.class).fileKey();
      return file.toRealPath() + " " + key;
    } catch (NoSuchFileException e) {
      return "";
    }
  }

  /** Deletes the file, unless another has taken its place. */
  @Override
  public synchronized void close() throws IOException {
    if (channel.isOpen()) {
      try (channel) {
        if (identity.equals(identity(file))) {
          Files.delete(file);
        }
      } finally {
        System.clearProperty(HELD + identity);
      }
    }
  }
}
