package io.batchmill.tornado;

import static java.util.Objects.requireNonNull;

import io.batchmill.kernel.FlatSegment;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.function.Supplier;

/**
 * Keeps segments and their deletions on a device, for all graphs that use it. Each is uploaded when
 * a request first needs it. Once the region is full, it starts anew with those of that request,
 * which drops all that merges have replaced.
 */
final class ResidentSegments {
  private final DeviceMemory memory;
  private final Region region;
  private final Map<Object, Integer> addresses = new WeakHashMap<>();

  /** What has an address but is yet to be uploaded. Small segments then share a round trip. */
  private final ByteBuffer waiting = ByteBuffer.allocate(DeviceMemory.STAGED_BYTES);

  private int waitingAddress;

  private final Set<Object> everUploaded = Collections.newSetFromMap(new WeakHashMap<>());

  /** How much of the region has been filled with what had never been there. */
  private long newLongs;

  ResidentSegments(DeviceMemory memory, Region region) {
    this.memory = memory;
    this.region = region;
  }

  /** Uploads those of the segments that the device lacks. */
  void ensure(List<FlatSegment> segments) {
    if (!tryToUpload(segments)) {
      // If hardly anything was new, all is in use, and several graphs would displace each other for
      // ever.
      boolean mayFit = newLongs >= region.capacity() / 16;
      clear();
      if (!mayFit || !tryToUpload(segments)) {
        throw Device.outOfMemory(
            "the graphs, which have room for "
                + (Long.BYTES * (long) region.capacity() >> 20)
                + " MiB");
      }
    }
  }

  private boolean tryToUpload(List<FlatSegment> segments) {
    waiting.clear();
    waitingAddress = region.next();
    try {
      for (FlatSegment segment : segments) {
        uploadOnce(
            segment.identity(),
            () -> segment.columns().stream().map(FlatSegment.Column::bytes).toList());
        FlatSegment.Deletions deletions = segment.deletions();
        if (deletions != null) {
          uploadOnce(deletions.identity(), () -> List.of(deletions.words().get()));
        }
      }
    } catch (Region.Full e) {
      return false;
    }
    flush();
    return true;
  }

  private void uploadOnce(Object identity, Supplier<List<ByteBuffer>> content) {
    if (addresses.containsKey(identity)) {
      return;
    }
    List<ByteBuffer> parts = content.get();
    long size = parts.stream().mapToLong(ResidentSegments::longsOf).sum();
    newLongs += everUploaded.add(identity) ? size : 0;
    addresses.put(identity, region.take(size));
    for (ByteBuffer part : parts) {
      for (int done = 0; done < part.limit(); ) {
        int length = Math.min(waiting.remaining(), part.limit() - done);
        waiting.put(waiting.position(), part, done, length);
        waiting.position(waiting.position() + Long.BYTES * Math.ceilDiv(length, Long.BYTES));
        done += length;
        if (!waiting.hasRemaining()) {
          flush();
        }
      }
    }
  }

  private void flush() {
    memory.upload(MemorySegment.ofBuffer(waiting.flip()), waitingAddress, false);
    waitingAddress += waiting.limit() / Long.BYTES;
    waiting.clear();
  }

  private static int longsOf(ByteBuffer bytes) {
    return Math.ceilDiv(bytes.limit(), Long.BYTES);
  }

  /** Appends the descriptor that {@link SegmentReads} takes for a segment that is on the device. */
  void describe(FlatSegment segment, LongBuffer out) {
    FlatSegment.RowTable rows = segment.rowTable();
    FlatSegment.Deletions deletions = segment.deletions();
    out.put(
        new long[] {
          rows.slotCount(),
          rows.minNode(),
          rows.firstHash(),
          rows.lastHash(),
          rows.scale(),
          segment.size(),
          deletions == null ? -1 : requireNonNull(addresses.get(deletions.identity()))
        });
    int address = requireNonNull(addresses.get(segment.identity()));
    for (FlatSegment.Column column : segment.columns()) {
      long mask = column.width() == Long.BYTES ? -1 : (1L << (8 * column.width())) - 1;
      out.put(new long[] {address, column.base(), column.width(), mask});
      address += longsOf(column.bytes());
    }
  }

  void clear() {
    newLongs = 0;
    addresses.clear();
    region.clear();
  }
}
