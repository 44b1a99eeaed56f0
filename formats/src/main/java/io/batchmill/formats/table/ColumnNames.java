package io.batchmill.formats.table;

import io.batchmill.formats.file.ReadingRules;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Recognizes the column names that pandas, Neo4j and other programs write. */
public final class ColumnNames {
  private record Endpoints(Pattern src, Pattern dst) {
    Endpoints(String src, String dst) {
      this(pattern(src), pattern(dst));
    }
  }

  private static final Endpoints NEO4J =
      new Endpoints(".*:START_ID(\\(.*\\))?", ".*:END_ID(\\(.*\\))?");
  private static final List<Endpoints> KNOWN_ENDPOINTS =
      List.of(new Endpoints("source", "target"), new Endpoints("from", "to"), NEO4J);

  /** pandas leaves its index unnamed, and calls it "Unnamed: 0" after reading it back. */
  private static final Pattern INDEX = pattern("|Unnamed: \\d+");

  private static final Pattern LIST = pattern("(.*[\\W_])?(list|feat(ure)?s?)([\\W_].*)?");
  private static final Pattern NUMBER = Pattern.compile("[-+]?[.,]?\\d[-+\\d.,:eETZ ]*");

  private ColumnNames() {}

  private static Pattern pattern(String names) {
    return Pattern.compile(names, Pattern.CASE_INSENSITIVE);
  }

  /** Returns the columns of src and dst if both have a well-known name, and otherwise null. */
  public static int @Nullable [] endpoints(List<String> names, ReadingRules rules) {
    for (Endpoints pair : KNOWN_ENDPOINTS) {
      int[] columns = {find(pair.src, names), find(pair.dst, names)};
      if (columns[0] >= 0 && columns[1] >= 0 && !(pair.equals(NEO4J) && rules == ReadingRules.V1)) {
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
   * Returns how many of the first columns are pandas' index. It is 0 if too few columns would
   * remain, because a stacked matrix has src and dst in its index.
   */
  static int indexColumnCount(List<String> names, int needed) {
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
