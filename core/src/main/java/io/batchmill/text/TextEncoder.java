package io.batchmill.text;

import io.batchmill.batch.Batch;
import io.batchmill.batch.Tensor;
import io.batchmill.columnar.Column;
import io.batchmill.columnar.ListColumn;
import io.batchmill.counts.Counts;
import io.batchmill.kernel.Kernels;
import io.batchmill.planner.BatchEncoder;
import io.batchmill.planner.PlannedBatch;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Encodes a batch of sentences as padded tensors. Padding is identified by position, so a real
 * token may have the pad id.
 */
public record TextEncoder(TextFeed feed) implements BatchEncoder {
  @Override
  public Batch encode(PlannedBatch planned, Kernels kernels, Counts counts) {
    TextSettings text = feed.text();
    ListColumn sentences = planned.rows().table().list(TextFeed.TOKENS);
    int[] lengths = IntStream.range(0, sentences.rows()).map(sentences::length).toArray();
    int longest = IntStream.of(lengths).max().orElseThrow();
    int width = text.shape().width(longest);
    boolean timeMajor = text.layout() == TextSettings.Layout.TN;
    Map<String, String> metadata = new HashMap<>();
    Map<String, Tensor> tensors = new HashMap<>();
    Padder padder;
    if (text.shape().packed()) {
      Packing packing = Packing.of(lengths, width);
      sentences = sentences.select(rowByRow(packing));
      padder = new Padder(kernels, rowStarts(packing, lengths), width, timeMajor);
      tensors.put("labels", packedLabels(sentences, padder));
      tensors.put("position_ids", padder.pad(positions(sentences), 0, 0));
      tensors.put("cu_seqlens", int32(sentences.starts()));
      metadata.put("max_seqlen", Integer.toString(longest));
    } else {
      padder = new Padder(kernels, sentences.starts(), width, timeMajor);
      tensors.put("labels", padder.pad(sentences.values(), shift(), text.ignoreLabel()));
    }
    Column tokens = sentences.values();
    tensors.put("input_ids", padder.pad(tokens, 0, text.padId()));
    tensors.put("attention_mask", padder.pad(Column.constant(tokens.size(), 1), 0, 0));
    metadata.put("bucket", Integer.toString(width));
    metadata.put("layout", text.layout().name());
    counts.add("cells", padder.cells());
    counts.add("padding", padder.cells() - tokens.size());
    return planned.toBatch(feed, metadata, tensors);
  }

  private int shift() {
    return feed.text().labels() == TextSettings.Labels.SHIFTED ? 1 : 0;
  }

  private static int[] rowByRow(Packing packing) {
    int[] order = IntStream.range(0, packing.rowOf().length).toArray();
    IntArrays.radixSortIndirect(order, packing.rowOf(), true);
    return order;
  }

  private static int[] rowStarts(Packing packing, int[] lengths) {
    int[] filled = new int[packing.rows()];
    for (int sentence = 0; sentence < lengths.length; sentence++) {
      filled[packing.rowOf()[sentence]] += lengths[sentence];
    }
    return ListColumn.starts(filled.length, row -> filled[row]);
  }

  /** Whether the feed shifts labels or the model does, no sentence's first token is predicted. */
  private Tensor packedLabels(ListColumn sentences, Padder padder) {
    int ignored = feed.text().ignoreLabel();
    long[] labels = sentences.values().toLongs();
    for (int sentence = 0; sentence < sentences.rows(); sentence++) {
      labels[sentences.starts()[sentence]] = ignored;
    }
    return padder.pad(Column.of(labels), shift(), ignored);
  }

  private static Column positions(ListColumn sentences) {
    int[] positions = new int[sentences.values().size()];
    for (int sentence = 0, at = 0; sentence < sentences.rows(); sentence++) {
      for (int position = 0; position < sentences.length(sentence); position++) {
        positions[at++] = position;
      }
    }
    return Column.of(positions);
  }

  /** Attention kernels take their offsets in this type only. */
  private static Tensor int32(int[] values) {
    ByteBuffer data = ByteBuffer.allocate(4 * values.length).order(ByteOrder.LITTLE_ENDIAN);
    data.asIntBuffer().put(values);
    return new Tensor(Tensor.Type.I32, new int[] {values.length}, data);
  }
}
