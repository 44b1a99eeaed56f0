package io.batchmill.operators;

import io.batchmill.adjacency.Shard;
import io.batchmill.batch.Batch;
import io.batchmill.batch.Note;
import io.batchmill.batch.Safetensors;
import io.batchmill.dictionary.Dictionary;
import io.batchmill.dictionary.Ids;
import io.batchmill.feed.Encoder;
import io.batchmill.feed.Feed;
import io.batchmill.feed.FeedSettings;
import io.batchmill.feed.Tally;
import io.batchmill.graph.GraphFeed;
import io.batchmill.input.Fields;
import io.batchmill.input.Rejection;
import io.batchmill.kernel.CpuKernels;
import io.batchmill.kernel.Kernels;
import io.batchmill.operators.feed.FeedKeys;
import io.batchmill.operators.settings.Section;
import io.batchmill.plan.Planner;
import io.batchmill.plan.Ticket;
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
import io.batchmill.window.Windows;
import io.batchmill.wire.Table;
import io.batchmill.wire.Wire;
import io.batchmill.wire.WireReader;
import io.batchmill.wire.WireWriter;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A feed's core classes, wired as its operators wire them but without Flink. Every message goes
 * through its bytes, and {@link #restart} rebuilds everything from a checkpoint.
 */
public final class InMemoryFeed {
  public final List<Batch> batches = new ArrayList<>();
  public final List<Note> notes = new ArrayList<>();
  public final Tally counts = new Tally();
  public final Tally kernelCalls = new Tally();

  private final Feed feed;
  private final Encoder encoder;
  private final int subtasks;

  /** The CPU's, but with launches to fill, as a device has. */
  private final Kernels kernels =
      (Kernels)
          Proxy.newProxyInstance(
              Kernels.class.getClassLoader(),
              new Class<?>[] {Kernels.class},
              (proxy, method, arguments) -> {
                kernelCalls.add(method.getName(), 1);
                return method.getName().equals("elementsPerLaunch")
                    ? 500
                    : method.invoke(new CpuKernels(), arguments);
              });

  private final Map<String, MemoryCells> state = new HashMap<>();
  private final IntakeBuilder intake;
  private final List<Round> rounds;
  private Dictionary dictionary;
  private Holding holding;
  private Planner planner;
  private List<List<Stage<Integer>>> stages;
  private long position;
  private long watermark = Long.MIN_VALUE;

  public InMemoryFeed(Feed feed, Encoder encoder) {
    this(feed, encoder, 1);
  }

  public InMemoryFeed(GraphFeed feed, int subtasks) {
    this(feed, null, subtasks);
  }

  private InMemoryFeed(Feed feed, Encoder encoder, int subtasks) {
    this.feed = feed;
    this.encoder = encoder;
    this.subtasks = subtasks;
    this.intake = new IntakeBuilder(feed);
    this.rounds = feed instanceof GraphFeed graph ? Round.of(graph) : List.of();
    open();
  }

  /**
   * Reads a feed's keys, with {@code seed} among them; its window is {@code all} unless one is set.
   */
  public static <F extends Feed> F read(
      Map<String, ?> keys, BiFunction<FeedSettings, Section, F> kind) {
    Section section = new Section(keys);
    F feed = kind.apply(FeedKeys.read("feed", section, section, true), section);
    section.finish();
    return feed;
  }

  private void open() {
    dictionary = new Dictionary(feed.spaces(), store("dictionary"));
    holding = new Holding(feed, stores("windows", IntStream.range(0, Holding.SHELVES)));
    planner = new Planner(feed, kernels, store("plan"));
    stages =
        rounds.stream()
            .map(
                round ->
                    IntStream.range(0, subtasks)
                        .mapToObj(
                            subtask ->
                                new Stage<Integer>(
                                    round,
                                    kernels,
                                    shards(),
                                    stores(
                                        round.name(),
                                        IntStream.range(0, shards())
                                            .filter(shard -> shard % subtasks == subtask))))
                        .toList())
            .toList();
  }

  private int shards() {
    return ((GraphFeed) feed).graph().shards();
  }

  private Store store(String name) {
    return new Store(state.computeIfAbsent(name, unused -> new MemoryCells()));
  }

  private Map<Integer, Store> stores(String name, IntStream numbers) {
    return numbers
        .boxed()
        .collect(Collectors.toMap(number -> number, number -> store(name + "/" + number)));
  }

  /** Adds a record to the window of its time. Positions count from 1, like the lines of a file. */
  public void add(long time, Fields record) {
    add(feed.settings().windows().start(time), time, record);
  }

  public void add(long tick, long time, Fields record) {
    position++;
    try {
      intake.accept(record, tick, time, position);
    } catch (Rejection e) {
      intake.reject(Long.toString(position), e.reason(), record.toString());
    }
    if (intake.isFull()) {
      endBlock();
    }
  }

  public void endBlock() {
    Intake taken = sent(intake.take(), Intake::read);
    taken.blocks().forEach(holding::add);
    taken.keys().forEach(dictionary::add);
    notes.addAll(taken.rejected());
    taken.tally().counts().forEach(counts::add);
  }

  /** Closes the ticks up to this one. Their batches are made by {@link #step} or {@link #drain}. */
  public void close(long lastTick) {
    endBlock();
    watermark = lastTick;
    dictionary.close(lastTick, notes::add, ids -> holding.add(sent(ids, Ids::read)));
    holding.release(lastTick, counts, this::route);
    planner.close(lastTick);
    stages.forEach(round -> round.forEach(stage -> stage.closeUpdates(lastTick)));
  }

  private void route(Rows rows) {
    Table batched = feed instanceof GraphFeed graph ? graph.targets(rows.table()) : rows.table();
    if (batched.size() > 0) {
      planner.add(sent(rows.with(batched), Rows::read));
    }
    for (int r = 0; r < rounds.size(); r++) {
      List<Stage<Integer>> round = stages.get(r);
      rounds
          .get(r)
          .updates(rows.table())
          .byShard(shards())
          .forEach((shard, part) -> round.get(shard % subtasks).update(shard, rows.tick(), part));
    }
  }

  /** Makes the next batch; false if none is due. */
  public boolean step() {
    return step(1);
  }

  /** Makes up to so many batches side by side. */
  public boolean step(int most) {
    List<Ticket> tickets =
        Stream.generate(() -> planner.next(counts))
            .limit(most)
            .takeWhile(Objects::nonNull)
            .map(ticket -> sent(ticket, Ticket::read))
            .toList();
    if (feed instanceof GraphFeed graph) {
      long over = tickets.size() < most ? watermark : tickets.get(most - 1).rows().tick() - 1;
      List<Draft> drafts = tickets.stream().map(Draft::of).toList();
      for (int r = 0; r < rounds.size(); r++) {
        drafts = exchange(rounds.get(r), stages.get(r), drafts, over);
      }
      drafts.forEach(draft -> batches.add(new GraphEncoder(graph).encode(draft)));
    } else {
      tickets.forEach(ticket -> batches.add(encoder.encode(ticket, kernels, counts)));
    }
    return !tickets.isEmpty();
  }

  private List<Draft> exchange(
      Round round, List<Stage<Integer>> owners, List<Draft> drafts, long over) {
    for (Draft draft : drafts) {
      round
          .ask(draft)
          .split(node -> Shard.of(node, shards()) % subtasks)
          .forEach((subtask, part) -> owners.get(subtask).ask(sent(part, Query::read), 0));
    }
    List<Answer> answers = new ArrayList<>();
    for (Stage<Integer> stage : owners) {
      stage.closeQueries(over);
      stage.advance((answer, nobody) -> answers.add(0, sent(answer, Answer::read)));
    }
    return drafts.stream()
        .map(
            draft -> {
              long serial = draft.ticket().serial();
              List<Answer> own =
                  answers.stream().filter(answer -> answer.serial() == serial).toList();
              return round.absorb(sent(draft, Draft::read), Answer.merge(serial, own), counts);
            })
        .toList();
  }

  public void drain() {
    boolean more = true;
    while (more) {
      more = step();
    }
  }

  /** Ends the input, and returns all the batches. */
  public List<Safetensors> finish() {
    close(Windows.END);
    drain();
    return batches.stream().map(batch -> Safetensors.parse(batch.bytes())).toList();
  }

  public void checkpoint() {
    endBlock();
    dictionary.save();
    holding.save();
    planner.save();
    stages.forEach(round -> round.forEach(Stage::save));
  }

  /** Takes a checkpoint and goes on from it, as a job does after a crash. */
  public void restart() {
    checkpoint();
    open();
    if (watermark != Long.MIN_VALUE) {
      close(watermark);
    }
  }

  /** The size of the last checkpoint. */
  public long stateBytes() {
    return state.values().stream()
        .flatMap(cells -> cells.values().values().stream())
        .mapToLong(bytes -> bytes.length)
        .sum();
  }

  public List<String> notes(Note.Kind kind) {
    return notes.stream().filter(note -> note.kind() == kind).map(Note::json).toList();
  }

  private static <T extends Wire> T sent(T message, Wire.Reader<T> reader) {
    return reader.read(new WireReader(new WireWriter().put(message).toBytes()));
  }
}
