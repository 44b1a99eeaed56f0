package io.batchmill.formats.typed;

import io.batchmill.formats.file.ReadingRules;
import io.batchmill.formats.parser.DescriptionBuilder;
import io.batchmill.formats.parser.FieldMap;
import io.batchmill.formats.parser.PendingWarnings;
import io.batchmill.formats.table.ColumnNames;
import io.batchmill.input.Rejection;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the feed's fields among the columns of one schema. */
public final class ColumnBinding {
  /**
   * A column of the schema.
   *
   * @param name a dotted path, if the column is inside another
   * @param aliases its earlier names
   * @param inside whether it is inside another, and so has no number
   * @param hasKeys whether its values may be maps, in which a longer path goes on
   */
  public record Column(String name, List<String> aliases, boolean inside, boolean hasKeys) {}

  /**
   * Where a value is.
   *
   * @param name the place as the user knows it
   * @param column the index of its column, or -1 if the schema has none
   * @param rest the path inside the column's value, or null for the value itself
   */
  record Place(String name, int column, @Nullable String rest) {}

  final FieldMap fields;
  final List<Column> columns;
  final Map<String, String> folderValues;

  /** The names of the columns that have numbers. */
  private final List<String> numbered;

  /** The places of the fields that the schema has, or that the job file names. */
  final Map<String, Place[]> places = new LinkedHashMap<>();

  /**
   * The columns that are inside others must come last.
   *
   * @param folderValues are added as columns, after those of the schema
   */
  public ColumnBinding(FieldMap fields, List<Column> schema, Map<String, String> folderValues) {
    this.fields = fields;
    this.folderValues = folderValues;
    columns = new ArrayList<>(schema);
    folderValues.keySet().forEach(name -> columns.add(new Column(name, List.of(), false, false)));
    numbered = schema.stream().filter(column -> !column.inside).map(Column::name).toList();
    fields
        .sources()
        .forEach(
            (field, source) -> {
              Place[] found = source.places().stream().map(this::find).toArray(Place[]::new);
              if (source.mapped() || found[0].column >= 0) {
                // Readers look fields up by string literals, which match interned keys fastest.
                places.put(field.intern(), found);
              }
            });
    int[] ends = ColumnNames.endpoints(numbered, ReadingRules.LATEST);
    if (ends != null) {
      bindEnds(ends[0], ends[1]);
    }
  }

  private Place find(String place) {
    int number = FieldMap.column(place);
    if (number >= 0) {
      return number < numbered.size() ? whole(number) : new Place(place, -1, null);
    }
    for (int end = place.length(); end > 0; end = place.lastIndexOf('.', end - 1)) {
      int column = named(place.substring(0, end));
      if (column >= 0 && end == place.length()) {
        return whole(column);
      } else if (column >= 0 && columns.get(column).hasKeys) {
        return new Place(place, column, place.substring(end + 1));
      }
    }
    return new Place(place, -1, null);
  }

  private Place whole(int column) {
    return new Place(columns.get(column).name, column, null);
  }

  /** The exact spelling wins over another letter case, and that over an alias. */
  private int named(String name) {
    return Stream.<Predicate<Column>>of(
            column -> column.name.equals(name),
            column -> column.name.equalsIgnoreCase(name),
            column -> column.aliases.stream().anyMatch(name::equalsIgnoreCase))
        .flatMapToInt(
            test -> IntStream.range(0, columns.size()).filter(i -> test.test(columns.get(i))))
        .findFirst()
        .orElse(-1);
  }

  /** Takes two columns as the ends of an edge, unless the ends or those columns are taken. */
  public void bindEnds(int src, int dst) {
    List<String> ends = fields.positional();
    BitSet used = usedColumns();
    if (ends.equals(List.of("src", "dst"))
        && ends.stream().noneMatch(places::containsKey)
        && !used.get(src)
        && !used.get(dst)) {
      places.put("src", new Place[] {whole(src)});
      places.put("dst", new Place[] {whole(dst)});
    }
  }

  /** The indexes of the columns that have to be decoded. */
  public BitSet usedColumns() {
    BitSet used = new BitSet();
    allPlaces().filter(place -> place.column >= 0).forEach(place -> used.set(place.column));
    return used;
  }

  private Stream<Place> allPlaces() {
    return places.values().stream().flatMap(Arrays::stream);
  }

  /** Says which end of an edge has no column, if one has none. */
  public Optional<String> missingEnd() {
    return Stream.of("src", "dst")
        .filter(fields.positional()::contains)
        .map(end -> places.getOrDefault(end, new Place[] {new Place(end, -1, null)})[0])
        .filter(place -> place.column < 0)
        .findFirst()
        .map(this::noColumn);
  }

  /** Warns of a place in the job file that has no column. Older data may rightly lack one. */
  public void warnOfMissingColumn(PendingWarnings warnings) {
    allPlaces()
        .filter(place -> place.column < 0)
        .findFirst()
        .ifPresent(place -> warnings.add("missing-column", noColumn(place)));
  }

  private String noColumn(Place place) {
    return "the schema has no column %s, but only %s; check input.fields"
        .formatted(Rejection.quote(place.name), DescriptionBuilder.abbreviate(names(name -> true)));
  }

  private List<String> names(Predicate<String> wanted) {
    return columns.stream()
        .filter(column -> !column.inside && wanted.test(column.name))
        .map(column -> DescriptionBuilder.name(column.name))
        .toList();
  }

  String describe(String format) {
    DescriptionBuilder description = new DescriptionBuilder(format);
    Stream.concat(fields.positional().stream(), places.keySet().stream())
        .distinct()
        .filter(places::containsKey)
        .forEach(
            field ->
                description.field(
                    field,
                    Arrays.stream(places.get(field))
                        .map(place -> DescriptionBuilder.name(place.name))
                        .toList()));
    List<String> used = usedColumns().stream().mapToObj(i -> columns.get(i).name + ".").toList();
    return description.build(
        names(name -> used.stream().noneMatch(path -> path.startsWith(name + "."))));
  }
}
