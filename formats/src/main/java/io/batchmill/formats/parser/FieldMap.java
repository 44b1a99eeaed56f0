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
 * Maps each of the feed's fields to its place in the input, which is a name, a dotted path or a
 * column number. It holds {@code input.fields}, completed by the defaults.
 *
 * @param sources the fields to look for, in the feed's order
 * @param positional the fields that columns 1, 2, ... hold in a table that does not name them
 */
public record FieldMap(Map<String, Source> sources, List<String> positional, Set<String> optional)
    implements Serializable {
  private static final Set<String> LIST_FIELDS = Set.of("features", "tokens", "input_ids");

  /** These fields may share their column with another field, such as {@code id}. */
  private static final Set<String> COLUMN_SHARING_FIELDS = Set.of("payload", "group");

  /**
   * Where one field comes from.
   *
   * @param places the field's place, or several if it is concatenated
   * @param mapped whether the job file gave the places
   * @param concatenated whether the job file gave a list of places, whose values make up the
   *     field's list
   */
  public record Source(List<String> places, boolean mapped, boolean concatenated)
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
        if (!source.concatenated() && !COLUMN_SHARING_FIELDS.contains(field)) {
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
      } else if (!taken.contains(field)
          && fields.keys().stream().noneMatch(key -> areSpellingsOfOneName(key, field))) {
        sources.put(field, new Source(List.of(field), false, false));
      }
    }
    return new FieldMap(sources, names.positional(), names.optional());
  }

  /**
   * A feed may look for a field under several spellings, and a key in the job file settles them
   * all.
   */
  private static boolean areSpellingsOfOneName(String one, String other) {
    return one.replaceAll("[-_ ]", "").equalsIgnoreCase(other.replaceAll("[-_ ]", ""));
  }

  private static Source source(OptionReader fields, String field) {
    boolean concatenated = isList(field) && fields.isList(field);
    List<String> places = concatenated ? fields.list(field) : List.of(fields.requiredText(field));
    if (places.isEmpty() || places.stream().anyMatch(String::isBlank)) {
      throw fields.error(field, "must give a name, a dotted path or a column number");
    }
    if (places.stream().anyMatch(place -> place.matches("0+|-\\d+"))) {
      throw fields.error(field, "columns are numbered from 1");
    }
    return new Source(places, true, concatenated);
  }

  public static boolean isList(String field) {
    return LIST_FIELDS.contains(field);
  }

  /** Returns the index from 0 that a column number stands for, or -1 for a name. */
  public static int column(String place) {
    return place.matches("\\d{1,9}") ? Integer.parseInt(place) - 1 : -1;
  }

  /** Returns the distinct places of all fields. */
  public List<String> places() {
    return sources.values().stream().flatMap(s -> s.places().stream()).distinct().toList();
  }

  /** Returns the places that the job file gave. */
  public List<String> mappedPlaces() {
    return sources.values().stream()
        .filter(Source::mapped)
        .flatMap(source -> source.places().stream())
        .distinct()
        .toList();
  }

  /** Returns the names that a table's header must have, because they have no default column. */
  public List<String> neededNames() {
    List<String> names = new ArrayList<>(mappedPlaces());
    names.removeIf(place -> column(place) >= 0);
    if (hasOwnName("label") && !optional.contains("label")) {
      names.add("label");
    }
    // A graph's file of deletes needs no split.
    if (hasOwnName("split") && !sources.containsKey("op")) {
      names.add("split");
    }
    return names;
  }

  /** Whether the feed reads the field, and looks for it under its own name. */
  public boolean hasOwnName(String field) {
    return sources.containsKey(field) && !isMapped(field);
  }

  public boolean isMapped(String field) {
    Source source = sources.get(field);
    return source != null && source.mapped();
  }

  /** Says why a required field is absent, in the input's own names. */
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
