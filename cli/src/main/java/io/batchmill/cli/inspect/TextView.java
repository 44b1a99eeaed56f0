package io.batchmill.cli.inspect;

import io.batchmill.batch.Safetensors;
import io.batchmill.cli.readback.TokenRows;
import io.batchmill.cli.report.ReportText;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Describes a text batch by the words of its first rows, and shows which are trained on. */
final class TextView implements BatchView {
  private static final int TOKENS_SHOWN = 32;
  private static final int RUNS_SHOWN = 6;
  private static final int RUN_END_SHOWN = 6;

  private final Safetensors batch;
  private final TokenRows layout;
  private final long cells;
  private final long tokens;

  /** For each cell, whether the model learns to predict its token. Null if all are alike. */
  private final boolean @Nullable [] trained;

  TextView(Safetensors batch) {
    this.batch = batch;
    this.layout = TokenRows.of(batch, batch.metadata("layout").equals("TN"));
    this.cells = layout.mask().length;
    this.tokens = Arrays.stream(layout.mask()).filter(real -> real != 0).count();
    this.trained = batch.metadata().containsKey("labels") ? trainedCells(batch, layout) : null;
  }

  private static boolean[] trainedCells(Safetensors batch, TokenRows layout) {
    int shift = batch.metadata("labels").equals("shifted") ? 1 : 0;
    long[] labels = batch.tensor("labels").longs();
    long[] mask = BatchView.longs(batch, "label_mask");
    boolean[] trained = new boolean[labels.length];
    for (int row = 0; row < layout.rows(); row++) {
      for (int column = 1; column < layout.width(); column++) {
        int label = layout.cell(row, column - shift);
        trained[layout.cell(row, column)] = mask.length > 0 ? mask[label] != 0 : labels[label] >= 0;
      }
    }
    return trained;
  }

  private static long count(boolean[] flags) {
    return IntStream.range(0, flags.length).filter(i -> flags[i]).count();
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
    if (trained != null) {
      lines.add(
          ReportText.share(count(trained), tokens)
              + " of the tokens are trained on, shown in [[ ]]");
    }
    long[] ids = batch.tensor("input_ids").longs();
    long[] positions = BatchView.longs(batch, "position_ids");
    for (int row = 0; row < Math.min(layout.rows(), EXAMPLES); row++) {
      List<String> words = new ArrayList<>();
      int[] rowCells = layout.tokenCells(row).toArray();
      for (int cell : rowCells) {
        boolean nextSentence =
            cell != layout.cell(row, 0) && positions.length > 0 && positions[cell] == 0;
        words.add((nextSentence ? "| " : "") + dictionary.name("token", ids[cell]));
      }
      lines.add(
          "  "
              + (trained == null
                  ? ReportText.some(words.size(), TOKENS_SHOWN, " ", words::get)
                  : runs(words, rowCells, trained)));
    }
    return lines;
  }

  /** Shows both ends of each prompt and answer, because the borders are where labels go wrong. */
  private static String runs(List<String> words, int[] rowCells, boolean[] trained) {
    List<String> runs = new ArrayList<>();
    int from = 0;
    for (int to = 1; to <= words.size(); to++) {
      boolean isTrained = trained[rowCells[from]];
      if (to == words.size() || trained[rowCells[to]] != isTrained) {
        String run =
            to - from <= 2 * RUN_END_SHOWN + 1
                ? String.join(" ", words.subList(from, to))
                : String.join(" ", words.subList(from, from + RUN_END_SHOWN))
                    + " ... "
                    + String.join(" ", words.subList(to - RUN_END_SHOWN, to));
        runs.add(isTrained ? "[[ " + run + " ]]" : run);
        from = to;
      }
    }
    return String.join(" ", runs.subList(0, Math.min(runs.size(), RUNS_SHOWN)))
        + (runs.size() > RUNS_SHOWN ? " ..." : "");
  }

  @Override
  public void addTo(SplitTotals totals) {
    totals.count("row", layout.rows());
    if (batch.tensors().containsKey("cu_seqlens")) {
      totals.count("sentence", batch.tensor("cu_seqlens").size() - 1L);
    }
    totals.count("token", tokens);
    if (trained != null) {
      totals.count("answer token", count(trained));
    }
    totals.countPadding(cells - tokens, cells);
  }
}
