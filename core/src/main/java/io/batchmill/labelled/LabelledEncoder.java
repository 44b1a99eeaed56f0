package io.batchmill.labelled;

import io.batchmill.batch.Batch;
import io.batchmill.batch.Tensor;
import io.batchmill.columnar.ListColumn;
import io.batchmill.columnar.Table;
import io.batchmill.counts.Counts;
import io.batchmill.kernel.Kernels;
import io.batchmill.planner.BatchEncoder;
import io.batchmill.planner.PlannedBatch;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Lays out a batch's labels and features as tensors, and its ids and payloads as metadata. */
public record LabelledEncoder(LabelledFeed feed) implements BatchEncoder {
  @Override
  public Batch encode(PlannedBatch planned, Kernels kernels, Counts counts) {
    Table samples = planned.rows().table();
    Map<String, Tensor> tensors = new TreeMap<>();
    int labels = feed.hasDenseIds() ? LabelledFeed.LABEL : LabelledFeed.LABEL_VALUE;
    tensors.put("y", feed.labelled().encoding().tensor(samples.column(labels)));
    ListColumn features = samples.list(LabelledFeed.FEATURES);
    if (features.length(0) > 0) {
      tensors.put("x", Tensor.of(features.values().toFloats(), samples.size(), features.length(0)));
    }
    Map<String, String> metadata = new TreeMap<>();
    metadata.put("ids", jsonList(samples.size(), row -> LabelledFeed.id(samples, row)));
    if (samples.column(LabelledFeed.WITH_PAYLOADS).max() > 0) {
      metadata.put("payloads", jsonList(samples.size(), row -> LabelledFeed.payload(samples, row)));
    }
    return planned.toBatch(feed, metadata, tensors);
  }

  private static String jsonList(int size, IntFunction<String> element) {
    return IntStream.range(0, size).mapToObj(element).collect(Collectors.joining(",", "[", "]"));
  }
}
