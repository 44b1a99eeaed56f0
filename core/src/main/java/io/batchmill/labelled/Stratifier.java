package io.batchmill.labelled;

import io.batchmill.labelled.LinkedSamples.Component;
import it.unimi.dsi.fastutil.ints.Int2IntOpenHashMap;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** Deals samples to splits so that each class is divided by the shares. */
final class Stratifier {
  /** The split of a sample that is in no family. */
  static final int NONE = -1;

  private final ClassQuotas quotas;

  Stratifier(ClassQuotas quotas) {
    this.quotas = quotas;
  }

  /** The split of each sample, which is also added to the quotas. */
  int[] split(int[] labels, List<Component> families, SampleChooser draw) {
    int[] splits = new int[labels.length];
    Arrays.fill(splits, NONE);
    List<Component> placed = placeFirstOfEachClass(labels, families);
    Stream<Component> order = draw.take(placed.size(), placed.size()).mapToObj(placed::get);
    // Those with the most freedom go last, where they can even out what the others have bent.
    for (Component family :
        (draw.random() ? order.sorted(Comparator.comparingInt(Stratifier::freedom)) : order)
            .toList()) {
      int split = choose(labels, family);
      for (int i = 0; i < family.samples().size(); i++) {
        int sample = family.samples().getInt(i);
        splits[sample] = split;
        quotas.add(labels[sample], split);
      }
    }
    return splits;
  }

  private List<Component> placeFirstOfEachClass(int[] labels, List<Component> families) {
    Int2IntOpenHashMap firstOfLabel = new Int2IntOpenHashMap();
    for (Component family : families) {
      family
          .samples()
          .forEach((int sample) -> firstOfLabel.mergeInt(labels[sample], sample, Math::min));
    }
    BitSet opening = new BitSet();
    firstOfLabel
        .values()
        .forEach((int sample) -> opening.set(sample, quotas.total(labels[sample]) == 0));
    return families.stream()
        .map(
            family ->
                family.split() == LinkedSamples.FREE
                        && family.samples().intStream().anyMatch(opening::get)
                    ? new Component(family.samples(), quotas.largest())
                    : family)
        .toList();
  }

  private static int freedom(Component family) {
    return family.split() != LinkedSamples.FREE ? 0 : family.samples().size() > 1 ? 1 : 2;
  }

  private int choose(int[] labels, Component family) {
    if (family.split() != LinkedSamples.FREE) {
      return family.split();
    } else if (family.samples().size() == 1) {
      return quotas.next(labels[family.samples().getInt(0)]);
    }
    Int2IntOpenHashMap samplesOfLabel = new Int2IntOpenHashMap();
    family.samples().forEach((int sample) -> samplesOfLabel.addTo(labels[sample], 1));
    return quotas.next(samplesOfLabel);
  }
}
