package io.batchmill.formats.table;

import io.batchmill.formats.parser.DescriptionBuilder;
import io.batchmill.formats.parser.PendingWarnings;
import io.batchmill.input.Rejection;
import io.batchmill.input.Warning;
import java.util.List;
import java.util.stream.IntStream;

/** Warns of signs that a table is being misread. It never changes what is read. */
final class TableWarnings {
  private static final String COMMENT = "row-as-comment";
  private static final String QUOTE = "rows-in-quotes";
  private static final String ATTRIBUTES = "edge-attributes";

  /** A single row with this many numbers is unlikely to be an edge with its attributes. */
  private static final int MAX_EDGE_WIDTH = 100;

  private final TableFormat format;
  private final Separator separator;
  private final PendingWarnings warnings = new PendingWarnings();

  TableWarnings(TableFormat format, Separator separator) {
    this.format = format;
    this.separator = separator;
  }

  List<Warning> take() {
    return warnings.take();
  }

  /** Warns if a skipped comment looks like the nearest row, which may be empty, or the header. */
  void checkComment(String line, List<String> header, List<String> nearestRow) {
    if (warnings.has(COMMENT)) {
      return;
    }
    List<String> cells;
    try {
      cells = separator.cells(line.stripLeading().substring(1));
    } catch (Rejection noRow) {
      return;
    }
    int width = Separator.width(cells);
    // A key such as "#ai" has no space after its "#". A sentence may, as in a Markdown heading.
    boolean startsAsRow =
        (format.textFeed() && !header.isEmpty()) || line.matches("\\s*[#%][^\\s#%].*");
    if (startsAsRow
        && width > 0
        && (width == Separator.width(nearestRow) || width == Separator.width(header))
        && hasNumbersInSameColumns(nearestRow, cells, 1)
        && !(!nearestRow.isEmpty()
            && ColumnNames.isNumber(nearestRow.get(0))
            && ColumnNames.isNumber(cells.get(0)))
        && !cells.equals(header)
        && ColumnNames.endpoints(cells, format.rules()) == null) {
      warnings.add(
          COMMENT,
          ("%s looks like a row, but is skipped as a comment, as all such lines are; to read"
                  + " them, set input.comments: false")
              .formatted(DescriptionBuilder.name(line)));
    }
  }

  /** Warns if the lines that a quote has joined into one row each look like a row. */
  void checkJoinedLines(List<String> lines, boolean csvFile) throws Rejection {
    if (format.quotes() == TableFormat.Quotes.STATED || warnings.has(QUOTE)) {
      return;
    }
    List<String> first = separator.splitPlain(lines.get(0));
    // Commas are common in sentences, so only numbers in the same columns tell rows apart.
    boolean comparable =
        separator.isTab()
            ? first.size() > 1 || !csvFile
            : first.size() > 1 && first.stream().anyMatch(ColumnNames::isNumber);
    int alike = 0;
    for (String line : lines.subList(1, lines.size())) {
      List<String> cells = separator.splitPlain(line);
      alike += cells.size() == first.size() && hasNumbersInSameColumns(first, cells, 0) ? 1 : 0;
    }
    if (comparable && 2 * alike >= lines.size()) {
      warnings.add(
          QUOTE,
          ("a quote makes one row of %d lines that each look like a row; set input.quotes: false"
                  + " if quotes are plain text, or true if this is meant")
              .formatted(lines.size()));
    }
  }

  private static boolean hasNumbersInSameColumns(List<String> row, List<String> other, int from) {
    return IntStream.range(from, Math.min(row.size(), other.size()))
        .allMatch(i -> !ColumnNames.isNumber(row.get(i)) || ColumnNames.isNumber(other.get(i)));
  }

  /** Warns if the first rows of a file without column names are few and wide. */
  void checkTransposed(List<List<String>> rows) {
    int width = Separator.width(rows.get(0));
    // An edge_index has two rows, and a third if it has weights. Only one may fit in the sample.
    if (rows.size() <= 3
        && width >= (rows.size() == 1 ? MAX_EDGE_WIDTH : 2 * rows.size())
        && rows.stream()
            .allMatch(
                row ->
                    Separator.width(row) == width
                        && row.subList(0, width).stream().allMatch(ColumnNames::isNumber))) {
      warnings.add(
          "transposed",
          ("the table looks transposed: its few rows have %d numbers each, but a row is read as"
                  + " one edge; save edge_index.T, or give the columns in input.fields if this is"
                  + " meant")
              .formatted(width));
    }
  }

  /** Warns if "from" and "to" became src and dst although two other columns come first. */
  void checkEndpoints(List<String> header, int src, int dst) {
    int first = ColumnNames.indexColumnCount(header, 2);
    if (header.get(src).equalsIgnoreCase("from") && Math.min(src, dst) >= first + 2) {
      warnings.add(
          "from-and-to",
          "'from' and 'to' are read as src and dst, but may be a span of time; name the two columns"
              + " in input.fields");
    }
  }

  void warnOfShortHeader(String line) {
    warnings.add(
        "short-header",
        ("%s may be a header with a name too few, as R writes it above row names; src and dst are"
                + " columns 1 and 2 unless input.fields says otherwise")
            .formatted(DescriptionBuilder.name(line)));
  }

  /** Warns if a row without a weight column has a weight in a networkx dictionary. */
  void checkUnreadWeight(List<String> cells) {
    if (cells.size() > 2
        && cells.get(2).startsWith("{'")
        && !warnings.has(ATTRIBUTES)
        && cells.stream().anyMatch(cell -> cell.contains("'weight':"))) {
      warnings.add(
          ATTRIBUTES,
          "a weight in braces is not read, so each edge weighs 1; save the graph with networkx's"
              + " write_weighted_edgelist, and set input.fields.weight: 3");
    }
  }
}
