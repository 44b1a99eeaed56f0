package io.batchmill.formats.table;

import static java.util.Objects.requireNonNull;

import io.batchmill.formats.json.JsonText;
import io.batchmill.formats.parser.DescriptionBuilder;
import io.batchmill.formats.parser.FieldMap;
import io.batchmill.formats.parser.ListLimit;
import io.batchmill.input.Fields;
import io.batchmill.input.Numbers;
import io.batchmill.input.Rejection;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The feed's fields in the current row of a table whose separator and header are known. */
final class TableFields implements Fields {
  static final Pattern DECIMAL_COMMA = Pattern.compile("[-+]?\\d+,\\d+");

  private record Columns(FieldMap.Source source, int[] indexes) {}

  private final TableFormat format;
  private final FieldMap fields;
  private final TableWarnings warnings;
  private final Separator separator;
  private final Map<String, Columns> byField = new HashMap<>();
  private List<String> header = List.of();
  private List<String> cells = List.of();
  private boolean decimalCommas;
  private String start;

  /** The header is empty if the table has none. */
  TableFields(TableFormat format, Separator separator, List<String> header) throws Rejection {
    this.format = format;
    this.fields = format.fields();
    this.warnings = new TableWarnings(format, separator);
    this.separator = separator;
    this.start = header.isEmpty() ? "no header" : "with a header";
    bind(header);
  }

  Separator separator() {
    return separator;
  }

  List<String> header() {
    return header;
  }

  TableWarnings warnings() {
    return warnings;
  }

  /** Sets what {@link #describe} says about the lines above the rows. */
  void describeStart(String start) {
    this.start = start;
  }

  /** Sets the first row early, so that the comments above it can be compared with a row. */
  void setFirstRow(List<String> firstRow) {
    cells = firstRow;
  }

  /** Reads "2,125" in weights and features as 2.125, where it would be rejected as ambiguous. */
  void useDecimalCommas() {
    decimalCommas = true;
  }

  private void bind(List<String> names) throws Rejection {
    header = names;
    byField.clear();
    for (String name : fields.neededNames()) {
      if (!names.isEmpty() && find(name) < 0) {
        throw noColumn(name);
      }
    }
    for (Map.Entry<String, FieldMap.Source> entry : fields.sources().entrySet()) {
      FieldMap.Source source = entry.getValue();
      int[] indexes = new int[source.places().size()];
      for (int i = 0; i < indexes.length; i++) {
        indexes[i] = find(source.places().get(i));
      }
      if (indexes[0] >= 0) {
        byField.put(entry.getKey(), new Columns(source, indexes));
      }
    }
    // A column of prompts alone is plain text, and the first rules knew no such columns at all.
    if (format.isV1() || !byField.containsKey("completion")) {
      byField.remove("prompt");
    }
    if (Stream.of("tokens", "input_ids", "messages", "prompt").noneMatch(byField::containsKey)) {
      bindEndpointsByName();
      bindByPosition();
    }
  }

  private void bindEndpointsByName() {
    List<String> endpoints = fields.positional();
    int[] columns = format.isV1() ? null : ColumnNames.endpoints(header, format.rules());
    if (columns != null
        && endpoints.size() == columns.length
        && endpoints.stream().noneMatch(byField::containsKey)
        && Arrays.stream(columns).allMatch(this::isFree)) {
      bind(endpoints.get(0), columns[0]);
      bind(endpoints.get(1), columns[1]);
      warnings.checkEndpoints(header, columns[0], columns[1]);
    }
  }

  private void bindByPosition() throws Rejection {
    List<String> positional = fields.positional();
    int indexes = format.isV1() ? 0 : indexColumnsToSkip(positional);
    for (int i = 0; i < positional.size(); i++) {
      String field = positional.get(i);
      if (byField.containsKey(field)) {
        continue;
      }
      if (isFree(indexes + i)) {
        bind(field, indexes + i);
      } else if (!header.isEmpty()) {
        throw noColumn(field);
      }
    }
  }

  /** Skips pandas' index, unless that would move a field onto another field's column. */
  private int indexColumnsToSkip(List<String> positional) {
    int indexes = ColumnNames.indexColumnCount(header, positional.size());
    return IntStream.range(0, positional.size())
            .allMatch(i -> byField.containsKey(positional.get(i)) || isFree(indexes + i))
        ? indexes
        : 0;
  }

  private boolean isFree(int index) {
    return byField.values().stream().noneMatch(columns -> columns.indexes[0] == index);
  }

  private void bind(String field, int index) {
    FieldMap.Source source = new FieldMap.Source(List.of("" + (index + 1)), false, false);
    byField.put(field, new Columns(source, new int[] {index}));
  }

  private int find(String place) throws Rejection {
    int index = FieldMap.column(place);
    if (index >= 0) {
      return index;
    }
    Predicate<String> matches = header.contains(place) ? place::equals : place::equalsIgnoreCase;
    int[] found =
        IntStream.range(0, header.size()).filter(i -> matches.test(header.get(i))).toArray();
    if (found.length > 1) {
      throw new Rejection("the header has two columns named " + Rejection.quote(place));
    }
    return found.length == 0 ? -1 : found[0];
  }

  private Rejection noColumn(String name) {
    return new Rejection(
        "the header %s has no column %s; give its name or number in input.fields"
            .formatted(Rejection.quote(String.join(", ", header)), Rejection.quote(name)));
  }

  /** Makes a row current. Returns null for a comment, an empty row or a repeated header. */
  @Nullable Fields read(String line) throws Rejection {
    if (TableFormat.isFiller(line)) {
      return null;
    } else if (format.isComment(line)) {
      skipComment(line);
      return null;
    }
    cells = separator.cells(line);
    int width = Separator.width(cells);
    if (width == 0) {
      return null;
    } else if (header.isEmpty()) {
      return this;
    } else if (width > header.size() && !endsInList()) {
      throw new Rejection(
          ("the row has %d columns, but the header has %d; put quotes around cells that hold %s."
                  + " If all rows are longer, add the missing names (R leaves out the first), or"
                  + " call the last column 'features' if it is a list of numbers")
              .formatted(width, header.size(), Rejection.quote(separator.text())));
    } else if (repeatsHeader(width)) {
      bind(cells);
      return null;
    }
    return this;
  }

  void skipComment(String line) {
    warnings.checkComment(line, header, cells);
  }

  private boolean endsInList() {
    int last = Separator.width(header) - 1;
    return !format.isV1()
        && ColumnNames.endInList(header, cells)
        && byField.entrySet().stream()
            .noneMatch(at -> at.getValue().indexes[0] == last && !FieldMap.isList(at.getKey()));
  }

  /** Tables that were joined end to end repeat their header, maybe in another order. */
  private boolean repeatsHeader(int width) {
    if (width != Separator.width(header)) {
      return false;
    }
    for (String name : header) {
      if (!name.isEmpty() && name.equalsIgnoreCase(cells.get(0))) {
        return sorted(cells.subList(0, width)).equals(sorted(header.subList(0, width)));
      }
    }
    return cells.equals(header);
  }

  private static List<String> sorted(List<String> names) {
    return names.stream().map(name -> name.toLowerCase(Locale.ROOT)).sorted().toList();
  }

  @Override
  public @Nullable String text(String field) {
    Columns columns = byField.get(field);
    if (columns == null) {
      if (field.equals("weight")) {
        warnings.checkUnreadWeight(cells);
      }
      return null;
    }
    String cell = cell(columns.indexes[0]);
    return cell == null || field.equals("text") ? cell : value(field, cell);
  }

  /** A label is a number only if it is read as one, so its text keeps a decimal comma. */
  @Override
  public float real(String field, float fallback) throws Rejection {
    String text = text(field);
    return text == null
        ? fallback
        : Numbers.real(field, field.equals("label") ? withDecimalPoint(text) : text);
  }

  private String value(String field, String cell) {
    boolean real = field.equals("weight") || field.equals("features");
    return format.unquoted(real ? withDecimalPoint(cell) : cell);
  }

  private String withDecimalPoint(String cell) {
    return decimalCommas && DECIMAL_COMMA.matcher(cell).matches() ? cell.replace(',', '.') : cell;
  }

  private @Nullable String cell(int index) {
    return index >= cells.size() || cells.get(index).isEmpty() ? null : cells.get(index);
  }

  @Override
  public @Nullable List<String> list(String field) throws Rejection {
    Columns columns = byField.get(field);
    if (columns == null) {
      return null;
    } else if (!columns.source.concatenated()) {
      String cell = cell(columns.indexes[0]);
      if (cell == null) {
        return null;
      } else if (columns.indexes[0] == Separator.width(header) - 1
          && Separator.width(cells) > header.size()) {
        return cells.subList(columns.indexes[0], Separator.width(cells)).stream()
            .map(each -> value(field, each))
            .toList();
      } else if (field.equals("features") && cell.startsWith("[") && cell.endsWith("]")) {
        // Python spells these with a capital, and JSON does not.
        return JsonText.elements(field, cell.replace("True", "true").replace("False", "false"));
      }
      return isBracketed(cell) ? JsonText.elements(field, cell) : words(field, cell);
    }
    List<String> elements = new ArrayList<>(columns.indexes.length);
    for (int i = 0; i < columns.indexes.length; i++) {
      String cell = cell(columns.indexes[i]);
      if (cell == null) {
        throw FieldMap.missing(field, columns.source.places().get(i));
      }
      elements.add(value(field, cell));
    }
    return elements;
  }

  private static List<String> words(String field, String cell) throws Rejection {
    String[] words = cell.strip().split("\\s+", ListLimit.MAX_VALUES + 1);
    ListLimit.check("'" + field + "'", words.length);
    return List.of(words);
  }

  /** Distinguishes a list in brackets from tokens such as "[CLS] a [SEP]". */
  private static boolean isBracketed(String cell) {
    return cell.startsWith("[") && cell.endsWith("]") && !Character.isUpperCase(cell.charAt(1));
  }

  @Override
  public String describe() {
    String between =
        separator.isSpaces()
            ? "spaces"
            : separator.isTab() ? "tabs" : DescriptionBuilder.name(separator.text());
    DescriptionBuilder description =
        new DescriptionBuilder("table, separated by " + between + ", " + start);
    BitSet used = new BitSet();
    Stream.concat(fields.positional().stream(), fields.sources().keySet().stream())
        .distinct()
        .filter(byField::containsKey)
        .forEach(
            field -> {
              int[] indexes = requireNonNull(byField.get(field)).indexes;
              Arrays.stream(indexes).forEach(used::set);
              description.field(field, Arrays.stream(indexes).mapToObj(this::place).toList());
            });
    int width = Separator.width(header.isEmpty() ? cells : header);
    return description.build(
        IntStream.range(0, width).filter(i -> !used.get(i)).mapToObj(this::place).toList());
  }

  private String place(int index) {
    return index < header.size() && !header.get(index).isEmpty()
        ? DescriptionBuilder.name(header.get(index))
        : DescriptionBuilder.column(index);
  }

  @Override
  public Rejection missing(String field) {
    Columns columns = byField.get(field);
    if (columns == null) {
      return fields.missing(field);
    } else if (columns.indexes[0] < cells.size()) {
      return FieldMap.missing(field, columns.source.place());
    }
    return new Rejection(
        "no '%s' field: it is column %d, but the row has %d; check input.separator and input.fields"
            .formatted(field, columns.indexes[0] + 1, cells.size()));
  }
}
