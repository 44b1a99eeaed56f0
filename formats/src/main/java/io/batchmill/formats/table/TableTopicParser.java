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
 * Parses a table in one Kafka partition, with one row per record. It cannot look ahead, so it
 * learns from its first records, one at a time, until it has met a header or more rows than titles
 * can account for.
 */
final class TableTopicParser implements RecordParser {
  private static final int MAX_SKIPPED_TITLES = 3;
  private static final ObjectMapper JSON = new ObjectMapper();

  /** The state in checkpoints, as JSON with these keys. Old state lacks the last two. */
  record State(
      int rows,
      @Nullable String separator,
      List<String> header,
      @Nullable String rules,
      boolean sizeFollows) {}

  private final TableFormat format;
  private @Nullable TableFields fields;
  private int rows;

  /** Whether a Matrix Market banner has come, and the line with the matrix's size has not. */
  private boolean sizeFollows;

  TableTopicParser(TableFormat format, String state) {
    if (state.isEmpty()) {
      this.format = format;
    } else {
      try {
        State saved = JSON.readValue(state, State.class);
        this.format = format.withRules(ReadingRules.stored(saved.rules));
        rows = saved.rows;
        sizeFollows = saved.sizeFollows;
        if (saved.separator != null) {
          fields = new TableFields(this.format, format.separator(saved.separator), saved.header);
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
    if (fields != null && (rows > TableSniffer.MAX_TITLE_ROWS || !fields.header().isEmpty())) {
      return fields.read(line);
    }
    TableSniffer sniffer = new TableSniffer(format, rows == 0);
    sniffer.add(1, line);
    if (sniffer.rowCount() == 0) {
      sizeFollows |= format.isMatrixMarket(line);
      if (fields != null && format.isComment(line)) {
        fields.skipComment(line);
      }
      return null;
    } else if (sizeFollows) {
      sizeFollows = false;
      return null;
    }
    rows = Math.min(rows, TableSniffer.MAX_TITLE_ROWS) + 1;
    TableSniffer.Layout named = sniffer.layoutByNames();
    if (named != null) {
      fields = named.fields();
      return null;
    }
    Separator separator = sniffer.likeliest().separator();
    if (isTitle(separator, line)) {
      return null;
    }
    if (fields != null && !mayReplace(fields.separator(), separator, line)) {
      return fields.read(line);
    }
    TableSniffer.Layout layout = sniffer.layout();
    if (layout.headerLine() > 0 || isSplit(separator, line) || rows > TableSniffer.MAX_TITLE_ROWS) {
      fields = layout.fields();
    }
    return layout.headerLine() > 0 ? null : layout.fields().read(line);
  }

  /** Only a few titles are skipped, so that a topic that lacks its header causes rejections. */
  private boolean isTitle(Separator separator, String line) throws Rejection {
    return rows <= MAX_SKIPPED_TITLES
        && !format.fields().neededNames().isEmpty()
        && (separator.isSpaces() || !isSplit(separator, line))
        && !Character.isDigit(line.strip().charAt(0));
  }

  /** Whether to drop the space as the separator, because it may have come from a title. */
  private boolean mayReplace(Separator current, Separator found, String line) throws Rejection {
    return rows <= MAX_SKIPPED_TITLES + 1
        && current.isSpaces()
        && !found.isSpaces()
        && isSplit(found, line);
  }

  private static boolean isSplit(Separator separator, String line) throws Rejection {
    return Separator.width(separator.cells(line)) > 1;
  }

  @Override
  public List<Warning> takeWarnings() {
    return fields == null ? List.of() : fields.warnings().take();
  }

  @Override
  public String state() {
    String rules = format.rules().name();
    State saved =
        fields == null
            ? new State(rows, null, List.of(), rules, sizeFollows)
            : new State(rows, fields.separator().text(), fields.header(), rules, sizeFollows);
    return rows == 0 && !sizeFollows ? "" : JSON.valueToTree(saved).toString();
  }
}
