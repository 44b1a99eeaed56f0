package io.batchmill.formats.parser;

import io.batchmill.input.FieldNames;
import io.batchmill.input.Rejection;
import io.batchmill.options.OptionReader;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/**
 * Where the input keeps each of our fields: {@code input.fields}, completed by the defaults.
 *
 * @param sources the fields to look for, in the feed's order
 * @param positional the fields that columns 1, 2, ... hold in a table that names none of ours
 */
public record FieldMap(Map<String, Source> sources, List<String> positional)
    implements Serializable {
  private static final Set<String> GATHERED = Set.of("features", "tokens", "input_ids");

  /** These may share a column with the field that it is named after. */
  private static final Set<String> SHARING = Set.of("payload", "group");

  /**
   * One field's place.
   *
   * @param places their names, dotted paths or column numbers; one unless gathered
   * @param mapped whether the job file gave it
   * @param gathered whether it gave a list, each place of which supplies an element
   */
  public record Source(List<String> places, boolean mapped, boolean gathered)
      implements Serializable {
    public String place() {
      return places.get(0);
    }
  }

  public static FieldMap read(OptionReader fields, FieldNames names) {
    Map<String, Source> mapped = new HashMap<>();
    Set<String> taken = new HashSet<>();
    for (String field : names.all()) {
      if (fields.has(field)) {
        Source source = source(fields, field);
        mapped.put(field, source);
        if (!source.gathered() && !SHARING.contains(field)) {
          taken.add(source.place().toLowerCase(Locale.ROOT));
        }
      }
    }
    fields.rejectUnknownKeys();
    Map<String, Source> sources = new LinkedHashMap<>();
    for (String field : names.all()) {
      Source source = mapped.get(field);
      if (source != null) {
        sources.put(field, source);
      } else if (!taken.contains(field) && !fields.keys().contains(field)) {
        sources.put(field, new Source(List.of(field), false, false));
      }
    }
    return new FieldMap(sources, names.positional());
  }

  private static Source source(OptionReader fields, String field) {
    boolean gathered = isList(field) && fields.isList(field);
    List<String> places = gathered ? fields.list(field) : List.of(fields.requiredText(field));
    if (places.isEmpty() || places.stream().anyMatch(String::isBlank)) {
      throw fields.error(field, "must give a name, a dotted path or a column number");
    }
    if (places.stream().anyMatch(place -> place.matches("0+|-\\d+"))) {
      throw fields.error(field, "columns are numbered from 1");
    }
    return new Source(places, true, gathered);
  }

  public static boolean isList(String field) {
    return GATHERED.contains(field);
  }

  /** The index from 0 that a column number stands for, or -1 for a name. */
  public static int column(String place) {
    return place.matches("\\d{1,9}") ? Integer.parseInt(place) - 1 : -1;
  }

  /** Every place, once. */
  public List<String> places() {
    return sources.values().stream().flatMap(s -> s.places().stream()).distinct().toList();
  }

  /** The places that the job file gave. */
  public List<String> mappedPlaces() {
    return sources.values().stream()
        .filter(Source::mapped)
        .flatMap(source -> source.places().stream())
        .distinct()
        .toList();
  }

  /** The names that a table's header must have, because no position can stand in for them. */
  public List<String> neededNames() {
    List<String> names = new ArrayList<>(mappedPlaces());
    names.removeIf(place -> column(place) >= 0);
    if (sources.containsKey("label") && !isMapped("label")) {
      names.add("label");
    }
    return names;
  }

  public boolean isMapped(String field) {
    Source source = sources.get(field);
    return source != null && source.mapped();
  }

  /** Why a required field is absent, in the input's own names. */
  public Rejection missing(String field) {
    Source source = sources.get(field);
    return source != null && source.mapped()
        ? missing(field, source.place())
        : new Rejection("no '" + field + "' field; add it, or name yours in input.fields");
  }

  public static Rejection missing(String field, String place) {
    String where = column(place) < 0 ? Rejection.quote(place) : "column " + place;
    return new Rejection("no '" + field + "' field: " + where + " is absent or empty");
  }
}
