package io.batchmill.tornado;

import static io.batchmill.tornado.HopArguments.SIZE;
import static io.batchmill.tornado.HopArguments.STAMP;
import static io.batchmill.tornado.HopArguments.TARGET;
import static io.batchmill.tornado.HopArguments.TARGET_IS_INTS;
import static io.batchmill.tornado.HopArguments.THREADS;
import static io.batchmill.tornado.Stripes.GROUP;
import static java.util.Objects.requireNonNull;

import io.batchmill.random.Seeds;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import uk.ac.manchester.tornado.api.DataRange;
import uk.ac.manchester.tornado.api.GridScheduler;
import uk.ac.manchester.tornado.api.ImmutableTaskGraph;
import uk.ac.manchester.tornado.api.KernelContext;
import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.TornadoExecutionResult;
import uk.ac.manchester.tornado.api.WorkerGrid;
import uk.ac.manchester.tornado.api.WorkerGrid1D;
import uk.ac.manchester.tornado.api.common.TornadoDevice;
import uk.ac.manchester.tornado.api.common.TornadoFunctions.Task5;
import uk.ac.manchester.tornado.api.enums.DataTransferMode;
import uk.ac.manchester.tornado.api.types.arrays.IntArray;
import uk.ac.manchester.tornado.api.types.arrays.LongArray;
import uk.ac.manchester.tornado.api.types.arrays.TornadoNativeArray;

/**
 * Owns the two large buffers that all kernels of a hop share, and launches those kernels. TornadoVM
 * compiles a kernel anew for each buffer and cannot write a part of one, so the buffers are made
 * once, and a kernel copies uploads into them from a staging buffer.
 *
 * <p>When the driver refuses a call, TornadoVM raises nothing. So every task sends the number of
 * its launch back, and every read must overwrite a value that the host has put there.
 */
final class DeviceMemory {
  private static final int STAGED_LONGS = 1 << 15;
  static final int STAGED_BYTES = Long.BYTES * STAGED_LONGS;

  /** The task graphs. Each is one round trip, however many tasks it has. */
  enum Launch {
    COPY,
    COUNT,
    DRAW,
    GATHER,
    NUMBER
  }

  final long[] args = new long[SIZE];
  private final LongArray longs;
  private final IntArray ints;
  private final LongArray staging = new LongArray(STAGED_LONGS + 1);
  private final List<Tasks> tasks = new ArrayList<>();
  private final GridScheduler scheduler = new GridScheduler();
  private final TornadoExecutionPlan plan;
  private @Nullable TornadoExecutionResult lastResult;
  private long uploadedBytes;
  private long roundTrips;

  private record Tasks(TaskGraph graph, List<WorkerGrid> grids, long[] stamps) {}

  DeviceMemory(TornadoDevice device, String name, int longCount, int intCount) {
    longs = LongArray.fromSegmentShallow(untouched((long) Long.BYTES * longCount));
    ints = IntArray.fromSegmentShallow(untouched((long) Integer.BYTES * intCount));
    Tasks copy = newTasks(name, 1);
    copy.graph
        .transferToDevice(DataTransferMode.UNDER_DEMAND, longs, ints)
        .transferToDevice(DataTransferMode.EVERY_EXECUTION, staging)
        .task(
            "t0", DeviceMemory::copy, new KernelContext(), args, longs, ints, copy.stamps, staging);
    add(
        name,
        FindKernel::find,
        DrawKernels::count,
        ScanKernels::sumBlocks,
        ScanKernels::scanBlocks,
        ScanKernels::scanWithinBlocks);
    add(name, DrawKernels::draw);
    add(name, GatherKernel::gather);
    add(
        name,
        NumberingKernels::countPartitions,
        NumberingKernels::scanPartitions,
        NumberingKernels::sortByPartition,
        NumberingKernels::findFirsts,
        NumberingKernels::countFirsts,
        NumberingKernels::scanFirsts,
        NumberingKernels::listNodes,
        NumberingKernels::resolvePositions);
    plan =
        new TornadoExecutionPlan(
                tasks.stream()
                    .map(
                        each ->
                            each.graph
                                .transferToHost(
                                    DataTransferMode.EVERY_EXECUTION, (Object) each.stamps)
                                .persistOnDevice(longs, ints)
                                .snapshot())
                    .toArray(ImmutableTaskGraph[]::new))
            .withDevice(device)
            .withGridScheduler(scheduler);
  }

  /** TornadoVM wants a buffer on the host too. A sparse file takes memory only where it is used. */
  private static MemorySegment untouched(long bytes) {
    try (FileChannel file =
        FileChannel.open(
            Files.createTempFile("batchmill-", ".device"),
            StandardOpenOption.READ,
            StandardOpenOption.WRITE,
            StandardOpenOption.DELETE_ON_CLOSE)) {
      return file.map(
          FileChannel.MapMode.PRIVATE, 0, TornadoNativeArray.ARRAY_HEADER + bytes, Arena.global());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Tasks newTasks(String name, int count) {
    long[] stamps = new long[count + 1];
    TaskGraph graph =
        new TaskGraph(name + "g" + tasks.size())
            .transferToDevice(DataTransferMode.EVERY_EXECUTION, args, stamps);
    Tasks added = new Tasks(graph, new ArrayList<>(), stamps);
    for (int task = 0; task < count; task++) {
      WorkerGrid grid = new WorkerGrid1D(GROUP);
      grid.setLocalWork(GROUP, 1, 1);
      scheduler.addWorkerGrid(graph.getTaskGraphName() + ".t" + task, grid);
      added.grids.add(grid);
    }
    tasks.add(added);
    return added;
  }

  @SafeVarargs
  private void add(
      String name, Task5<KernelContext, long[], LongArray, IntArray, long[]>... kernels) {
    Tasks added = newTasks(name, kernels.length);
    added.graph.consumeFromDevice(longs, ints);
    for (int task = 0; task < kernels.length; task++) {
      added.graph.task(
          "t" + task, kernels[task], new KernelContext(), args, longs, ints, added.stamps);
    }
  }

  /** Runs on the device. It reads both buffers, or TornadoVM would make them write-only. */
  static void copy(
      KernelContext context,
      long[] args,
      LongArray longs,
      IntArray ints,
      long[] stamps,
      LongArray staging) {
    int i = context.globalIdx;
    int target = (int) args[TARGET];
    if (i == 0) {
      stamps[1] = staging.get(STAGED_LONGS) == args[STAMP] ? args[STAMP] : 0;
    }
    if (i < args[THREADS]) {
      if (args[TARGET_IS_INTS] == 0) {
        longs.set(target + i, staging.get(i));
      } else if (args[TARGET_IS_INTS] == 1) {
        ints.set(target + i, (int) (staging.get(i >> 1) >> ((i & 1) << 5)));
      } else {
        longs.set(i, longs.get(i) + ints.get(i));
      }
    }
  }

  /** Runs some tasks in order, each with its number of threads, and waits for them. */
  void launch(Launch launch, int... threads) {
    Tasks chosen = tasks.get(launch.ordinal());
    for (int task = 0; task < threads.length; task++) {
      args[THREADS + task] = threads[task];
      chosen.grids.get(task).setGlobalWork((threads[task] / GROUP + 1L) * GROUP, 1, 1);
    }
    chosen.stamps[0] = ++args[STAMP];
    staging.set(STAGED_LONGS, args[STAMP]);
    // A plan retains every result. Each with...() gives a view that has its own.
    lastResult = plan.withGraph(launch.ordinal()).execute();
    roundTrips++;
    uploadedBytes += Long.BYTES * (args.length + (launch == Launch.COPY ? staging.getSize() : 0L));
    if (chosen.stamps[threads.length] != args[STAMP]) {
      throw refused("a launch of a hop");
    }
  }

  /** Copies bytes to the longs or the ints from an address on. The last element is padded. */
  void upload(MemorySegment bytes, int address, boolean toInts) {
    int size = toInts ? Integer.BYTES : Long.BYTES;
    for (long done = 0; done < bytes.byteSize(); done += STAGED_BYTES) {
      long length = Math.min(STAGED_BYTES, bytes.byteSize() - done);
      MemorySegment.copy(bytes, done, staging.getSegment(), 0, length);
      args[TARGET] = address + done / size;
      args[TARGET_IS_INTS] = toInts ? 1 : 0;
      launch(Launch.COPY, (int) Math.ceilDiv(length, size));
    }
  }

  /** Returns a view that holds until these ints are read again. None of them may be negative. */
  IntBuffer readInts(long address, int count) {
    if (count > 0) {
      int last = (int) address + count - 1;
      ints.set(last, -1);
      read(ints, address, count);
      if (ints.get(last) == -1) {
        throw refused("a read");
      }
    }
    return ints.getSegment()
        .asSlice(address * Integer.BYTES, (long) count * Integer.BYTES)
        .asByteBuffer()
        .order(ByteOrder.LITTLE_ENDIAN)
        .asIntBuffer();
  }

  LongBuffer readLongs(long address, int count) {
    if (count > 0) {
      int last = (int) address + count - 1;
      long unlikely = Seeds.derive(args[STAMP], "not read");
      longs.set(last, unlikely);
      read(longs, address, count);
      if (longs.get(last) == unlikely) {
        throw refused("a read");
      }
    }
    return longs
        .getSegment()
        .asSlice(address * Long.BYTES, (long) count * Long.BYTES)
        .asByteBuffer()
        .order(ByteOrder.LITTLE_ENDIAN)
        .asLongBuffer();
  }

  private void read(TornadoNativeArray buffer, long address, int count) {
    requireNonNull(lastResult)
        .transferToHost(new DataRange(buffer).withOffset(address).withSize(count));
    roundTrips++;
  }

  private static IllegalStateException refused(String what) {
    return new IllegalStateException(
        "the driver did not carry out " + what + "; check the device, or set kernels: cpu");
  }

  long uploadedBytes() {
    return uploadedBytes;
  }

  long roundTrips() {
    return roundTrips;
  }
}
