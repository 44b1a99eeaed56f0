package io.batchmill.formats.table;

import io.batchmill.formats.file.ReadingRules;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What the headers that other programs write say about their columns. */
final class ColumnNames {
  private record Ends(Pattern src, Pattern dst) {
    Ends(String src, String dst) {
      this(pattern(src), pattern(dst));
    }
  }

  private static final Ends NEO4J = new Ends(".*:START_ID(\\(.*\\))?", ".*:END_ID(\\(.*\\))?");
  private static final List<Ends> USUAL_ENDS =
      List.of(new Ends("source", "target"), new Ends("from", "to"), NEO4J);

  /** pandas leaves its index unnamed, and names it so once it has read it back. */
  private static final Pattern INDEX = pattern("|Unnamed: \\d+");

  private static final Pattern LIST = pattern("(.*[\\W_])?(list|feat(ure)?s?)([\\W_].*)?");
  private static final Pattern NUMBER = Pattern.compile("[-+]?[.,]?\\d[-+\\d.,:eETZ ]*");

  private ColumnNames() {}

  private static Pattern pattern(String names) {
    return Pattern.compile(names, Pattern.CASE_INSENSITIVE);
  }

  /** The columns of an edge's two ends, if both have their usual names; else null. */
  static int @Nullable [] ends(List<String> names, ReadingRules rules) {
    for (Ends ends : USUAL_ENDS) {
      int[] columns = {find(ends.src, names), find(ends.dst, names)};
      if (columns[0] >= 0 && columns[1] >= 0 && !(ends.equals(NEO4J) && rules == ReadingRules.V1)) {
        return columns;
      }
    }
    return null;
  }

  private static int find(Pattern name, List<String> names) {
    return IntStream.range(0, names.size())
        .filter(i -> name.matcher(names.get(i)).matches())
        .findFirst()
        .orElse(-1);
  }

  /**
   * How many of the first columns are an index. None are if that would leave fewer than are needed:
   * a matrix that pandas has stacked has an edge's ends in its index.
   */
  static int indexes(List<String> names, int needed) {
    int count = 0;
    while (count < Separator.width(names) && INDEX.matcher(names.get(count)).matches()) {
      count++;
    }
    return count + needed <= Separator.width(names) ? count : 0;
  }

  /** Whether the names after the first are 0, 1, ..., as pandas calls the columns of an array. */
  static boolean areNumbered(List<String> names) {
    return names.size() > 1
        && IntStream.range(1, names.size()).allMatch(i -> names.get(i).equals("" + (i - 1)));
  }

  /** Whether the last name is a list's, and the row has only numbers from that column on. */
  static boolean endInList(List<String> names, List<String> row) {
    int last = Separator.width(names) - 1;
    int width = Separator.width(row);
    return last > 0
        && width > last + 1
        && LIST.matcher(names.get(last)).matches()
        && row.subList(last, width).stream()
            .allMatch(cell -> isNumber(cell) || cell.equalsIgnoreCase("nan"));
  }

  /** Whether a cell is a number or a date, and so no name. */
  static boolean isNumber(String cell) {
    return NUMBER.matcher(cell).matches();
  }
}
