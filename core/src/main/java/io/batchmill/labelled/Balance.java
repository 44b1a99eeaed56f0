package io.batchmill.labelled;

import io.batchmill.PublicApi;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.Collection;
import java.util.Map;
import java.util.stream.IntStream;

/** Says how classes are brought to one size. */
@PublicApi
public enum Balance {
  OFF,
  /** Up to the largest class. The samples of a class are repeated equally often, to within one. */
  OVERSAMPLE,
  /** Down to the smallest class. */
  UNDERSAMPLE;

  /** The size that these classes are to have. */
  int target(Collection<int[]> classes) {
    IntStream sizes = classes.stream().mapToInt(members -> members.length);
    return (this == UNDERSAMPLE ? sizes.min() : sizes.max()).orElse(0);
  }

  /** The samples of the balanced classes, ascending, each as often as it is used. */
  int[] apply(Map<Integer, int[]> classes, int target, SampleChooser chooser) {
    IntArrayList chosen = new IntArrayList();
    classes.forEach(
        (label, members) -> {
          int size =
              switch (this) {
                case OFF -> members.length;
                case OVERSAMPLE -> Math.max(target, members.length);
                case UNDERSAMPLE -> Math.min(target, members.length);
              };
          for (int copy = 0; copy < size / members.length; copy++) {
            chosen.addElements(chosen.size(), members);
          }
          chooser
              .derive(label)
              .take(size % members.length, members.length)
              .forEach(i -> chosen.add(members[i]));
        });
    return chosen.intStream().sorted().toArray();
  }
}
