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

/** An exclusive lock on a file. The lock is released when its process ends, even by a kill. */
public final class LockFile implements Closeable {
  /**
   * A process loses its lock when it closes any channel to the file, so it must know its own locks
   * without opening them. They are recorded as system properties, so that copies of this class in
   * other jobs' class loaders see them too.
   */
  private static final String HELD_PROPERTY_PREFIX = "batchmill.lock.";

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
      // Either the lock is held, or a killed process left the file behind.
    }
    String identity = identity(file);
    if (identity.isEmpty()
        || System.getProperties().putIfAbsent(HELD_PROPERTY_PREFIX + identity, holder) != null) {
      return Optional.empty();
    }
    FileChannel channel = null;
    LockFile lock = null;
    try {
      channel = FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
      // A holder deletes the file on release, and a lock on a deleted file would keep nobody out.
      if (channel.tryLock() != null && identity.equals(identity(file))) {
        channel.truncate(0).write(ByteBuffer.wrap(holder.getBytes(UTF_8)));
        lock = new LockFile(file, channel, identity);
      }
      return Optional.ofNullable(lock);
    } finally {
      if (lock == null) {
        IOUtils.closeQuietly(channel);
        System.clearProperty(HELD_PROPERTY_PREFIX + identity);
      }
    }
  }

  /** The name of whoever holds the lock, or held it last; empty if there is no file. */
  public static String holder(Path file) throws IOException {
    String heldInThisProcess = System.getProperty(HELD_PROPERTY_PREFIX + identity(file));
    try {
      return heldInThisProcess != null ? heldInThisProcess : Files.readString(file);
    } catch (NoSuchFileException e) {
      return "";
    }
  }

  /**
   * A text that tells a file from a later one of the same name. It is empty if there is no file.
   */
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
        System.clearProperty(HELD_PROPERTY_PREFIX + identity);
      }
    }
  }
}
