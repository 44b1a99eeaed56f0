package io.batchmill.formats.parser;

import io.batchmill.input.Rejection;
import java.util.ArrayList;
import java.util.List;

/** Builds the line that says how a record was read. */
public final class DescriptionBuilder {
  private static final int MAX_LISTED = 6;

  private final String format;
  private final List<String> fields = new ArrayList<>();

  public DescriptionBuilder(String format) {
    this.format = format;
  }

  /** Adds a field with its places, as {@link #name} and {@link #column} format them. */
  public void field(String field, List<String> places) {
    fields.add(
        field + " from " + (places.size() == 1 ? places.get(0) : "[" + abbreviate(places) + "]"));
  }

  /** Returns the line, ending with the places that no field reads. */
  public String build(List<String> places) {
    return format
        + (fields.isEmpty() ? "; no field found" : "; " + String.join(", ", fields))
        + (places.isEmpty() ? "" : "; unused: " + abbreviate(places));
  }

  public static String name(String name) {
    return Rejection.quote(name).replace("\t", "\\t").replaceAll("\\p{Cc}", " ");
  }

  public static String column(int index) {
    return "column " + (index + 1);
  }

  /** Formats a place as {@code input.fields} gives it. */
  public static String place(String place) {
    return FieldMap.column(place) < 0 ? name(place) : "column " + place;
  }

  public static String abbreviate(List<String> places) {
    return places.size() <= MAX_LISTED
        ? String.join(", ", places)
        : String.join(", ", places.subList(0, MAX_LISTED))
            + " and "
            + (places.size() - MAX_LISTED)
            + " more";
  }
}
