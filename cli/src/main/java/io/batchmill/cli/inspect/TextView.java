package io.batchmill.cli.inspect;

import io.batchmill.batch.Safetensors;
import io.batchmill.cli.report.ReportText;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** A batch of padded sentences. */
final class TextView implements BatchView {
  private static final int TOKENS_SHOWN = 32;

  private final Safetensors batch;
  private final boolean timeFirst;
  private final int rows;
  private final int width;
  private final long[] mask;
  private final long tokens;

  TextView(Safetensors batch) {
    int[] shape = batch.tensor("input_ids").shape();
    this.batch = batch;
    this.timeFirst = batch.metadata("layout").equals("TN");
    this.rows = shape[timeFirst ? 1 : 0];
    this.width = shape[timeFirst ? 0 : 1];
    this.mask = batch.tensor("attention_mask").longs();
    this.tokens = Arrays.stream(mask).filter(real -> real != 0).count();
  }

  @Override
  public List<String> lines(DictionaryKeys names) {
    List<String> lines = new ArrayList<>();
    lines.add(
        "%s of width %d, %s padding"
            .formatted(
                ReportText.count(rows, "row"),
                width,
                ReportText.share(mask.length - tokens, mask.length)));
    long[] ids = batch.tensor("input_ids").longs();
    long[] positions = BatchView.longs(batch, "position_ids");
    for (int row = 0; row < Math.min(rows, EXAMPLES); row++) {
      List<String> words = new ArrayList<>();
      for (int time = 0; time < width; time++) {
        int at = timeFirst ? time * rows + row : row * width + time;
        if (mask[at] != 0) {
          boolean nextSentence = time > 0 && positions.length > 0 && positions[at] == 0;
          words.add((nextSentence ? "| " : "") + names.name("token", ids[at]));
        }
      }
      lines.add("  " + ReportText.some(words.size(), TOKENS_SHOWN, " ", words::get));
    }
    return lines;
  }

  @Override
  public void addTo(SplitTotals totals) {
    totals.count("row", rows);
    if (batch.tensors().containsKey("cu_seqlens")) {
      totals.count("sentence", batch.tensor("cu_seqlens").size() - 1L);
    }
    totals.count("token", tokens);
    totals.countPadding(mask.length - tokens, mask.length);
  }
}
