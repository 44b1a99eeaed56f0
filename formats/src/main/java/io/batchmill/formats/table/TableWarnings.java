package io.batchmill.formats.table;

import io.batchmill.formats.parser.DescriptionBuilder;
import io.batchmill.formats.parser.PendingWarnings;
import io.batchmill.input.Rejection;
import io.batchmill.input.Warning;
import java.util.List;
import java.util.stream.IntStream;

/** Warns where a table may not mean what its rules make of it. It never changes what is read. */
final class TableWarnings {
  private static final String COMMENT = "row-as-comment";
  private static final String QUOTE = "rows-in-quotes";
  private static final String ATTRIBUTES = "edge-attributes";

  /** An edge with attributes has no more cells than this, as a rule. */
  private static final int WIDEST_EDGE = 100;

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

  /** Takes a line that is skipped, and the nearest row, which is empty if there is none yet. */
  void comment(String line, List<String> header, List<String> near) {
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
    // A sentence may start as a heading does, but a key is followed by no space.
    boolean startsAsRow =
        (format.prose() && !header.isEmpty()) || line.matches("\\s*[#%][^\\s#%].*");
    if (startsAsRow
        && width > 0
        && (width == Separator.width(near) || width == Separator.width(header))
        && hasNumbersOf(near, cells, 1)
        && !(!near.isEmpty()
            && ColumnNames.isNumber(near.get(0))
            && ColumnNames.isNumber(cells.get(0)))
        && !cells.equals(header)
        && ColumnNames.ends(cells, format.rules()) == null) {
      warnings.add(
          COMMENT,
          ("%s looks like a row, but is skipped as a comment, as all such lines are; to read"
                  + " them, set input.comments: false")
              .formatted(DescriptionBuilder.name(line)));
    }
  }

  /** Takes the lines that quotes have made one row of. */
  void joined(List<String> lines, boolean csvFile) throws Rejection {
    if (format.quotes() == TableFormat.Quotes.STATED || warnings.has(QUOTE)) {
      return;
    }
    List<String> first = separator.splitPlain(lines.get(0));
    // Commas are common in sentences, so only numbers in the same columns tell rows apart.
    boolean telling =
        separator.isTab()
            ? first.size() > 1 || !csvFile
            : first.size() > 1 && first.stream().anyMatch(ColumnNames::isNumber);
    int alike = 0;
    for (String line : lines.subList(1, lines.size())) {
      List<String> cells = separator.splitPlain(line);
      alike += cells.size() == first.size() && hasNumbersOf(first, cells, 0) ? 1 : 0;
    }
    if (telling && 2 * alike >= lines.size()) {
      warnings.add(
          QUOTE,
          ("a quote makes one row of %d lines that each look like a row; set input.quotes: false"
                  + " if quotes are plain text, or true if this is meant")
              .formatted(lines.size()));
    }
  }

  private static boolean hasNumbersOf(List<String> row, List<String> other, int from) {
    return IntStream.range(from, Math.min(row.size(), other.size()))
        .allMatch(i -> !ColumnNames.isNumber(row.get(i)) || ColumnNames.isNumber(other.get(i)));
  }

  /** Takes the first rows of a file whose columns have no names. */
  void unnamedColumns(List<List<String>> rows) {
    int width = Separator.width(rows.get(0));
    // An edge_index has two rows, and a third if it has weights. Only one may fit in the sample.
    if (rows.size() <= 3
        && width >= (rows.size() == 1 ? WIDEST_EDGE : 2 * rows.size())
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

  /** Takes the columns that their names made an edge's ends. */
  void usualEnds(List<String> header, int src, int dst) {
    int first = ColumnNames.indexes(header, 2);
    if (header.get(src).equalsIgnoreCase("from") && Math.min(src, dst) >= first + 2) {
      warnings.add(
          "from-and-to",
          "'from' and 'to' are read as src and dst, but may be a span of time; name the two columns"
              + " in input.fields");
    }
  }

  void shortHeader(String line) {
    warnings.add(
        "short-header",
        ("%s may be a header with a name too few, as R writes it above row names; src and dst are"
                + " columns 1 and 2 unless input.fields says otherwise")
            .formatted(DescriptionBuilder.name(line)));
  }

  /** Takes a row whose weight is wanted, and has no column. */
  void noWeight(List<String> cells) {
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
