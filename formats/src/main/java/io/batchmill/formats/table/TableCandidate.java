package io.batchmill.formats.table;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import io.batchmill.formats.parser.FieldMap;
import io.batchmill.formats.table.TableFormat.Header;
import io.batchmill.input.Rejection;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** A table's first rows as one separator splits them. It judges which of them is the header. */
final class TableCandidate {
  record Line(long number, String text) {}

  private final TableFormat format;
  private final Separator separator;
  private final List<Line> lines;
  private final List<List<String>> rows;

  /** The most common number of cells in a row. */
  private final int usualWidth;

  TableCandidate(TableFormat format, Separator separator, List<Line> lines) {
    this.format = format;
    this.separator = separator;
    this.lines = lines;
    this.rows = lines.stream().map(this::cells).toList();
    this.usualWidth =
        rows.stream().collect(groupingBy(Separator::width, counting())).entrySet().stream()
            .max(Map.Entry.<Integer, Long>comparingByValue().thenComparing(Map.Entry::getKey))
            .map(Map.Entry::getKey)
            .orElse(0);
  }

  Separator separator() {
    return separator;
  }

  /** Returns how many rows have more than one cell. */
  long splitRowCount() {
    return rows.stream().filter(row -> Separator.width(row) > 1).count();
  }

  List<String> names(Line line) {
    return cells(line).stream().map(cell -> format.unquoted(cell.strip())).toList();
  }

  private List<String> cells(Line line) {
    try {
      return separator.cells(line.text);
    } catch (Rejection e) {
      return List.of();
    }
  }

  /**
   * Rates a row as the header, or returns 0 if it is none. Known names count most, then having the
   * usual width, and then being a row and not a comment.
   */
  int headerScore(int row) {
    List<String> names = names(lines.get(row));
    int known = knownNames(names);
    // Further down, a single known word is more often data than a header.
    if (known == 0
        || (known == 1 && row > 0 && format.header() != Header.PRESENT && row != firstFullRow())) {
      return 0;
    }
    return 4 * known + (Separator.width(names) == usualWidth ? 2 : 0) + 1;
  }

  /** Rates a comment as the header, on the same scale. Words between spaces are usually prose. */
  int commentScore(@Nullable Line comment) {
    if (comment == null || (separator.isSpaces() && format.header() != Header.PRESENT)) {
      return 0;
    }
    List<String> names = names(comment);
    int known = knownNames(names);
    return known > 0 && Separator.width(names) == usualWidth ? 4 * known + 2 : 0;
  }

  /** Returns how many of the feed's fields these cells name, or 0 if a needed name is missing. */
  private int knownNames(List<String> cells) {
    Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    names.addAll(cells);
    FieldMap fields = format.fields();
    boolean hasPositional =
        format.textFeed()
            || fields.positional().stream()
                .allMatch(field -> fields.isMapped(field) || names.contains(field));
    return hasPositional && names.containsAll(fields.neededNames())
        ? (int)
            fields.places().stream()
                .filter(p -> FieldMap.column(p) < 0 && names.contains(p))
                .count()
        : 0;
  }

  /** Returns the header of a table in which no row names the feed's fields, if it has one. */
  @Nullable Line guessHeader() {
    if (rows.isEmpty() || format.header() == Header.ABSENT) {
      return null;
    }
    int row = firstFullRow();
    return format.header() == Header.PRESENT || looksLikeHeader(row) ? lines.get(row) : null;
  }

  /** Whether a comment such as "#,source,target" is the header, and moves src and dst. */
  boolean namesOtherEndpoints(Line comment) {
    if (format.isV1() || !guessesColumns() || separator.isSpaces() || rows.isEmpty()) {
      return false;
    }
    List<String> names = names(comment);
    int[] columns = ColumnNames.endpoints(names, format.rules());
    return columns != null
        && !Arrays.equals(columns, new int[] {0, 1})
        && Separator.width(names) == usualWidth
        && guessHeader() == null;
  }

  private boolean guessesColumns() {
    return format.header() == Header.POSSIBLE && !format.textFeed();
  }

  /** Whether a row has the words that headers use, or has words above columns of numbers. */
  private boolean looksLikeHeader(int row) {
    List<String> names = names(lines.get(row));
    List<List<String>> below = rows.subList(row + 1, rows.size());
    boolean hasNumber = names.stream().anyMatch(ColumnNames::isNumber);
    // An empty first cell is either the name of pandas' index, with numbers below it, or data.
    if (!format.isV1()
        && ColumnNames.indexColumnCount(names, format.fields().positional().size()) > 0
        && (ColumnNames.areNumbered(names) || (!hasNumber && startWithNumbers(below)))) {
      return true;
    } else if (hasNumber || format.textFeed()) {
      return false;
    }
    for (int column = 0; column < names.size(); column++) {
      if (!names.get(column).isEmpty() && isMostlyNumbers(below, column)) {
        return true;
      }
    }
    List<String> words = names.stream().map(name -> name.toLowerCase(Locale.ROOT)).toList();
    return ColumnNames.endpoints(names, format.rules()) != null
        || format.fields().sources().keySet().stream().filter(words::contains).count() > 1;
  }

  private static boolean startWithNumbers(List<List<String>> rows) {
    return !rows.isEmpty()
        && rows.stream()
            .allMatch(row -> Separator.width(row) <= 1 || ColumnNames.isNumber(row.get(0)));
  }

  private static boolean isMostlyNumbers(List<List<String>> rows, int column) {
    long numbers =
        rows.stream()
            .filter(row -> column < row.size() && ColumnNames.isNumber(row.get(column)))
            .count();
    return 4 * numbers > 3L * rows.size();
  }

  /** Returns the first row that has the usual width. The rows above it are titles. */
  private int firstFullRow() {
    for (int row = 0; row < Math.min(rows.size(), TableSniffer.MAX_TITLE_ROWS + 1); row++) {
      int width = Separator.width(rows.get(row));
      if (width == usualWidth
          || (!separator.isSpaces() && (width > usualWidth || isShortHeader(row)))) {
        return row;
      }
    }
    return 0;
  }

  /** Whether a row is a header that leaves its last columns unnamed, or that ends in a list. */
  private boolean isShortHeader(int row) {
    List<String> names = names(lines.get(row));
    return !format.isV1()
        && ((names.size() >= usualWidth && ColumnNames.endpoints(names, format.rules()) != null)
            || (row + 1 < rows.size()
                && Separator.width(names) > 2
                && ColumnNames.endInList(names, rows.get(row + 1))));
  }

  /** Passes on to a file's fields what the rows show together, and warns of likely misreadings. */
  void configure(TableFields fields, long headerLine) {
    boolean hasHeader = !fields.header().isEmpty();
    if (hasHeader) {
      fields.describeStart("header in line " + headerLine);
    }
    if (hasDecimalCommas()) {
      fields.useDecimalCommas();
    }
    int skipped = (int) lines.stream().filter(line -> line.number <= headerLine).count();
    if (skipped == rows.size()) {
      return;
    }
    fields.setFirstRow(rows.get(skipped));
    if (!guessesColumns()) {
      return;
    }
    if (format.fields().mappedPlaces().isEmpty()
        && (!hasHeader || ColumnNames.areNumbered(fields.header()))) {
      fields.warnings().checkTransposed(rows.subList(skipped, rows.size()));
    }
    int above = firstFullRow() - 1;
    if (!hasHeader
        && above >= 0
        && usualWidth > 2
        && rows.get(above).size() == usualWidth - 1
        && looksLikeHeader(above)) {
      fields.warnings().warnOfShortHeader(lines.get(above).text);
    }
  }

  /** Whether some number can only have a decimal comma, and no number has a decimal point. */
  private boolean hasDecimalCommas() {
    List<String> cells = rows.stream().flatMap(List::stream).toList();
    return cells.stream().noneMatch(cell -> cell.matches("[-+]?[\\d,]*\\.\\d+"))
        && cells.stream()
            .anyMatch(
                cell ->
                    TableFields.DECIMAL_COMMA.matcher(cell).matches()
                        && !cell.matches("[-+]?[1-9]\\d{0,2},\\d{3}"));
  }
}
