package io.batchmill.formats.table;

import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.FieldMismatchStrategy;
import de.siegmar.fastcsv.reader.FieldModifier;
import de.siegmar.fastcsv.reader.StringArrayHandler;
import io.batchmill.formats.parser.ListLimit;
import io.batchmill.input.Rejection;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Splits a table's rows into cells. A single space stands for any run of spaces and tabs. */
final class Separator {
  /** No valid record holds NUL, so it can mark text that this class adds or wants to drop. */
  private static final String MARKER = "\0";

  private static final String SEVERAL_LINES =
      "the record has several lines; send one row per record";
  private static final String NO_QUOTING = "; if quotes are plain text, set input.quotes: false";

  private final String text;
  private final boolean spaces;
  private final boolean quotes;
  private final CsvReader.CsvReaderBuilder csv;
  private final StringArrayHandler.StringArrayHandlerBuilder handler;

  Separator(String text, boolean quotes) {
    this.text = text;
    this.quotes = quotes;
    spaces = text.equals(" ");
    csv =
        CsvReader.builder()
            .fieldSeparator(text)
            .trimWhitespacesAroundQuotes(true)
            .extraFieldStrategy(FieldMismatchStrategy.IGNORE)
            .missingFieldStrategy(FieldMismatchStrategy.IGNORE);
    handler =
        StringArrayHandler.builder()
            .maxFields(ListLimit.MAX_VALUES)
            .fieldModifier(
                new FieldModifier() {
                  @Override
                  public String modify(long line, int index, boolean quoted, String cell) {
                    if (quoted) {
                      return cell;
                    }
                    return spaces && cell.isBlank() ? MARKER : cell.strip();
                  }
                });
  }

  String text() {
    return text;
  }

  boolean isSpaces() {
    return spaces;
  }

  boolean isTab() {
    return text.equals("\t");
  }

  /** Returns the cells without quotes and surrounding spaces, or null if a quote stays open. */
  @Nullable List<String> splitIfClosed(String row) throws Rejection {
    if (isOneLine(row) && !(quotes && row.indexOf('"') >= 0)) {
      return splitPlain(row);
    } else if (!quotes) {
      throw new Rejection(SEVERAL_LINES);
    }
    List<String[]> rows;
    try {
      // FastCSV accepts an unclosed quote. It shows itself by swallowing this extra row.
      rows = csv.build(handler.build(), row + "\n" + MARKER + text).stream().limit(3).toList();
    } catch (CsvParseException e) {
      ListLimit.check("the row", StringUtils.countMatches(row, text) + 1L);
      throw new Rejection(
          "text follows a closing quote; a quote within quotes is written \"\"" + NO_QUOTING);
    }
    if (rows.size() > 2) {
      throw new Rejection(SEVERAL_LINES);
    }
    return rows.size() < 2
        ? null
        : Arrays.stream(rows.get(0)).filter(cell -> !cell.equals(MARKER)).toList();
  }

  /** Returns the cells of a complete row, and rejects it if a quote stays open. */
  List<String> cells(String row) throws Rejection {
    try {
      List<String> cells = splitIfClosed(row);
      if (cells == null) {
        throw new Rejection("a quote is opened and never closed" + NO_QUOTING);
      }
      return cells;
    } catch (Rejection e) {
      // Many tab-separated files have no quoting, and their quotes are plain text.
      if (isTab() && isOneLine(row)) {
        return splitPlain(row);
      }
      throw e;
    }
  }

  private static boolean isOneLine(String row) {
    return row.indexOf('\n') < 0 && row.indexOf('\r') < 0;
  }

  /** Returns the cells, treating quotes as plain text. */
  List<String> splitPlain(String line) throws Rejection {
    String row = spaces ? line.replace('\t', ' ') : line;
    List<String> cells = new ArrayList<>();
    for (int start = 0; start <= row.length(); ) {
      int end = row.indexOf(text, start);
      end = end < 0 ? row.length() : end;
      if (end > start || !spaces) {
        cells.add(row.substring(start, end).strip());
        ListLimit.check("the row", cells.size());
      }
      start = end + text.length();
    }
    return cells;
  }

  /** Returns the number of cells up to the last that is not empty. */
  static int width(List<String> cells) {
    int width = cells.size();
    while (width > 0 && cells.get(width - 1).isEmpty()) {
      width--;
    }
    return width;
  }
}
