package io.batchmill.formats.table;

import io.batchmill.formats.file.InputFile;
import io.batchmill.formats.file.ReadingRules;
import io.batchmill.formats.parser.FieldMap;
import io.batchmill.formats.parser.FileRecords;
import io.batchmill.formats.parser.RecordFormat;
import io.batchmill.formats.parser.RecordParser;
import io.batchmill.options.OptionReader;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The format of CSV and other tables, with the options of the job file that describe them.
 *
 * @param separator null if it is to be detected
 * @param textFeed whether cells hold sentences, so that a space is never detected as the separator
 * @param comments whether comment lines are skipped
 */
public record TableFormat(
    FieldMap fields,
    @Nullable String separator,
    Header header,
    boolean textFeed,
    Quotes quotes,
    boolean comments,
    ReadingRules rules)
    implements RecordFormat {
  private static final Pattern SPREADSHEET_ERROR =
      Pattern.compile("#(N/A|DIV/0!|NAME\\?|(NULL|NUM|REF|VALUE)!)");
  private static final Pattern MATRIX_MARKET = Pattern.compile("(?i)%+MatrixMarket\\s");
  private static final Pattern PERCENT_ENCODED = Pattern.compile("%[2-9A-F][0-9A-F]");
  private static final Pattern PERCENT_NAME = Pattern.compile("%(\\p{L}|.*[,;|\\t])");

  enum Header {
    PRESENT,
    ABSENT,
    /** The fields go by name if the table has names, and else by position. */
    POSSIBLE
  }

  enum Quotes {
    NONE,
    /** The job file does not say, so quotes work as in CSV and may cause a warning. */
    ASSUMED,
    STATED
  }

  public static TableFormat read(OptionReader input, FieldMap fields, boolean textFeed) {
    String separator = input.text("separator").map(TableFormat::separatorByName).orElse(null);
    if (separator != null && !separator.matches("[^\"\\r\\n]+")) {
      throw input.error("separator", "must not be empty, or hold a double quote or a line break");
    }
    Header header;
    if (input.has("header")) {
      header = input.flag("header", true) ? Header.PRESENT : Header.ABSENT;
    } else if (!fields.neededNames().isEmpty() || fields.hasOwnName("split")) {
      header = Header.PRESENT;
    } else {
      header =
          fields.positional().stream().allMatch(fields::isMapped) ? Header.ABSENT : Header.POSSIBLE;
    }
    if (header == Header.ABSENT && !fields.neededNames().isEmpty()) {
      throw input.error("header", "is false, so input.fields must give column numbers");
    }
    Quotes quotes = Quotes.ASSUMED;
    if (input.has("quotes")) {
      quotes = input.flag("quotes", true) ? Quotes.STATED : Quotes.NONE;
    }
    boolean comments = !input.has("comments") || input.flag("comments", true);
    return new TableFormat(
        fields, separator, header, textFeed, quotes, comments, ReadingRules.LATEST);
  }

  TableFormat withRules(ReadingRules other) {
    return new TableFormat(fields, separator, header, textFeed, quotes, comments, other);
  }

  boolean isV1() {
    return rules == ReadingRules.V1;
  }

  private static String separatorByName(String separator) {
    return switch (separator.toLowerCase(Locale.ROOT)) {
      case "tab", "\\t" -> "\t";
      case "space", "spaces" -> " ";
      case "comma" -> ",";
      case "semicolon" -> ";";
      case "bar" -> "|";
      default -> separator;
    };
  }

  /** Returns the separators to try. Those that are rarer inside a cell come first. */
  List<Separator> separators() {
    return separator != null
        ? List.of(separator(separator))
        : Stream.of("\t", ";", "|", ",", " ")
            .filter(text -> !(textFeed && text.equals(" ")))
            .map(this::separator)
            .toList();
  }

  Separator separator(String text) {
    return new Separator(text, quotes != Quotes.NONE);
  }

  /** Removes the single quotes that Weka and SQL dumps put around values. */
  String unquoted(String cell) {
    boolean quoted =
        cell.length() > 2 && cell.charAt(0) == '\'' && cell.indexOf('\'', 1) == cell.length() - 1;
    return quoted && quotes != Quotes.NONE ? cell.substring(1, cell.length() - 1) : cell;
  }

  boolean isComment(String line) {
    return comments
        && line.stripLeading().startsWith("#")
        && !SPREADSHEET_ERROR.matcher(line).lookingAt();
  }

  /**
   * Whether a line above the first row is a comment. Not every "%" starts one: a header may start
   * with "% iron", and a key with "%C3".
   */
  boolean isLeadingComment(String line) {
    return isComment(line)
        || isMatrixMarket(line)
        || (comments
            && !isV1()
            && line.stripLeading().startsWith("%")
            && !PERCENT_ENCODED.matcher(line).lookingAt()
            && !(header == Header.PRESENT && PERCENT_NAME.matcher(line).lookingAt()));
  }

  /** Whether this line opens a Matrix Market file, whose first row is the matrix's size. */
  boolean isMatrixMarket(String line) {
    return comments && !isV1() && MATRIX_MARKET.matcher(line).lookingAt();
  }

  /** Whether a line is blank, or is the hint "sep=;" that some programs write for Excel. */
  static boolean isFiller(String line) {
    return line.isBlank() || (line.length() == 5 && line.startsWith("sep="));
  }

  @Override
  public RecordParser newParser(String state) {
    return new TableTopicParser(this, state);
  }

  @Override
  public FileRecords open(InputFile file) throws IOException {
    return new TableFileRecords(withRules(file.rules()), file);
  }
}
