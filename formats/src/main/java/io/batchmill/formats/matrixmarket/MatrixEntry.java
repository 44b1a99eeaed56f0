package io.batchmill.formats.matrixmarket;

import io.batchmill.formats.parser.DescriptionBuilder;
import io.batchmill.formats.parser.FieldMap;
import io.batchmill.input.Fields;
import io.batchmill.input.Numbers;
import io.batchmill.input.Rejection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The edge from an entry's row to its column. A symmetric matrix stores only one triangle, so its
 * entries have a second row of fields, with the mirrored edge.
 */
final class MatrixEntry implements Fields {
  private static final List<String> CELLS = List.of("the row", "the column", "the value");
  private static final int VALUE = 2;

  private final FieldMap fields;
  private final Map<String, Integer> cellByField = new LinkedHashMap<>();
  private final String symmetry;
  private final boolean mirrors;
  private final int width;
  private final long[] sizes;
  private String[] cells = {};
  private boolean mirrored;

  MatrixEntry(MatrixMarketFormat format, String type, String symmetry, long rows, long columns)
      throws Rejection {
    this.symmetry = symmetry;
    fields = format.fields();
    mirrors = !symmetry.equals("general") && !format.undirected();
    sizes = new long[] {rows, columns};
    width = type.equals("pattern") ? 2 : type.equals("complex") ? 4 : 3;
    // A complex number is no weight.
    List<String> defaults = width == 3 ? List.of("src", "dst", "weight") : List.of("src", "dst");
    for (Map.Entry<String, FieldMap.Source> entry : fields.sources().entrySet()) {
      FieldMap.Source source = entry.getValue();
      int cell =
          source.mapped() ? FieldMap.column(source.place()) : defaults.indexOf(entry.getKey());
      if (source.mapped()
          && (cell < 0 || cell >= Math.min(width, CELLS.size()) || source.places().size() > 1)) {
        throw new Rejection(
            "input.fields.%s must be 1 for the row, 2 for the column or, if it has values, 3"
                .formatted(entry.getKey()));
      } else if (cell >= 0) {
        cellByField.put(entry.getKey(), cell);
      }
    }
  }

  void set(String[] line) throws Rejection {
    if (line.length != width) {
      throw new Rejection(
          "the entry has %d numbers, and the banner calls for %d".formatted(line.length, width));
    }
    for (int i = 0; i < sizes.length; i++) {
      long index = Numbers.integer(i == 0 ? "row" : "column", line[i]);
      if (index < 1 || index > sizes[i]) {
        throw new Rejection(
            "%s is %d, and the matrix has 1 to %d; for ids from 0, set input.format: table"
                .formatted(CELLS.get(i), index, sizes[i]));
      }
      line[i] = Long.toString(index);
    }
    cells = line;
    mirrored = false;
  }

  @Override
  public boolean nextRow() {
    if (mirrored || !mirrors || cells[0].equals(cells[1])) {
      return false;
    }
    mirrored = true;
    return true;
  }

  @Override
  public @Nullable String text(String field) {
    Integer cell = cellByField.get(field);
    if (cell == null) {
      return null;
    } else if (cell != VALUE) {
      return cells[mirrored ? 1 - cell : cell];
    } else if (mirrored && symmetry.equals("skew-symmetric")) {
      String value = cells[VALUE];
      return value.startsWith("-") ? value.substring(1) : "-" + value.replaceFirst("^\\+", "");
    }
    return cells[VALUE];
  }

  @Override
  public @Nullable List<String> list(String field) {
    String text = text(field);
    return text == null ? null : List.of(text);
  }

  @Override
  public Rejection missing(String field) {
    return fields.missing(field);
  }

  @Override
  public String describe() {
    DescriptionBuilder description =
        new DescriptionBuilder(
            "matrix-market, " + symmetry + (mirrors ? ", so each pair gives two edges" : ""));
    cellByField.forEach((field, cell) -> description.field(field, List.of(CELLS.get(cell))));
    return description.build(List.of());
  }
}
