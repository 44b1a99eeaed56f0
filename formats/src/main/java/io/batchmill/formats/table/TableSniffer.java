package io.batchmill.formats.table;

import io.batchmill.formats.table.TableCandidate.Line;
import io.batchmill.formats.table.TableFormat.Header;
import io.batchmill.input.Rejection;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Finds a table's separator and header from its first lines. It tries each possible separator as a
 * {@link TableCandidate}. A row that names the feed's fields decides both. If there is none, the
 * separator that splits most rows wins, and the header is guessed from what the cells look like.
 */
final class TableSniffer {
  /** How many rows of titles and notes may stand above a header. */
  static final int MAX_TITLE_ROWS = 20;

  /** What was found. The lines up to and including {@code headerLine} hold no data. */
  record Layout(TableCandidate table, TableFields fields, long headerLine) {}

  private final TableFormat format;
  private final boolean atStart;
  private final List<Line> rows = new ArrayList<>();
  private List<TableCandidate> candidates = List.of();

  /** The last comment above the rows, without its "#". Some programs put the header there. */
  private @Nullable Line comment;

  /** The line that opens a Matrix Market file, in lower case. It is empty in other files. */
  private String matrixBanner = "";

  private long matrixSizeLine;

  /** {@code atStart} says that no row came before the lines that will be added. */
  TableSniffer(TableFormat format, boolean atStart) {
    this.format = format;
    this.atStart = atStart;
  }

  /** Adds the next line. All lines must be added before a layout is asked for. */
  void add(long number, String line) {
    boolean leading = atStart && rows.isEmpty();
    if (leading ? format.isLeadingComment(line) : format.isComment(line)) {
      if (format.isMatrixMarket(line)) {
        matrixBanner = line.toLowerCase(Locale.ROOT);
      } else if (rows.isEmpty() && line.strip().length() > 1) {
        comment = new Line(number, line.stripLeading().substring(1));
      }
    } else if (TableFormat.isFiller(line) || line.matches("[\\s,;|\"]*")) {
      return;
    } else if (!matrixBanner.isEmpty() && matrixSizeLine == 0) {
      matrixSizeLine = number;
    } else {
      // networkx ends a row with a dictionary, whose commas and spaces separate no cells.
      int braces =
          format.isV1() || format.textFeed() || !line.endsWith("}") ? -1 : line.indexOf("{'");
      rows.add(new Line(number, braces > 0 ? line.substring(0, braces) + "{}" : line));
    }
  }

  /** Returns the number of the first line that is no comment. */
  long firstRowLine() {
    return rows.isEmpty() ? Long.MAX_VALUE : rows.get(0).number();
  }

  int rowCount() {
    return rows.size();
  }

  /** Returns the layout. Throws if a needed column is missing from the header. */
  Layout layout() throws Rejection {
    Layout named = layoutByNames();
    if (named != null) {
      return named;
    }
    TableCandidate table = likeliest();
    if (matrixBanner.isEmpty() || !format.fields().neededNames().isEmpty()) {
      return layout(
          table,
          comment != null && table.namesOtherEndpoints(comment) ? comment : table.guessHeader());
    } else if (matrixBanner.contains(" array")) {
      throw new Rejection(
          "a Matrix Market array lists values and no edges; save the matrix as a sparse one");
    }
    TableFields fields = layout(table, null).fields();
    fields.describeStart(
        matrixBanner.contains("symmetric")
            ? "Matrix Market with each pair once, as for undirected: true"
            : "Matrix Market");
    return new Layout(table, fields, matrixSizeLine);
  }

  private Layout layout(TableCandidate table, @Nullable Line header) throws Rejection {
    List<String> names = header == null ? List.of() : table.names(header);
    return new Layout(
        table,
        new TableFields(format, table.separator(), names),
        header == null ? 0 : header.number());
  }

  /** Returns the layout under the line that names most of the fields, or null if none does. */
  @Nullable Layout layoutByNames() throws Rejection {
    if (format.header() == Header.ABSENT || !matrixBanner.isEmpty()) {
      return null;
    }
    TableCandidate bestTable = candidates().get(0);
    Line best = null;
    int bestScore = 0;
    for (TableCandidate table : candidates()) {
      // Row -1 stands for the comment.
      for (int row = -1; row < Math.min(rows.size(), MAX_TITLE_ROWS + 1); row++) {
        int score = row < 0 ? table.commentScore(comment) : table.headerScore(row);
        if (score > bestScore) {
          bestTable = table;
          best = row < 0 ? comment : rows.get(row);
          bestScore = score;
        }
      }
    }
    if (best == null) {
      return null;
    }
    // A single column gets the first separator, which is the least likely to occur in its cells.
    return layout(bestTable.names(best).size() == 1 ? candidates().get(0) : bestTable, best);
  }

  /** Returns the first candidate that splits more than half as many rows as the best one does. */
  TableCandidate likeliest() {
    long most = candidates().stream().mapToLong(TableCandidate::splitRowCount).max().orElse(0);
    for (TableCandidate table : candidates()) {
      // Spaces must split most of all rows, because a single column may have some in its cells.
      if (2 * table.splitRowCount() > (table.separator().isSpaces() ? rows.size() : most)) {
        return table;
      }
    }
    return candidates().get(0);
  }

  private List<TableCandidate> candidates() {
    if (candidates.isEmpty()) {
      candidates =
          format.separators().stream().map(each -> new TableCandidate(format, each, rows)).toList();
    }
    return candidates;
  }
}
