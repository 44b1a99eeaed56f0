package io.batchmill.api;

import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What users may rely on, as lines of {@code owner: fact}. An owner is a type, a command or a part
 * of the job file. A fact is something that it offers, or that it requires of its users.
 */
final class Listing {
  private static final String REQUIRES = "requires ";

  private final SortedSet<String> lines = new TreeSet<>();

  void offers(String owner, String what) {
    lines.add(owner + ": " + what);
  }

  void requires(String owner, String what) {
    offers(owner, REQUIRES + what);
  }

  /** The lines that an earlier listing lacks. */
  List<String> additionsTo(List<String> earlier) {
    return lines.stream().filter(line -> !earlier.contains(line)).toList();
  }

  /** What is no longer offered, and what an owner of the earlier listing newly requires. */
  List<String> breaksOf(List<String> earlier) {
    Set<String> owners = earlier.stream().map(Listing::owner).collect(Collectors.toSet());
    return Stream.concat(
            earlier.stream()
                .filter(line -> !isRequirement(line) && !lines.contains(line))
                .map(line -> "gone: " + line),
            additionsTo(earlier).stream()
                .filter(line -> isRequirement(line) && owners.contains(owner(line)))
                .map(line -> "new: " + line))
        .toList();
  }

  private static String owner(String line) {
    return line.substring(0, line.indexOf(": "));
  }

  private static boolean isRequirement(String line) {
    return line.startsWith(owner(line) + ": " + REQUIRES);
  }
}
