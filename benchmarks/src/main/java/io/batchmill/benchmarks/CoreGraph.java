package io.batchmill.benchmarks;

import io.batchmill.adjacency.Updates;
import io.batchmill.dictionary.Dictionary;
import io.batchmill.feed.Splits;
import io.batchmill.feed.Tally;
import io.batchmill.graph.GraphFeed;
import io.batchmill.input.Fields;
import io.batchmill.input.Rejection;
import io.batchmill.kernel.CpuKernels;
import io.batchmill.kernel.Kernels;
import io.batchmill.operators.feed.FeedKeys;
import io.batchmill.operators.graph.GraphKeys;
import io.batchmill.operators.settings.Section;
import io.batchmill.plan.Planner;
import io.batchmill.plan.Ticket;
import io.batchmill.random.Seeds;
import io.batchmill.sampling.Answer;
import io.batchmill.sampling.Draft;
import io.batchmill.sampling.GraphEncoder;
import io.batchmill.sampling.Query;
import io.batchmill.sampling.Round;
import io.batchmill.sampling.Stage;
import io.batchmill.state.MemoryCells;
import io.batchmill.state.Store;
import io.batchmill.window.Holding;
import io.batchmill.window.Intake;
import io.batchmill.window.IntakeBuilder;
import io.batchmill.window.Rows;
import io.batchmill.wire.WireWriter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A graph feed's core classes on one thread, with no Flink, no Kafka and no checkpoints. */
final class CoreGraph {
  /**
   * The standard batch: 1,024 targets, one negative each, fanouts of 10 and 10, targets excluded.
   */
  static final Map<String, Object> KEYS =
      Map.of(
          "batch-size",
          1024,
          "negatives",
          1,
          "fanouts",
          List.of(10, 10),
          "undirected",
          true,
          "window",
          "1 s");

  private final GraphFeed feed;
  private final IntakeBuilder intake;
  private final Dictionary dictionary;
  private final Holding holding;
  private final List<Round> rounds;
  private final List<Stage<Integer>> stages;
  private final GraphEncoder encoder;
  private final Tally tally = new Tally();
  private final List<Rows> lastWindow = new ArrayList<>();
  private long tick = -1000;
  private long position;
  private long serial;
  private double dictionarySeconds;

  private static final class Pair implements Fields {
    long packed;

    @Override
    public long integer(String field) {
      return field.equals("src") ? Rmat.src(packed) : Rmat.dst(packed);
    }

    @Override
    public @Nullable String text(String field) {
      return null;
    }

    @Override
    public @Nullable List<String> list(String field) {
      return null;
    }
  }

  CoreGraph(Map<String, Object> keys) {
    this(keys, new CpuKernels());
  }

  CoreGraph(Map<String, Object> keys, Kernels kernels) {
    Section section = new Section(keys);
    feed = GraphKeys.read(FeedKeys.read("graph", section, section, false), section);
    intake = new IntakeBuilder(feed);
    dictionary = new Dictionary(feed.spaces(), new Store(new MemoryCells()));
    holding = new Holding(feed, stores(Holding.SHELVES));
    rounds = Round.of(feed);
    int shards = feed.graph().shards();
    stages =
        rounds.stream()
            .map(round -> new Stage<Integer>(round, kernels, shards, stores(shards)))
            .toList();
    encoder = new GraphEncoder(feed);
  }

  private static Map<Integer, Store> stores(int count) {
    return IntStream.range(0, count)
        .boxed()
        .collect(Collectors.toMap(number -> number, number -> new Store(new OffHeapCells())));
  }

  void load(Rmat graph, int windows) throws Rejection {
    for (long window = 0; window < windows; window++) {
      add(graph.window(window, windows));
    }
  }

  /** Adds a window of edges, merges included. */
  void add(long[] pairs) throws Rejection {
    tick += 1000;
    Pair pair = new Pair();
    for (int i = 0; i < pairs.length; i++) {
      pair.packed = pairs[i];
      intake.accept(pair, tick, tick, ++position);
      if (intake.isFull() || i == pairs.length - 1) {
        Intake taken = intake.take();
        taken.blocks().forEach(holding::add);
        taken.keys().forEach(dictionary::add);
      }
    }
    double start = Meter.threadSeconds();
    dictionary.close(tick, entry -> {}, holding::add);
    dictionarySeconds += Meter.threadSeconds() - start;
    lastWindow.clear();
    holding.release(tick, tally, lastWindow::add);
    Map<Class<?>, List<Map<Integer, Updates>>> routed = new HashMap<>();
    for (int r = 0; r < rounds.size(); r++) {
      Round round = rounds.get(r);
      Stage<Integer> stage = stages.get(r);
      routed
          .computeIfAbsent(
              round.getClass(),
              kind ->
                  lastWindow.stream()
                      .map(rows -> round.updates(rows.table()).byShard(feed.graph().shards()))
                      .toList())
          .forEach(parts -> parts.forEach((shard, part) -> stage.update(shard, tick, part)));
      stage.closeUpdates(tick);
      stage.closeQueries(tick - 1);
      stage.advance((answer, nobody) -> {});
    }
  }

  /** A batch whose targets are a random run of the last window's edges. */
  byte[] sample() {
    return sample((query, stage) -> stage.apply(query));
  }

  /** The same, with each query put to its stage as the caller likes. */
  byte[] sample(BiFunction<Query, Function<Query, Answer>, Answer> exchange) {
    Draft draft = nextDraft(feed.settings().batchSize());
    for (int r = 0; r < rounds.size(); r++) {
      Stage<Integer> stage = stages.get(r);
      draft =
          rounds
              .get(r)
              .absorb(
                  draft,
                  exchange.apply(rounds.get(r).ask(draft), query -> answer(stage, query)),
                  tally);
    }
    return encoder.encode(draft).bytes();
  }

  private Draft nextDraft(int size) {
    long key = Seeds.derive(2, serial);
    Rows block = lastWindow.get(0);
    int first = Seeds.below(key, block.table().size() - size);
    Rows targets = block.batch(IntStream.range(first, first + size).toArray());
    return Draft.of(new Ticket(serial, Splits.TRAIN, serial++, 0, key, targets));
  }

  /** Batches of so many targets, whose queries wait for each other as they do in a busy job. */
  List<byte[]> sampleTogether(int batches, int targets) {
    List<Draft> drafts =
        new ArrayList<>(Stream.generate(() -> nextDraft(targets)).limit(batches).toList());
    for (int r = 0; r < rounds.size(); r++) {
      Round round = rounds.get(r);
      Stage<Integer> stage = stages.get(r);
      for (int batch = 0; batch < batches; batch++) {
        stage.ask(round.ask(drafts.get(batch)), batch);
        if (!stage.launchHasRoom() || batch == batches - 1) {
          stage.advance(
              (answer, asker) -> drafts.set(asker, round.absorb(drafts.get(asker), answer, tally)));
        }
      }
    }
    return drafts.stream().map(draft -> encoder.encode(draft).bytes()).toList();
  }

  private static Answer answer(Stage<Integer> stage, Query query) {
    List<Answer> answers = new ArrayList<>();
    stage.ask(query, 0);
    stage.advance((answer, nobody) -> answers.add(answer));
    return answers.get(0);
  }

  /** Shuffles the last window into serialized tickets, and returns the number of targets. */
  long planLastWindow() {
    Planner planner = new Planner(feed, new CpuKernels(), new Store(new MemoryCells()));
    lastWindow.forEach(rows -> planner.add(rows.with(feed.targets(rows.table()))));
    planner.close(tick);
    Tally planned = new Tally();
    for (Ticket ticket = planner.next(planned); ticket != null; ticket = planner.next(planned)) {
      planned.add("bytes", new WireWriter().put(ticket).size());
    }
    return planned.get(Tally.BATCHED);
  }

  double dictionarySeconds() {
    return dictionarySeconds;
  }

  long sampledEdges() {
    return tally.get("sampled_edges");
  }
}
