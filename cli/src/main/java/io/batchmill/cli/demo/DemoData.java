package io.batchmill.cli.demo;

import io.batchmill.random.Seeds;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Generates endless input for the demo. The same seed gives the same records. */
public final class DemoData {
  private static final int COMMUNITIES = 20;
  private static final int COMMUNITY_SIZE = 100;
  private static final double SHARE_INSIDE_COMMUNITY = 0.9;
  private static final int MAX_WORDS = 30;

  private static final List<String> ARTICLES = words("the a every one that");
  private static final List<String> ADJECTIVES =
      words("quiet young dusty patient clever tired small restless golden stubborn curious heavy");
  private static final List<String> ACTORS =
      words(
          "miller baker heron fox child farmer traveller goat weaver crow ferryman cat neighbour");
  private static final List<String> THINGS =
      words("sack wheel loaf lantern cart letter basket rope boat ladder kettle map barrel coin");
  private static final List<String> PLACES =
      words("mill river bridge barn market orchard gate meadow pond hill cellar road");
  private static final List<String> INTRANSITIVE_VERBS =
      words("sleeps waits sings listens wanders laughs works returns hesitates whistles");
  private static final List<String> TRANSITIVE_VERBS =
      words("carries finds mends hides weighs borrows drops paints sells watches forgets");
  private static final List<String> PREPOSITIONS = words("near behind beside beyond at below");
  private static final List<String> CONJUNCTIONS = words("and but while because until so");

  private DemoData() {}

  /**
   * JSON edges among 2,000 nodes. Each hundred consecutive ids are a community, and nine edges in
   * ten stay inside one. A community's low ids are its hubs.
   */
  public static Stream<String> edges(long seed) {
    return records(Seeds.derive(seed, "edges"), DemoData::edge);
  }

  /** Sentences of 3 to 30 lower-case words, short ones more often. */
  public static Stream<String> sentences(long seed) {
    return records(Seeds.derive(seed, "sentences"), DemoData::sentence);
  }

  private static Stream<String> records(long key, Function<SplittableRandom, String> record) {
    return LongStream.iterate(0, index -> index + 1)
        .mapToObj(index -> record.apply(new SplittableRandom(Seeds.derive(key, index))));
  }

  private static String edge(SplittableRandom random) {
    int src = random.nextInt(COMMUNITIES * COMMUNITY_SIZE);
    int community = src / COMMUNITY_SIZE;
    if (random.nextDouble() >= SHARE_INSIDE_COMMUNITY) {
      community = (community + random.nextInt(1, COMMUNITIES)) % COMMUNITIES;
    }
    int dst;
    do {
      double rank = random.nextDouble();
      dst = community * COMMUNITY_SIZE + (int) (rank * rank * COMMUNITY_SIZE);
    } while (dst == src);
    return "{\"src\":" + src + ",\"dst\":" + dst + "}";
  }

  private static String sentence(SplittableRandom random) {
    List<String> sentence = clause(random);
    while (random.nextBoolean()) {
      List<String> clause = clause(random);
      if (sentence.size() + 1 + clause.size() > MAX_WORDS) {
        break;
      }
      sentence.add(pick(CONJUNCTIONS, random));
      sentence.addAll(clause);
    }
    return String.join(" ", sentence);
  }

  private static List<String> clause(SplittableRandom random) {
    List<String> clause = new ArrayList<>(phrase(ACTORS, random));
    if (random.nextBoolean()) {
      clause.add(pick(INTRANSITIVE_VERBS, random));
    } else {
      clause.add(pick(TRANSITIVE_VERBS, random));
      clause.addAll(phrase(THINGS, random));
    }
    if (random.nextInt(3) == 0) {
      clause.addAll(List.of(pick(PREPOSITIONS, random), "the", pick(PLACES, random)));
    }
    return clause;
  }

  private static List<String> phrase(List<String> nouns, SplittableRandom random) {
    return random.nextBoolean()
        ? List.of(pick(ARTICLES, random), pick(nouns, random))
        : List.of(pick(ARTICLES, random), pick(ADJECTIVES, random), pick(nouns, random));
  }

  private static String pick(List<String> words, SplittableRandom random) {
    return words.get(random.nextInt(words.size()));
  }

  private static List<String> words(String spaced) {
    return List.of(spaced.split(" "));
  }
}
