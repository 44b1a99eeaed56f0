package io.batchmill.disk;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Up to 2 GB of immutable bytes in a memory-mapped file. The file loses its name as soon as it is
 * made, so a killed process leaves nothing behind, and it holds no file handle once it is mapped.
 */
public final class MappedFile implements AutoCloseable {
  private final MappedByteBuffer mapping;
  private final ByteBuffer bytes;
  private boolean closed;

  private MappedFile(MappedByteBuffer mapping, int size) {
    this.mapping = mapping;
    this.bytes = mapping.slice(0, size);
  }

  /**
   * Makes a file of the buffers that {@code content} passes on. They are written, not copied into
   * the mapping, because only a write reports a full disk as an exception.
   */
  public static MappedFile write(Path folder, Consumer<Consumer<ByteBuffer>> content) {
    try (FileChannel channel =
        FileChannel.open(
            Files.createTempFile(folder, "batchmill-", ".mapped"), READ, WRITE, DELETE_ON_CLOSE)) {
      HugePageWriter out = new HugePageWriter(channel);
      content.accept(out::write);
      int size = out.finish();
      MappedByteBuffer mapping = channel.map(FileChannel.MapMode.READ_ONLY, 0, channel.size());
      return new MappedFile(mapping, size);
    } catch (IOException e) {
      throw cannotWrite(folder, e);
    } catch (UncheckedIOException e) {
      throw cannotWrite(folder, e.getCause());
    }
  }

  private static LocalDiskException cannotWrite(Path folder, @Nullable IOException cause) {
    return new LocalDiskException("cannot write a file in " + folder + " (" + cause + ")", cause);
  }

  /** Reading these bytes, or a slice of them, after {@link #close} crashes the JVM. */
  public ByteBuffer bytes() {
    return bytes;
  }

  /** Frees the memory and the disk space now, where the garbage collector might take hours. */
  @Override
  public synchronized void close() {
    if (closed) {
      return;
    }
    closed = true;
    try {
      // JDK 17 has no public way to unmap a file.
      Class<?> unsafe = Class.forName("sun.misc.Unsafe");
      Field instance = unsafe.getDeclaredField("theUnsafe");
      instance.setAccessible(true);
      unsafe.getMethod("invokeCleaner", ByteBuffer.class).invoke(instance.get(null), mapping);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("this JDK cannot unmap a file", e);
    }
  }
}
