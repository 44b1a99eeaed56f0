package io.batchmill.formats.table;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.batchmill.formats.file.ReadingRules;
import io.batchmill.formats.file.Utf8;
import io.batchmill.formats.parser.RecordParser;
import io.batchmill.input.Fields;
import io.batchmill.input.Rejection;
import io.batchmill.input.Warning;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A table in one partition, a row per record. It cannot look ahead, so it learns from its first
 * records, one at a time, until it has met a header or more rows than titles can account for.
 */
final class TableTopicParser implements RecordParser {
  private static final int MOST_SKIPPED_TITLES = 3;
  private static final ObjectMapper JSON = new ObjectMapper();

  /** State from before the last two were added has neither. */
  record Memory(
      int rows,
      @Nullable String separator,
      List<String> header,
      @Nullable String rules,
      boolean sizeFollows) {}

  private final TableFormat format;
  private @Nullable TableFields row;
  private int rows;

  /** Whether a Matrix Market banner has come, and the line with the matrix's size has not. */
  private boolean sizeFollows;

  TableTopicParser(TableFormat format, String state) {
    if (state.isEmpty()) {
      this.format = format;
    } else {
      try {
        Memory learnt = JSON.readValue(state, Memory.class);
        this.format = format.under(ReadingRules.stored(learnt.rules));
        rows = learnt.rows;
        sizeFollows = learnt.sizeFollows;
        if (learnt.separator != null) {
          row = new TableFields(this.format, format.separator(learnt.separator), learnt.header);
        }
      } catch (IOException | Rejection e) {
        throw new IllegalStateException(
            "the table's header in the checkpoint does not fit the job file: " + e.getMessage(), e);
      }
    }
  }

  @Override
  public @Nullable Fields parse(byte[] record) throws Rejection {
    String line = Utf8.line(record);
    if (row != null && (rows > TableSniffer.MOST_TITLES || !row.header().isEmpty())) {
      return row.read(line);
    }
    TableSniffer sample = new TableSniffer(format, rows == 0);
    sample.add(1, line);
    if (sample.size() == 0) {
      sizeFollows |= format.isMatrixMarket(line);
      if (row != null && format.isComment(line)) {
        row.skipComment(line);
      }
      return null;
    } else if (sizeFollows) {
      sizeFollows = false;
      return null;
    }
    rows = Math.min(rows, TableSniffer.MOST_TITLES) + 1;
    TableSniffer.Layout named = sample.headerByNames();
    if (named != null) {
      row = named.row();
      return null;
    }
    Separator separator = sample.likeliestSeparator();
    if (isTitle(separator, line)) {
      return null;
    }
    if (row != null && !mayReplace(row.separator(), separator, line)) {
      return row.read(line);
    }
    TableSniffer.Layout layout = sample.layout();
    if (layout.headerLine() > 0 || isSplit(separator, line) || rows > TableSniffer.MOST_TITLES) {
      row = layout.row();
    }
    return layout.headerLine() > 0 ? null : layout.row().read(line);
  }

  /** Only a few are skipped, lest a topic without its header be skipped whole in silence. */
  private boolean isTitle(Separator separator, String line) throws Rejection {
    return rows <= MOST_SKIPPED_TITLES
        && !format.fields().neededNames().isEmpty()
        && (separator.isSpaces() || !isSplit(separator, line))
        && !Character.isDigit(line.strip().charAt(0));
  }

  /** Spaces in the first records may have been a title's. */
  private boolean mayReplace(Separator present, Separator found, String line) throws Rejection {
    return rows <= MOST_SKIPPED_TITLES + 1
        && present.isSpaces()
        && !found.isSpaces()
        && isSplit(found, line);
  }

  private static boolean isSplit(Separator separator, String line) throws Rejection {
    return Separator.width(separator.cells(line)) > 1;
  }

  @Override
  public List<Warning> takeWarnings() {
    return row == null ? List.of() : row.doubts().take();
  }

  @Override
  public String state() {
    String rules = format.rules().name();
    Memory learnt =
        row == null
            ? new Memory(rows, null, List.of(), rules, sizeFollows)
            : new Memory(rows, row.separator().text(), row.header(), rules, sizeFollows);
    return rows == 0 && !sizeFollows ? "" : JSON.valueToTree(learnt).toString();
  }
}
