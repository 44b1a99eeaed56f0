package io.batchmill.text;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * Packs sentences into rows of one width by best fit: from the longest down, each goes to the
 * fullest row that has room for it.
 *
 * <p>No choice depends on the rows that were not chosen, so the sentences of any subset of the
 * rows, kept in their order, pack into those same rows again. The encoder relies on this to rebuild
 * a batch's rows from its sentences alone.
 *
 * @param rowOf for each sentence, its row; rows are numbered by their first sentences
 * @param longest for each row, its longest sentence
 */
record Packing(int[] rowOf, int[] longest) {
  static Packing of(int[] lengths, int width) {
    int[] order = IntStream.range(0, lengths.length).toArray();
    IntArrays.radixSortIndirect(order, Arrays.stream(lengths).map(n -> width - n).toArray(), true);
    TreeMap<Integer, IntArrayList> rowsByRoom = new TreeMap<>();
    int[] longestInRowOf = new int[lengths.length];
    for (int sentence : order) {
      Map.Entry<Integer, IntArrayList> best = rowsByRoom.ceilingEntry(lengths[sentence]);
      longestInRowOf[sentence] = best == null ? sentence : best.getValue().popInt();
      if (best != null && best.getValue().isEmpty()) {
        rowsByRoom.remove(best.getKey());
      }
      int room = (best == null ? width : best.getKey()) - lengths[sentence];
      rowsByRoom.computeIfAbsent(room, unused -> new IntArrayList()).add(longestInRowOf[sentence]);
    }
    return numberRows(longestInRowOf);
  }

  private static Packing numberRows(int[] longestInRowOf) {
    int[] rowOf = new int[longestInRowOf.length];
    Arrays.fill(rowOf, -1);
    IntArrayList longestOfRow = new IntArrayList();
    for (int sentence = 0; sentence < rowOf.length; sentence++) {
      int longest = longestInRowOf[sentence];
      if (rowOf[longest] < 0) {
        rowOf[longest] = longestOfRow.size();
        longestOfRow.add(longest);
      }
      rowOf[sentence] = rowOf[longest];
    }
    return new Packing(rowOf, longestOfRow.toIntArray());
  }

  int rows() {
    return longest.length;
  }
}
