package io.batchmill.labelled;

import io.batchmill.labelled.LinkedSamples.Component;
import it.unimi.dsi.fastutil.ints.Int2IntOpenHashMap;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** Assigns samples to splits so that each class is divided by the splits' shares. */
final class Stratifier {
  /** The split of a sample that is in no component, because it would link two splits. */
  static final int NONE = -1;

  private final ClassQuotas quotas;

  Stratifier(ClassQuotas quotas) {
    this.quotas = quotas;
  }

  /** The split of each sample, which is also added to the quotas. */
  int[] split(int[] labels, List<Component> components, SampleChooser chooser) {
    int[] splits = new int[labels.length];
    Arrays.fill(splits, NONE);
    List<Component> placed = placeFirstOfEachClass(labels, components);
    Stream<Component> order = chooser.take(placed.size(), placed.size()).mapToObj(placed::get);
    // Components with the most freedom go last, where they can correct the imbalance that the
    // others have caused.
    for (Component component :
        (chooser.random() ? order.sorted(Comparator.comparingInt(Stratifier::freedom)) : order)
            .toList()) {
      int split = choose(labels, component);
      for (int i = 0; i < component.samples().size(); i++) {
        int sample = component.samples().getInt(i);
        splits[sample] = split;
        quotas.add(labels[sample], split);
      }
    }
    return splits;
  }

  /**
   * Puts the first sample of a new class into the largest split, so that this split sees every
   * class.
   */
  private List<Component> placeFirstOfEachClass(int[] labels, List<Component> components) {
    Int2IntOpenHashMap firstOfLabel = new Int2IntOpenHashMap();
    for (Component component : components) {
      component
          .samples()
          .forEach((int sample) -> firstOfLabel.mergeInt(labels[sample], sample, Math::min));
    }
    BitSet firstOfNewClass = new BitSet();
    firstOfLabel
        .values()
        .forEach((int sample) -> firstOfNewClass.set(sample, quotas.total(labels[sample]) == 0));
    return components.stream()
        .map(
            component ->
                component.split() == LinkedSamples.NO_SPLIT
                        && component.samples().intStream().anyMatch(firstOfNewClass::get)
                    ? new Component(component.samples(), quotas.largest())
                    : component)
        .toList();
  }

  /**
   * Ranks a component: 0 if its split is fixed, 1 if it has several samples, and 2 if it has one.
   */
  private static int freedom(Component component) {
    return component.split() != LinkedSamples.NO_SPLIT ? 0 : component.samples().size() > 1 ? 1 : 2;
  }

  private int choose(int[] labels, Component component) {
    if (component.split() != LinkedSamples.NO_SPLIT) {
      return component.split();
    } else if (component.samples().size() == 1) {
      return quotas.next(labels[component.samples().getInt(0)]);
    }
    Int2IntOpenHashMap samplesOfLabel = new Int2IntOpenHashMap();
    component.samples().forEach((int sample) -> samplesOfLabel.addTo(labels[sample], 1));
    return quotas.next(samplesOfLabel);
  }
}
