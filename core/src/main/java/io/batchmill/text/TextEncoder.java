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
    ListColumn codes = planned.rows().table().listOrEmpty(TextFeed.LABELS);
    int[] lengths = IntStream.range(0, sentences.rows()).map(sentences::length).toArray();
    int longest = IntStream.of(lengths).max().orElseThrow();
    boolean flat = text.layout() == TextSettings.Layout.FLAT;
    int width = flat ? sentences.values().size() : text.shape().width(longest);
    int[] rowStarts = sentences.starts();
    if (flat) {
      rowStarts = new int[] {0, width};
    } else if (text.shape().packed()) {
      Packing packing = Packing.of(lengths, width);
      int[] order = rowByRow(packing);
      sentences = sentences.select(order);
      codes = codes.select(order);
      rowStarts = rowStarts(packing, lengths);
    }
    Padder padder = new Padder(kernels, rowStarts, width, text.layout() == TextSettings.Layout.TN);
    Map<String, String> metadata = new HashMap<>();
    Map<String, Tensor> tensors = new HashMap<>();
    if (text.sharesRows()) {
      tensors.put("position_ids", padder.pad(positions(sentences), 0, 0));
      tensors.put("cu_seqlens", int32(sentences.starts()));
      metadata.put("max_seqlen", Integer.toString(longest));
    }
    Column tokens = sentences.values();
    tensors.put("input_ids", padder.pad(tokens, 0, text.padId()));
    tensors.put("attention_mask", padder.pad(Column.constant(tokens.size(), 1), 0, 0));
    addLabels(sentences, codes, padder, tensors, metadata);
    metadata.put("bucket", Integer.toString(width));
    metadata.put("layout", text.layout().metadata());
    counts.add("cells", padder.cells());
    counts.add("padding", padder.cells() - tokens.size());
    return planned.toBatch(feed, metadata, tensors);
  }

  private void addLabels(
      ListColumn sentences,
      ListColumn stored,
      Padder padder,
      Map<String, Tensor> tensors,
      Map<String, String> metadata) {
    TextSettings text = feed.text();
    int shift = text.labels() == TextSettings.Labels.SHIFTED ? 1 : 0;
    int ignored = text.ignoreLabel();
    Column tokens = sentences.values();
    boolean ownLabels = stored.values().size() > 0;
    if (!ownLabels && !text.sharesRows()) {
      tensors.put("labels", padder.pad(tokens, shift, ignored));
      return;
    }
    long[] codes = LabelCodes.ofAllTokens(sentences, stored);
    // Whether the feed shifts labels or the model does, no sentence's first token is predicted.
    for (int sentence = 0; text.sharesRows() && sentence < sentences.rows(); sentence++) {
      codes[sentences.starts()[sentence]] = LabelCodes.IGNORED;
    }
    Column labels =
        Column.of(codes.length, i -> LabelCodes.label(codes[i], tokens.get(i), ignored));
    tensors.put("labels", padder.pad(labels, shift, ignored));
    if (ownLabels) {
      metadata.put("labels", shift == 1 ? "shifted" : "aligned");
    }
    // Such an ignore-label may also be a real label, so readers need the mask to tell them apart.
    if (ownLabels && ignored >= 0) {
      Column mask = Column.of(codes.length, i -> codes[i] == LabelCodes.IGNORED ? 0 : 1);
      tensors.put("label_mask", padder.pad(mask, shift, 0));
    }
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
