package io.batchmill.cli.inspect;

import io.batchmill.batch.Safetensors;
import io.batchmill.cli.readback.TokenRows;
import io.batchmill.cli.report.ReportText;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Describes a text batch by the words of its first rows. */
final class TextView implements BatchView {
  private static final int TOKENS_SHOWN = 32;

  private final Safetensors batch;
  private final TokenRows layout;
  private final long cells;
  private final long tokens;

  TextView(Safetensors batch) {
    this.batch = batch;
    this.layout = TokenRows.of(batch, batch.metadata("layout").equals("TN"));
    this.cells = layout.mask().length;
    this.tokens = Arrays.stream(layout.mask()).filter(real -> real != 0).count();
  }

  @Override
  public List<String> lines(DictionaryKeys dictionary) {
    List<String> lines = new ArrayList<>();
    lines.add(
        "%s of width %d, %s padding"
            .formatted(
                ReportText.count(layout.rows(), "row"),
                layout.width(),
                ReportText.share(cells - tokens, cells)));
    long[] ids = batch.tensor("input_ids").longs();
    long[] positions = BatchView.longs(batch, "position_ids");
    for (int row = 0; row < Math.min(layout.rows(), EXAMPLES); row++) {
      List<String> words = new ArrayList<>();
      for (int cell : layout.tokenCells(row).toArray()) {
        boolean nextSentence =
            cell != layout.cell(row, 0) && positions.length > 0 && positions[cell] == 0;
        words.add((nextSentence ? "| " : "") + dictionary.name("token", ids[cell]));
      }
      lines.add("  " + ReportText.some(words.size(), TOKENS_SHOWN, " ", words::get));
    }
    return lines;
  }

  @Override
  public void addTo(SplitTotals totals) {
    totals.count("row", layout.rows());
    if (batch.tensors().containsKey("cu_seqlens")) {
      totals.count("sentence", batch.tensor("cu_seqlens").size() - 1L);
    }
    totals.count("token", tokens);
    totals.countPadding(cells - tokens, cells);
  }
}
