package io.batchmill.cli.audit;

import java.util.List;
import java.util.function.Predicate;

/** Binary search by a condition. */
final class Search {
  private Search() {}

  /** How many elements meet a condition, in a list where those come first. */
  static <T> int leading(List<T> sorted, Predicate<T> condition) {
    int low = 0;
    int high = sorted.size();
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (condition.test(sorted.get(middle))) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }
}
