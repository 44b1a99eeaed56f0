package io.batchmill.cli.report;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Formats numbers and lists the same way in every report. */
public final class ReportText {
  private static final int MAX_RATIOS = 20;
  private static final Pattern CONTROL = Pattern.compile("\\p{Cc}");

  private ReportText() {}

  /** Formats the same way in every locale. */
  @SuppressWarnings("AnnotateFormatMethod") // That annotation is no dependency of this module.
  public static String format(String template, Object... values) {
    return String.format(Locale.ROOT, template, values);
  }

  public static String number(long number) {
    return format("%,d", number);
  }

  public static String count(long count, String noun) {
    return number(count) + " " + noun + (count == 1 ? "" : "s");
  }

  public static String share(long part, long whole) {
    return format("%.1f%%", 100.0 * part / Math.max(1, whole));
  }

  /** The first items of a list, and how many more there are. */
  public static String some(int size, int max, String separator, IntFunction<String> item) {
    String more = size > max ? " ... and " + number(size - max) + " more" : "";
    return IntStream.range(0, Math.min(size, max))
        .mapToObj(item)
        .collect(Collectors.joining(separator, "", more));
  }

  /** Each group with its count and share, the largest first. */
  public static <K> String ratios(Map<K, Long> counts, Function<K, String> name) {
    long whole = counts.values().stream().mapToLong(Long::longValue).sum();
    List<String> ratios =
        counts.entrySet().stream()
            .sorted(Map.Entry.<K, Long>comparingByValue().reversed())
            .map(
                group ->
                    "%s %s (%s)"
                        .formatted(
                            name.apply(group.getKey()),
                            number(group.getValue()),
                            share(group.getValue(), whole)))
            .toList();
    return some(ratios.size(), MAX_RATIOS, ", ", ratios::get);
  }

  /** Joins lines. Control characters in the user's data are escaped, to protect the terminal. */
  public static String printable(List<String> lines) {
    return lines.stream()
        .map(
            line ->
                CONTROL
                    .matcher(line)
                    .replaceAll(found -> "\\\\x%02x".formatted((int) found.group().charAt(0))))
        .collect(Collectors.joining("\n"));
  }
}
