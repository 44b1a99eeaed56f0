package io.batchmill.text;

import static io.batchmill.text.Texts.rows;
import static io.batchmill.text.Texts.sentences;
import static org.assertj.core.api.Assertions.assertThat;

import io.batchmill.batch.Batch;
import io.batchmill.batch.Note;
import io.batchmill.batch.Safetensors;
import io.batchmill.counts.Counts;
import io.batchmill.testing.InMemoryFeed;
import io.batchmill.window.Windows;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/**
 * Compares text feeds with a plain model, for random settings and sentences, with restarts at
 * random points.
 */
class TextModelTest {
  private static final int WIDEST = 12;
  private static final int WINDOW = 1000;
  private static final long PAD = 3;
  private static final long UNKNOWN = 1;
  private static final long IGNORED = -100;

  private record Line(long time, List<String> words) {}

  @Test
  void agreesWithTheModelAndGivesTheSameBytesAfterRestarts() {
    for (int seed = 0; seed < 400; seed++) {
      Random random = new Random(seed);
      Map<String, Object> keys = settings(random);
      List<Line> lines = lines(random);
      InMemoryFeed uninterrupted = run(keys, lines, new Random(seed), 0);
      InMemoryFeed restarted = run(keys, lines, new Random(seed), 0.1);
      try {
        assertThat(restarted.batches.stream().map(Batch::bytes).toArray())
            .isEqualTo(uninterrupted.batches.stream().map(Batch::bytes).toArray());
        assertThat(restarted.counts.byName()).isEqualTo(uninterrupted.counts.byName());
        assertThat(restarted.notes(Note.Kind.DICTIONARY))
            .isEqualTo(uninterrupted.notes(Note.Kind.DICTIONARY));
        new Model(keys, lines).check(uninterrupted);
      } catch (AssertionError e) {
        throw new AssertionError("seed " + seed + ", " + keys, e);
      }
    }
  }

  private static Object any(Random random, Object... choices) {
    return choices[random.nextInt(choices.length)];
  }

  private static Map<String, Object> settings(Random random) {
    Map<String, Object> keys = Texts.keys("window", "1 s", "pad-id", PAD, "seed", random.nextInt());
    switch (random.nextInt(3)) {
      case 0 -> keys.put("max-length", WIDEST);
      case 1 -> keys.put("buckets", List.of(WIDEST, 3, 7));
      default -> keys.put("pack", WIDEST);
    }
    if (random.nextBoolean()) {
      keys.put("batch-size", 1 + random.nextInt(6));
    } else {
      keys.put("max-tokens", WIDEST + random.nextInt(50));
    }
    keys.put("overlong", any(random, "split", "truncate", "reject"));
    keys.put("labels", any(random, "aligned", "shifted"));
    keys.put("layout", any(random, "NT", "TN"));
    keys.put("shuffle", random.nextBoolean());
    keys.put("remainder", any(random, "emit", "drop", "carry"));
    keys.put("epochs", keys.get("remainder").equals("carry") ? 1 : any(random, 1, 3));
    keys.put("vocabulary", Map.of("max-size", any(random, 20, 1000)));
    if (random.nextBoolean()) {
      keys.put("splits", Map.of("train", 0.7, "val", 0.3));
    }
    return keys;
  }

  private static List<Line> lines(Random random) {
    List<Line> lines = new ArrayList<>();
    long time = 0;
    for (int left = random.nextInt(120); left > 0; left--) {
      time += random.nextInt(15) == 0 ? random.nextInt(3 * WINDOW) : 0;
      int length = 1 + random.nextInt(random.nextInt(8) == 0 ? 30 : 9);
      lines.add(new Line(time, random.ints(length, 0, 40).mapToObj(n -> "w" + n).toList()));
    }
    return lines;
  }

  private static InMemoryFeed run(
      Map<String, Object> keys, List<Line> lines, Random random, double restarts) {
    InMemoryFeed feed = Texts.feed(keys);
    for (Line line : lines) {
      if (random.nextDouble() < 3 * restarts) {
        feed.close(line.time() / WINDOW * WINDOW - 1);
        feed.step();
      }
      if (random.nextDouble() < restarts) {
        feed.restart();
      }
      feed.add(
          line.time(),
          random.nextBoolean()
              ? Texts.text(String.join(" ", line.words()))
              : Texts.record(Map.of("tokens", line.words())));
    }
    feed.close(Windows.END);
    while (feed.step()) {
      if (random.nextDouble() < restarts) {
        feed.restart();
      }
    }
    return feed;
  }

  private static final class Model {
    private record Piece(long window, List<Long> ids) {}

    private final Map<String, Object> keys;
    private final Map<String, Long> vocabulary = new HashMap<>();
    private final Map<Piece, Integer> pieces = new HashMap<>();
    private long overlong;

    Model(Map<String, Object> keys, List<Line> lines) {
      this.keys = keys;
      for (Line line : lines) {
        int length = line.words().size();
        overlong += length > WIDEST ? 1 : 0;
        if (length > WIDEST && !is("overlong", "split")) {
          length = is("overlong", "reject") ? 0 : WIDEST;
        }
        List<Long> ids = line.words().stream().limit(length).map(this::id).toList();
        for (int from = 0; from < length; from += WIDEST) {
          List<Long> part = ids.subList(from, Math.min(length, from + WIDEST));
          pieces.merge(piece(line.time() / WINDOW * WINDOW, part), 1, Integer::sum);
        }
      }
    }

    private boolean is(String key, String value) {
      return keys.get(key).equals(value);
    }

    private Piece piece(long window, List<Long> ids) {
      return new Piece(is("remainder", "carry") ? 0 : window, ids);
    }

    private long id(String word) {
      if (vocabulary.size() < (int) ((Map<?, ?>) keys.get("vocabulary")).get("max-size")) {
        long free = 0;
        while (free == PAD || free == UNKNOWN || vocabulary.containsValue(free)) {
          free++;
        }
        vocabulary.putIfAbsent(word, free);
      }
      return vocabulary.getOrDefault(word, UNKNOWN);
    }

    void check(InMemoryFeed feed) {
      Map<String, Map<Piece, Integer>> byEpoch = new HashMap<>(Map.of("0", new HashMap<>()));
      Map<Piece, Integer> trained = new HashMap<>();
      Map<String, Integer> steps = new HashMap<>();
      for (Safetensors batch : feed.finish()) {
        String split = batch.metadata("split");
        String epoch = batch.metadata("epoch");
        assertThat(batch.metadata("step"))
            .isEqualTo("" + (steps.merge(split, 1, Integer::sum) - 1));
        assertThat(split.equals("train") || epoch.equals("0")).isTrue();
        checkShape(batch);
        checkTensors(batch);
        for (List<Long> ids : sentences(batch, "input_ids")) {
          Piece piece = piece(Long.parseLong(batch.metadata("window_start")), ids);
          byEpoch.computeIfAbsent(epoch, unused -> new HashMap<>()).merge(piece, 1, Integer::sum);
          if (split.equals("train") && epoch.equals("0")) {
            trained.merge(piece, 1, Integer::sum);
          }
        }
      }
      assertThat(feed.counts.get("overlong")).isEqualTo(overlong);
      assertThat(feed.notes(Note.Kind.DICTIONARY)).hasSize(vocabulary.size());
      if (is("remainder", "drop")) {
        checkDropped(feed.counts, byEpoch);
        return;
      }
      assertThat(byEpoch.get("0")).isEqualTo(pieces);
      for (int epoch = 1; epoch < (int) keys.get("epochs"); epoch++) {
        assertThat(byEpoch.getOrDefault("" + epoch, Map.of())).isEqualTo(trained);
      }
    }

    private void checkDropped(Counts counts, Map<String, Map<Piece, Integer>> byEpoch) {
      for (Map<Piece, Integer> seen : byEpoch.values()) {
        seen.forEach(
            (piece, n) -> assertThat(n).isLessThanOrEqualTo(pieces.getOrDefault(piece, 0)));
      }
      if (!keys.containsKey("splits")) {
        assertThat(
                byEpoch.values().stream().mapToLong(Model::total).sum()
                    + counts.get(Counts.DROPPED))
            .isEqualTo(total(pieces) * (int) keys.get("epochs"));
      }
    }

    private static long total(Map<Piece, Integer> counts) {
      return counts.values().stream().mapToLong(n -> n).sum();
    }

    private void checkShape(Safetensors batch) {
      long[][] mask = rows(batch, "attention_mask");
      int width = mask[0].length;
      List<Integer> lengths = sentences(batch, "input_ids").stream().map(List::size).toList();
      boolean automatic = keys.containsKey("max-length");
      if (automatic) {
        assertThat(lengths).contains(width);
      } else if (keys.containsKey("buckets")) {
        lengths.forEach(n -> assertThat(width).isEqualTo(n <= 3 ? 3 : n <= 7 ? 7 : WIDEST));
      } else {
        assertThat(width).isEqualTo(WIDEST);
      }
      assertThat(batch.metadata("bucket")).isEqualTo("" + width);
      boolean budget = keys.containsKey("max-tokens");
      int most = budget ? (int) keys.get("max-tokens") / width : (int) keys.get("batch-size");
      boolean full = is("remainder", "drop") && !(budget && automatic);
      assertThat(mask.length).isBetween(full ? most : 1, most);
    }

    private void checkTensors(Safetensors batch) {
      long[][] mask = rows(batch, "attention_mask");
      long[][] inputs = rows(batch, "input_ids");
      long[][] labels = rows(batch, "labels");
      for (int row = 0; row < mask.length; row++) {
        for (int at = (int) Arrays.stream(mask[row]).sum(); at < mask[row].length; at++) {
          assertThat(new long[] {mask[row][at], inputs[row][at], labels[row][at]})
              .containsExactly(0, PAD, IGNORED);
        }
      }
      List<List<Long>> sentences = sentences(batch, "input_ids");
      assertThat(sentences(batch, "labels"))
          .isEqualTo(sentences.stream().map(this::labels).toList());
      if (keys.containsKey("pack")) {
        assertThat(sentences(batch, "position_ids"))
            .isEqualTo(
                sentences.stream()
                    .map(s -> LongStream.range(0, s.size()).boxed().toList())
                    .toList());
        IntStream.range(0, mask.length)
            .forEach(row -> assertThat(rows(batch, "position_ids")[row][0]).isZero());
      }
    }

    private List<Long> labels(List<Long> sentence) {
      List<Long> labels = new ArrayList<>(sentence);
      if (is("labels", "shifted")) {
        labels.remove(0);
        labels.add(IGNORED);
      } else if (keys.containsKey("pack")) {
        labels.set(0, IGNORED);
      }
      return labels;
    }
  }
}
