package io.batchmill.formats.table;

import io.batchmill.formats.parser.FieldMap;
import io.batchmill.input.Rejection;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The first lines of a table, from which its separator and its header are found. */
final class TableSniffer {
  /** Rows of titles and notes that may stand above a header. */
  static final int MOST_TITLES = 20;

  /**
   * What was found.
   *
   * @param headerLine lines up to this one are to be skipped; 0 if there is no header
   */
  record Layout(TableFields row, long headerLine) {}

  private record Line(long number, String text) {}

  private final TableFormat format;
  private final boolean atStart;
  private final List<Line> rows = new ArrayList<>();
  private @Nullable Line lastLeadingComment;

  /** The line that opens a Matrix Market file, in lower case; empty in any other. */
  private String banner = "";

  private long sizeLine;

  /** Takes whether no row came before the lines that it will be given. */
  TableSniffer(TableFormat format, boolean atStart) {
    this.format = format;
    this.atStart = atStart;
  }

  void add(long number, String line) {
    boolean leading = atStart && rows.isEmpty();
    if (leading ? format.isLeadingComment(line) : format.isComment(line)) {
      if (format.isMatrixMarket(line)) {
        banner = line.toLowerCase(Locale.ROOT);
      } else if (rows.isEmpty() && line.strip().length() > 1) {
        lastLeadingComment = new Line(number, line.stripLeading().substring(1));
      }
    } else if (TableFormat.isFiller(line) || line.matches("[\\s,;|\"]*")) {
      return;
    } else if (!banner.isEmpty() && sizeLine == 0) {
      sizeLine = number;
    } else {
      // networkx ends a row with a dictionary, whose commas and spaces separate no cells.
      int braces = format.isV1() || format.prose() || !line.endsWith("}") ? -1 : line.indexOf("{'");
      rows.add(new Line(number, braces > 0 ? line.substring(0, braces) + "{}" : line));
    }
  }

  /** The number of the first line that is no comment. */
  long firstRowLine() {
    return rows.isEmpty() ? Long.MAX_VALUE : rows.get(0).number;
  }

  int size() {
    return rows.size();
  }

  /** Throws if the header is needed and is not there, or lacks a column. */
  Layout layout() throws Rejection {
    Layout named = headerByNames();
    if (named != null) {
      return named;
    }
    Separator separator = likeliestSeparator();
    if (!banner.isEmpty() && format.fields().neededNames().isEmpty()) {
      return matrixMarket(separator);
    } else if (lastLeadingComment != null && movesTheEnds(separator, lastLeadingComment)) {
      return layout(separator, lastLeadingComment);
    }
    int header = -1;
    if (format.header() == TableFormat.Header.PRESENT && !rows.isEmpty()) {
      header = firstFullRow(separator);
    } else if (format.header() == TableFormat.Header.POSSIBLE && !rows.isEmpty()) {
      int first = firstFullRow(separator);
      header = looksLikeHeader(separator, first) ? first : -1;
    }
    if (header < 0) {
      return new Layout(new TableFields(format, separator, List.of()), 0);
    }
    return layout(separator, rows.get(header));
  }

  private Layout layout(Separator separator, Line header) throws Rejection {
    return new Layout(new TableFields(format, separator, names(separator, header)), header.number);
  }

  private Layout matrixMarket(Separator separator) throws Rejection {
    if (banner.contains(" array")) {
      throw new Rejection(
          "a Matrix Market array lists values and no edges; save the matrix as a sparse one");
    }
    TableFields row = new TableFields(format, separator, List.of());
    row.startsWith(
        banner.contains("symmetric")
            ? "Matrix Market with each pair once, as for undirected: true"
            : "Matrix Market");
    return new Layout(row, sizeLine);
  }

  /** Whether a comment such as "#,source,target" puts an edge's ends in other columns. */
  private boolean movesTheEnds(Separator separator, Line comment) {
    List<String> names = names(separator, comment);
    int[] ends = ColumnNames.ends(names, format.rules());
    return !format.isV1()
        && format.header() == TableFormat.Header.POSSIBLE
        && !format.prose()
        && !separator.isSpaces()
        && ends != null
        && !Arrays.equals(ends, new int[] {0, 1})
        && Separator.width(names) == usualWidth(separator)
        && !rows.isEmpty()
        && !looksLikeHeader(separator, firstFullRow(separator));
  }

  /** Tells the row what only the whole sample of a file shows. */
  void inform(Layout layout) {
    TableFields row = layout.row();
    Separator separator = row.separator();
    if (hasDecimalCommas(separator)) {
      row.useDecimalCommas();
    }
    if (!row.header().isEmpty()) {
      row.startsWith("header in line " + layout.headerLine());
    }
    List<List<String>> below =
        rows.stream()
            .filter(line -> line.number > layout.headerLine())
            .map(line -> cells(separator, line))
            .toList();
    if (below.isEmpty()) {
      return;
    }
    row.expect(below.get(0));
    if (format.header() == TableFormat.Header.POSSIBLE && !format.prose()) {
      if (format.fields().mappedPlaces().isEmpty()
          && (row.header().isEmpty() || ColumnNames.areNumbered(row.header()))) {
        row.doubts().unnamedColumns(below);
      }
      int above = firstFullRow(separator) - 1;
      if (row.header().isEmpty()
          && above >= 0
          && cells(separator, rows.get(above)).size() == usualWidth(separator) - 1
          && usualWidth(separator) > 2
          && looksLikeHeader(separator, above)) {
        row.doubts().shortHeader(rows.get(above).text);
      }
    }
  }

  /** The row with the most known names, if it has all that are needed. */
  @Nullable Layout headerByNames() throws Rejection {
    if (format.header() == TableFormat.Header.ABSENT || !banner.isEmpty()) {
      return null;
    }
    Line best = null;
    Separator bestSeparator = format.separators().get(0);
    int bestScore = 0;
    for (Separator separator : format.separators()) {
      int usual = usualWidth(separator);
      for (int i = -1; i < Math.min(rows.size(), MOST_TITLES + 1); i++) {
        Line line = i < 0 ? lastLeadingComment : rows.get(i);
        if (line == null) {
          continue;
        }
        List<String> names = names(separator, line);
        int known = knownNames(names);
        boolean fits = Separator.width(names) == usual;
        boolean sure = format.header() == TableFormat.Header.PRESENT;
        // A comment is prose, and a lone word is data, more often than they are a header.
        if (known == 0
            || (i < 0 && !(fits && (sure || !separator.isSpaces())))
            || (i > 0 && known == 1 && !sure && i != firstFullRow(separator))) {
          continue;
        }
        int score = 4 * known + (fits ? 2 : 0) + (i < 0 ? 0 : 1);
        if (score > bestScore) {
          best = line;
          bestSeparator =
              names.size() == 1 && format.separator() == null ? format.separator("\t") : separator;
          bestScore = score;
        }
      }
    }
    return best == null ? null : layout(bestSeparator, best);
  }

  /** How many of our fields a row names; 0 if a needed name is absent. */
  private int knownNames(List<String> cells) {
    Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    names.addAll(cells);
    FieldMap fields = format.fields();
    List<String> needed = new ArrayList<>(fields.neededNames());
    if (!format.prose()) {
      fields.positional().stream().filter(field -> !fields.isMapped(field)).forEach(needed::add);
    }
    return names.containsAll(needed)
        ? (int)
            fields.places().stream()
                .filter(p -> FieldMap.column(p) < 0 && names.contains(p))
                .count()
        : 0;
  }

  /** Whether some number can only have a decimal comma, and none has a point. */
  private boolean hasDecimalCommas(Separator separator) {
    List<String> cells = rows.stream().flatMap(row -> cells(separator, row).stream()).toList();
    return cells.stream().noneMatch(cell -> cell.matches("[-+]?[\\d,]*\\.\\d+"))
        && cells.stream()
            .anyMatch(
                cell ->
                    TableFields.DECIMAL_COMMA.matcher(cell).matches()
                        && !cell.matches("[-+]?[1-9]\\d{0,2},\\d{3}"));
  }

  /** Words above numbers, or words that headers use. */
  private boolean looksLikeHeader(Separator separator, int index) {
    List<String> names = names(separator, rows.get(index));
    List<List<String>> below =
        rows.stream().skip(index + 1L).map(row -> cells(separator, row)).toList();
    if (!format.isV1() && startsWithIndex(names, below)) {
      return true;
    } else if (names.stream().anyMatch(ColumnNames::isNumber) || format.prose()) {
      return false;
    }
    List<String> words = names.stream().map(name -> name.toLowerCase(Locale.ROOT)).toList();
    if (ColumnNames.ends(names, format.rules()) != null
        || format.fields().sources().keySet().stream().filter(words::contains).count() > 1) {
      return true;
    }
    for (int i = 0; i < names.size(); i++) {
      int column = i;
      long numbers =
          below.stream()
              .filter(row -> column < row.size() && ColumnNames.isNumber(row.get(column)))
              .count();
      if (!names.get(i).isEmpty() && 4 * numbers > 3L * below.size()) {
        return true;
      }
    }
    return false;
  }

  /** A row that only lacks its first cell is told apart by the numbers below that. */
  private boolean startsWithIndex(List<String> names, List<List<String>> below) {
    if (ColumnNames.indexes(names, format.fields().positional().size()) == 0) {
      return false;
    }
    return ColumnNames.areNumbered(names)
        || (!below.isEmpty()
            && names.stream().noneMatch(ColumnNames::isNumber)
            && below.stream()
                .filter(row -> Separator.width(row) > 1)
                .allMatch(row -> ColumnNames.isNumber(row.get(0))));
  }

  /** The first row that is as wide as most; what stands above it is a title. */
  private int firstFullRow(Separator separator) {
    int usual = usualWidth(separator);
    for (int i = 0; i < Math.min(rows.size(), MOST_TITLES + 1); i++) {
      int width = Separator.width(cells(separator, rows.get(i)));
      if (separator.isSpaces()
          ? width == usual
          : width >= usual || isShortHeader(separator, i, usual)) {
        return i;
      }
    }
    return 0;
  }

  /** Whether a row is a header that leaves its last columns unnamed, or ends in a list. */
  private boolean isShortHeader(Separator separator, int index, int usualWidth) {
    if (format.isV1()) {
      return false;
    }
    List<String> names = names(separator, rows.get(index));
    return (names.size() >= usualWidth && ColumnNames.ends(names, format.rules()) != null)
        || (index + 1 < rows.size()
            && Separator.width(names) > 2
            && ColumnNames.endInList(names, cells(separator, rows.get(index + 1))));
  }

  /** The first separator that splits most rows alike. */
  Separator likeliestSeparator() {
    List<Separator> separators = format.separators();
    long[] alike = new long[separators.size()];
    for (int i = 0; i < alike.length; i++) {
      Separator separator = separators.get(i);
      alike[i] =
          widthCounts(separator).entrySet().stream()
              .filter(count -> count.getKey() > 1)
              .mapToLong(Map.Entry::getValue)
              .sum();
    }
    long most = Arrays.stream(alike).max().orElse(0);
    for (int i = 0; i < alike.length; i++) {
      // Spaces count only in most rows: a single column may have some in its cells.
      long enough = separators.get(i).isSpaces() ? Math.max(most, rows.size()) : most;
      if (2 * alike[i] > enough) {
        return separators.get(i);
      }
    }
    return separators.get(0);
  }

  private int usualWidth(Separator separator) {
    return widthCounts(separator).entrySet().stream()
        .max(Map.Entry.<Integer, Long>comparingByValue().thenComparing(Map.Entry::getKey))
        .map(Map.Entry::getKey)
        .orElse(0);
  }

  private Map<Integer, Long> widthCounts(Separator separator) {
    return rows.stream()
        .map(row -> Separator.width(cells(separator, row)))
        .collect(Collectors.groupingBy(width -> width, Collectors.counting()));
  }

  private List<String> names(Separator separator, Line line) {
    return cells(separator, line).stream().map(cell -> format.unquoted(cell.strip())).toList();
  }

  private static List<String> cells(Separator separator, Line line) {
    try {
      return separator.cells(line.text);
    } catch (Rejection e) {
      return List.of();
    }
  }
}
