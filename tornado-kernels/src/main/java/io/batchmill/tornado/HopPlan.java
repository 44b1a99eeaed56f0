package io.batchmill.tornado;

import io.batchmill.kernel.DeviceKernels;
import io.batchmill.kernel.HopRequest;
import io.batchmill.kernel.HopResult;
import java.util.List;
import uk.ac.manchester.tornado.api.common.TornadoDevice;

/** Answers {@link HopRequest}s on one device. */
final class HopPlan {
  private final DeviceMemory memory;
  private final ResidentSegments resident;
  private final Region longs;
  private final Region ints;

  /** Three quarters of the bytes hold graphs, and the rest is for the batches in flight. */
  HopPlan(TornadoDevice device, String name, long bytes) {
    int longCount = (int) (bytes / 8 * 7 / Long.BYTES);
    int graphLongs = longCount / 7 * 6;
    ints = new Region(0, (int) (bytes / 8 / Integer.BYTES));
    longs = new Region(graphLongs, longCount);
    memory = new DeviceMemory(device, name, longCount, ints.capacity());
    resident = new ResidentSegments(memory, new Region(0, graphLongs));
  }

  List<List<HopResult>> run(HopRequest request) {
    try {
      resident.ensure(
          request.edgeSetsOfType().stream()
              .flatMap(List::stream)
              .flatMap(edgeSet -> edgeSet.shards().stream())
              .flatMap(List::stream)
              .toList());
      return sampleWhatFits(request);
    } catch (RuntimeException | Error e) {
      // An upload may not have arrived.
      resident.clear();
      throw e;
    }
  }

  private List<List<HopResult>> sampleWhatFits(HopRequest request) {
    for (int batches = request.batches().size(); batches > 0; batches /= 2) {
      longs.clear();
      ints.clear();
      try {
        return new HopPass(request.first(batches), memory, longs, ints).run(resident);
      } catch (Region.Full ignored) {
        // Half as many may fit.
      }
    }
    throw Device.outOfMemory("one batch");
  }

  DeviceKernels.Traffic traffic() {
    return new DeviceKernels.Traffic(memory.uploadedBytes(), memory.roundTrips());
  }
}
