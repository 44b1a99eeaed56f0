package io.batchmill.labelled;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import io.batchmill.feed.Splits;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class DatasetTest {
  /** The class sizes of Nakai's E. coli data. */
  private static final Map<String, Integer> ECOLI =
      new TreeMap<>(
          Map.of("cp", 143, "im", 77, "pp", 52, "imU", 35, "om", 20, "omL", 5, "imS", 2, "imL", 2));

  private static final Map<String, Double> TENTHS = Map.of("train", 0.8, "val", 0.1, "test", 0.1);

  private record Sample(String label, int number) {}

  private final Dataset<Sample> ecoli =
      Dataset.of(
          ECOLI.keySet().stream()
              .flatMap(
                  label -> IntStream.range(0, ECOLI.get(label)).mapToObj(i -> new Sample(label, i)))
              .toList(),
          Sample::label);

  @Test
  void countsClasses() {
    assertThat(ecoli.counts()).isEqualTo(ECOLI);
    assertThat(ecoli.ratios()).containsEntry("cp", 143 / 336.0).hasSize(8);
    assertThat(ecoli.ofClass("imS").samples())
        .containsExactly(new Sample("imS", 0), new Sample("imS", 1));
  }

  @Test
  void cleansByTypeAndList() {
    Dataset<Object> mixed =
        Dataset.of(List.<Object>of("cat", 7, "07", 7.0, 1.5, "inf", -1), label -> label);
    LabelFilter integers = LabelFilter.ANY.ofType(LabelFilter.Type.INTEGER);
    assertThat(mixed.clean(LabelFilter.ANY).size()).isEqualTo(7);
    assertThat(mixed.clean(integers).counts()).containsOnly(entry("7", 3), entry("-1", 1));
    assertThat(mixed.clean(integers.dropping("+7")).samples()).containsExactly(-1);
    assertThat(mixed.clean(LabelFilter.ANY.ofType(LabelFilter.Type.STRING)).samples())
        .containsExactly("cat", "inf");
    assertThat(mixed.clean(LabelFilter.ANY.keeping("cat", "7").dropping("cat")).samples())
        .containsExactly(7);
  }

  @Test
  void balancesByEvenRepetition() {
    Dataset<Sample> balanced = ecoli.balance(Balance.OVERSAMPLE, 1);
    assertThat(balanced.counts().values()).hasSize(8).containsOnly(143);
    for (Sample sample : ecoli.samples()) {
      int least = 143 / ECOLI.get(sample.label());
      assertThat(Collections.frequency(balanced.samples(), sample)).isBetween(least, least + 1);
    }
    Dataset<Sample> small = ecoli.balance(Balance.UNDERSAMPLE, 1);
    assertThat(small.counts().values()).hasSize(8).containsOnly(2);
    assertThat(small.samples())
        .doesNotHaveDuplicates()
        .isNotEqualTo(ecoli.balance(Balance.UNDERSAMPLE, 2).samples());
    assertThat(ecoli.balance(Balance.OFF, 1).samples()).isEqualTo(ecoli.samples());
  }

  @Test
  void fairCleansBalancesAndShuffles() {
    Dataset<Sample> fair = ecoli.fair(LabelFilter.ANY.dropping("cp"), 1);
    assertThat(fair.counts().values()).hasSize(7).containsOnly(77);
    assertThat(fair.clip(77).counts()).hasSize(7);
  }

  @Test
  void shufflesClipsAndBatches() {
    assertThat(ecoli.shuffle(1).samples())
        .containsExactlyInAnyOrderElementsOf(ecoli.samples())
        .isEqualTo(ecoli.shuffle(1).samples())
        .isNotEqualTo(ecoli.shuffle(2).samples());
    Dataset<Integer> five = Dataset.of(List.of(1, 2, 3, 4, 5, 6), number -> "a").clip(5);
    assertThat(five.batches(2)).containsExactly(List.of(1, 2), List.of(3, 4), List.of(5));
    assertThat(five.fullBatches(2)).containsExactly(List.of(1, 2), List.of(3, 4));
    assertThat(five.clip(9).batches(5)).containsExactly(List.of(1, 2, 3, 4, 5));
    assertThat(five.clip(0).fair(LabelFilter.ANY, 1).split(TENTHS, 1).get("val").batches(2))
        .isEmpty();
  }

  @Test
  void splitsLoseNoSample() {
    SplitDataset<Sample> splits = ecoli.split(TENTHS, 1);
    assertThat(splits.each(Dataset::samples).values().stream().flatMap(List::stream))
        .containsExactlyInAnyOrderElementsOf(ecoli.samples());
    assertThat(splits.get("val").samples())
        .isNotEqualTo(ecoli.split(TENTHS, 2).get("val").samples());
    assertThat(ecoli.ofClass("om").split(List.of(0.7, 0.2, 0.1), 1).each(Dataset::size))
        .containsExactly(entry("0", 14), entry("1", 4), entry("2", 2));
  }

  @Test
  void stepsApplyToEverySplitOrToOne() {
    SplitDataset<Sample> splits = ecoli.split(TENTHS, 1);
    assertThat(splits.map(split -> split.clip(3)).each(Dataset::size).values())
        .containsExactly(3, 3, 3);
    SplitDataset<Sample> balanced =
        splits.map("train", train -> train.balance(Balance.OVERSAMPLE, 1));
    assertThat(balanced.get("train").ratios().values()).containsOnly(0.125);
    assertThat(balanced.get("test").samples()).isEqualTo(splits.get("test").samples());
  }

  @Test
  void repeatsAndGroupsStayInOneSplit() {
    SplitDataset<Sample> repeated = ecoli.fair(LabelFilter.ANY, 1).split(TENTHS, 1);
    assertThat(repeated.get("test").samples())
        .isNotEmpty()
        .doesNotContainAnyElementsOf(repeated.get("train").samples());
    assertThat(
            ecoli.groupedBy(Sample::number).split(TENTHS, 1).splits().values().stream()
                .flatMap(split -> split.samples().stream().map(Sample::number).distinct()))
        .hasSize(143);
  }

  @Test
  void everyCountStaysWithinOneOfItsShareForAnyShares() {
    Random random = new Random(1);
    for (int trial = 0; trial < 2000; trial++) {
      int[] parts =
          random
              .ints(2 + random.nextInt(11), 0, 2 + random.nextInt(30))
              .map(part -> part * part)
              .toArray();
      parts[0]++;
      int whole = Arrays.stream(parts).sum();
      ClassQuotas quotas =
          new ClassQuotas(
              new Splits(
                  Arrays.stream(parts).mapToObj(Integer::toString).toList(),
                  Arrays.stream(parts).mapToObj(part -> (double) part / whole).toList()));
      assertThat(parts[quotas.next(0)]).isEqualTo(Arrays.stream(parts).max().orElseThrow());
      int[] counts = new int[parts.length];
      int worst = 0;
      for (int total = 1; total <= 500; total++) {
        int chosen = quotas.next(0);
        quotas.add(0, chosen);
        counts[chosen]++;
        for (int split = 0; split < parts.length; split++) {
          worst = Math.max(worst, Math.abs(counts[split] * whole - total * parts[split]));
        }
      }
      assertThat(worst).as(Arrays.toString(parts)).isLessThan(whole);
    }
  }

  @Test
  void namesWhatIsWrong() {
    for (List<Double> shares :
        List.of(List.of(0.7, 0.2), List.of(1.5, -0.5), List.of(Double.NaN), List.<Double>of())) {
      assertThatThrownBy(() -> ecoli.split(shares, 1)).hasMessageContaining("add up to 1");
    }
    assertThatThrownBy(() -> ecoli.batches(0)).hasMessageContaining("at least 1");
    assertThatThrownBy(() -> ecoli.clip(-1)).hasMessageContaining("-1");
    assertThatThrownBy(() -> ecoli.split(TENTHS, 1).get("dev"))
        .hasMessageContaining("[test, train, val]");
    assertThatThrownBy(() -> Dataset.of(List.of(1), any -> null)).hasMessageContaining("no label");
  }
}
