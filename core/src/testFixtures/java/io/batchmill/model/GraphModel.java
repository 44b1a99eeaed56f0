package io.batchmill.model;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.batchmill.batch.Safetensors;
import io.batchmill.model.ModelGraph.Appearance;
import io.batchmill.model.ModelGraph.InEdge;
import io.batchmill.model.ModelGraph.Node;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A naive model of the graph feed, which shares no code with it, and checks its batches. */
public final class GraphModel {
  private static final ObjectMapper JSON = new ObjectMapper();

  private final ModelOptions options;
  private final List<Update> updates;
  private final Map<String, Map<Long, String>> dictionary = new HashMap<>();
  private final Map<Set<Node>, String> splitOfPair = new HashMap<>();

  /** Takes the feed's options, its accepted input in any order, and its dictionary's entries. */
  public GraphModel(Map<String, ?> options, List<Update> input, List<JsonNode> entries) {
    this.options = new ModelOptions(options);
    this.updates =
        input.stream()
            .sorted(
                Comparator.comparingLong(Update::tick)
                    .thenComparingLong(Update::time)
                    .thenComparingLong(Update::line))
            .toList();
    for (JsonNode entry : entries) {
      assertThat(
              dictionary
                  .computeIfAbsent(entry.get("space").asText(), space -> new HashMap<>())
                  .put(entry.get("id").asLong(), entry.get("key").asText()))
          .as("an entry is published once")
          .isNull();
    }
  }

  /** Notes which split each pair is in, and checks that it is in no other. */
  public void learnSplits(List<Safetensors> documents) {
    documents.forEach(document -> learnSplit(new DecodedBatch(document, dictionary)));
  }

  private void learnSplit(DecodedBatch batch) {
    String split = batch.document.metadata("split");
    for (DecodedBatch.Pair target : batch.targets) {
      assertThat(splitOfPair.computeIfAbsent(ends(target.src(), target.dst()), pair -> split))
          .isEqualTo(split);
    }
  }

  /**
   * Checks all the batches of a feed, each split's in step order. Returns the negatives that were
   * missing.
   */
  public long check(List<Safetensors> documents) {
    return check(documents, document -> false);
  }

  /**
   * Checks a feed that went on from state of the first release. That release drew by other rules,
   * so only the steps and targets of its own batches are checked.
   */
  public long check(List<Safetensors> documents, Predicate<Safetensors> isOfFirstRelease) {
    List<DecodedBatch> decoded =
        documents.stream().map(document -> new DecodedBatch(document, dictionary)).toList();
    decoded.forEach(this::learnSplit);
    Map<String, Long> steps = new HashMap<>();
    documents.forEach(
        batch ->
            assertThat(Long.parseLong(batch.metadata("step")))
                .isEqualTo(steps.merge(batch.metadata("split"), 1L, Long::sum) - 1));
    Map<Long, List<DecodedBatch>> batchesByTick =
        decoded.stream()
            .collect(Collectors.groupingBy(batch -> batch.tick, HashMap::new, Collectors.toList()));
    Map<Long, List<Update>> targetsByTick =
        updates.stream()
            .filter(update -> isTarget(options, update))
            .collect(Collectors.groupingBy(Update::tick, TreeMap::new, Collectors.toList()));
    assertThat(targetsByTick.keySet().containsAll(batchesByTick.keySet()))
        .as("only ticks with targets have batches")
        .isTrue();
    ModelGraph now = new ModelGraph(options, updates);
    ModelGraph sampled = new ModelGraph(options, updates);
    long missing = 0;
    for (Map.Entry<Long, List<Update>> entry : targetsByTick.entrySet()) {
      long tick = entry.getKey();
      List<DecodedBatch> batches = batchesByTick.getOrDefault(tick, List.of());
      checkTargets(entry.getValue(), batches);
      now.advance(tick, tick);
      sampled.advance(
          options.is("visibility", "window", "before-window")
              ? options.windowStart(tick) - 1
              : tick,
          tick);
      Map<Node, List<InEdge>> inEdges = sampled.inEdges(add -> split(add).equals("train"));
      Map<List<Object>, Set<Node>> links = now.links();
      Map<String, Map<DecodedBatch.Pair, List<Update>>> added =
          entry.getValue().stream()
              .collect(
                  Collectors.groupingBy(
                      Update::relation, Collectors.groupingBy(add -> pair(options, add))));
      if (batches.stream().anyMatch(batch -> isOfFirstRelease.test(batch.document))) {
        // Imported nodes count as having always appeared.
        now.seen.replaceAll((node, at) -> new Appearance(Long.MIN_VALUE, at.requiredFrom()));
      }
      for (DecodedBatch batch : batches) {
        if (isOfFirstRelease.test(batch.document)) {
          continue;
        }
        missing += checkNegatives(batch, now.seen, links);
        new NeighbourCheck(options, batch, inEdges, added.get(batch.relation)).run();
      }
    }
    checkNumbering();
    return missing;
  }

  private String split(Update add) {
    return options.has("splits")
        ? splitOfPair.get(ends(options.src(add), options.dst(add)))
        : "train";
  }

  /** Each add is a target once per epoch, in full batches but for one per relation. */
  private void checkTargets(List<Update> adds, List<DecodedBatch> batches) {
    Map<List<String>, List<DecodedBatch.Pair>> expected = new HashMap<>();
    for (Update add : adds) {
      for (int epoch = 0;
          epoch < (split(add).equals("train") ? options.number("epochs", 1) : 1);
          epoch++) {
        expected
            .computeIfAbsent(
                List.of(split(add), "" + epoch, add.relation()), group -> new ArrayList<>())
            .add(pair(options, add));
      }
    }
    Map<List<String>, List<DecodedBatch>> shown =
        batches.stream()
            .collect(
                Collectors.groupingBy(
                    batch ->
                        List.of(
                            batch.document.metadata("split"),
                            batch.document.metadata("epoch"),
                            batch.relation)));
    assertThat(expected.keySet()).containsAll(shown.keySet());
    long size = options.number("batch-size", 512);
    expected.forEach(
        (group, pairs) -> {
          List<DecodedBatch> ofGroup = shown.getOrDefault(group, List.of());
          List<DecodedBatch.Pair> targets =
              ofGroup.stream().flatMap(batch -> batch.targets.stream()).toList();
          long count =
              options.is("remainder", "emit", "drop") ? pairs.size() / size * size : pairs.size();
          assertThat((long) targets.size()).as("targets of %s", group).isEqualTo(count);
          assertThat(ofGroup.stream().filter(batch -> batch.targets.size() != size).count())
              .as("short batches")
              .isEqualTo(count % size == 0 ? 0 : 1);
          Map<DecodedBatch.Pair, Long> left = counted(pairs.stream());
          assertThat(targets.stream().filter(target -> left.merge(target, -1L, Long::sum) < 0))
              .as("targets too many")
              .isEmpty();
          if (options.is("shuffle", "true", "false")) {
            assertThat(targets).isEqualTo(pairs.subList(0, targets.size()));
          }
        });
  }

  private long checkNegatives(
      DecodedBatch batch, Map<Node, Appearance> seen, Map<List<Object>, Set<Node>> links) {
    long wanted = options.number("negatives", 0);
    assertThat(batch.negativesOfTargets.stream().mapToInt(List::size).sum())
        .as("negatives that follow their target's source and time")
        .isEqualTo(batch.negatives.size());
    for (int i = 0; i < batch.targets.size(); i++) {
      DecodedBatch.Pair target = batch.targets.get(i);
      long time = Objects.requireNonNullElse(target.time(), Long.MAX_VALUE);
      Set<Node> linked = links.getOrDefault(List.of(batch.relation, target.src()), Set.of());
      Predicate<Node> unlinked =
          node ->
              node.type().equals(target.dst().type())
                  && !node.equals(target.src())
                  && !linked.contains(node);
      Set<Node> drawn = new HashSet<>();
      for (DecodedBatch.Pair negative : batch.negativesOfTargets.get(i)) {
        Node node = negative.dst();
        assertThat(unlinked.test(node) && drawn.add(node))
            .as("%s is a true negative of %s", negative, target)
            .isTrue();
        assertThat(seen.containsKey(node) && seen.get(node).time() <= time)
            .as("the end of the negative %s has appeared", negative)
            .isTrue();
      }
      long required =
          seen.keySet().stream()
              .filter(node -> seen.get(node).requiredFrom() <= time && unlinked.test(node))
              .limit(wanted)
              .count();
      assertThat((long) drawn.size()).as("negatives of %s", target).isBetween(required, wanted);
    }
    return wanted * batch.targets.size() - batch.negatives.size();
  }

  /** Dense ids count from 0 per type, by first appearance. */
  private void checkNumbering() {
    if (options.is("node-ids", "as-is", "dense")) {
      updates.stream()
          .filter(update -> !update.delete())
          .flatMap(add -> Stream.of(options.src(add), options.dst(add)))
          .distinct()
          .collect(
              Collectors.groupingBy(
                  Node::type, Collectors.mapping(Node::name, Collectors.toList())))
          .forEach(
              (type, names) ->
                  assertThat(List.copyOf(new TreeMap<>(dictionary.get("node:" + type)).values()))
                      .isEqualTo(names));
    }
  }

  private static boolean isTarget(ModelOptions options, Update update) {
    return !update.delete() && update.time() >= options.number("train-from", Long.MIN_VALUE);
  }

  private static DecodedBatch.Pair pair(ModelOptions options, Update add) {
    return new DecodedBatch.Pair(
        options.src(add), options.dst(add), options.temporal() ? add.time() : null);
  }

  static Set<Node> ends(Node one, Node other) {
    return one.equals(other) ? Set.of(one) : Set.of(one, other);
  }

  static <T> Map<T, Long> counted(Stream<T> items) {
    return items.collect(Collectors.groupingBy(item -> item, HashMap::new, Collectors.counting()));
  }

  public static JsonNode json(String text) {
    try {
      return JSON.readTree(text);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }
}
