package io.batchmill.sampling;

import static java.util.Objects.requireNonNull;

import io.batchmill.adjacency.Neighbourhoods;
import io.batchmill.adjacency.Shard;
import io.batchmill.adjacency.Updates;
import io.batchmill.kernel.Kernels;
import io.batchmill.state.Store;
import io.batchmill.window.Windows;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * One subtask's shards of one round. It holds a single version of the graph, and moves it on only
 * when no query for an earlier tick can still come.
 */
public final class Stage<R> {
  private static final int HEAP_BUDGET = 1 << 21;

  private final Round round;
  private final Kernels kernels;
  private final int rowsPerLaunch;
  private final @Nullable Shard[] shards;
  private final List<Shard> owned = new ArrayList<>();
  private final NavigableMap<Long, List<Waiting<R>>> waiting = new TreeMap<>();
  private long updatesClosed = Long.MIN_VALUE;
  private long queriesClosed = Long.MIN_VALUE;
  private long applied = Long.MIN_VALUE;

  private record Waiting<R>(Query query, R replyTo) {}

  /** Takes the store of each shard that this subtask owns. */
  public Stage(Round round, Kernels kernels, int shardCount, Map<Integer, Store> stores) {
    this.round = round;
    this.kernels = kernels;
    this.rowsPerLaunch =
        round.mostDrawsPerRow() == 0 ? 0 : kernels.elementsPerLaunch() / round.mostDrawsPerRow();
    this.shards = new Shard[shardCount];
    stores.forEach(
        (number, store) -> {
          Shard shard = new Shard(round.rules(), store, HEAP_BUDGET / stores.size());
          shards[number] = shard;
          owned.add(shard);
        });
  }

  public void update(int shard, long tick, Updates updates) {
    shard(shard).add(tick, updates);
  }

  public void ask(Query query, R replyTo) {
    waiting
        .computeIfAbsent(query.tick(), tick -> new ArrayList<>())
        .add(new Waiting<>(query, replyTo));
  }

  /** All updates up to this tick have come. */
  public void closeUpdates(long tick) {
    updatesClosed = tick;
  }

  /** All queries up to this tick have come. */
  public void closeQueries(long tick) {
    queriesClosed = tick;
  }

  /** Answers what can be answered, and applies the updates that no query can object to. */
  public void advance(BiConsumer<Answer, R> reply) {
    if (queriesClosed == Long.MIN_VALUE) {
      return;
    }
    long firstOpen = Math.min(queriesClosed, Windows.END - 1) + 1;
    while (!waiting.isEmpty()
        && waiting.firstKey() <= firstOpen
        && round.asOf(waiting.firstKey()) <= updatesClosed) {
      Map.Entry<Long, List<Waiting<R>>> due = waiting.pollFirstEntry();
      applyUpTo(round.asOf(due.getKey()));
      owned.forEach(shard -> shard.enterWindowOf(due.getKey()));
      for (List<Waiting<R>> launch : launches(due.getValue())) {
        List<Query> queries = launch.stream().map(Waiting::query).toList();
        List<Answer> answers = answer(Query.join(queries)).splitAmong(queries);
        for (int i = 0; i < answers.size(); i++) {
          reply.accept(answers.get(i), launch.get(i).replyTo());
        }
      }
    }
    applyUpTo(
        Math.min(
            updatesClosed,
            round.asOf(waiting.isEmpty() ? firstOpen : Math.min(firstOpen, waiting.firstKey()))));
  }

  /** Whether a device would have room for more queries in the launch of those that wait. */
  public boolean launchHasRoom() {
    return waiting.size() == 1
        && 2L
                * waiting.firstEntry().getValue().stream()
                    .mapToInt(asked -> asked.query().size())
                    .sum()
            <= rowsPerLaunch;
  }

  /** Puts the queries of a tick together, as far as they share a relation and fit a launch. */
  private List<List<Waiting<R>>> launches(List<Waiting<R>> due) {
    due.sort(Comparator.comparingInt(asked -> asked.query().relation()));
    List<List<Waiting<R>>> launches = new ArrayList<>();
    for (int from = 0, to = 0; from < due.size(); from = to) {
      Query first = due.get(to++).query();
      long rows = first.size();
      while (to < due.size()
          && due.get(to).query().relation() == first.relation()
          && rows + due.get(to).query().size() <= rowsPerLaunch) {
        rows += due.get(to++).query().size();
      }
      launches.add(due.subList(from, to));
    }
    return launches;
  }

  private void applyUpTo(long tick) {
    if (tick > applied) {
      owned.forEach(shard -> shard.applyUpTo(tick));
      applied = tick;
    }
  }

  private Answer answer(Query query) {
    return round.answer(
        query,
        new Neighbourhoods(query.nodes(), query.lanes(), shards.length, this::shard),
        kernels);
  }

  private Shard shard(int number) {
    return requireNonNull(
        shards[number],
        "a shard is not where it should be; all stages of a graph feed need the same parallelism");
  }

  /** The last tick whose queries have all been answered. */
  public long progress() {
    return waiting.isEmpty() ? queriesClosed : Math.min(queriesClosed, waiting.firstKey() - 1);
  }

  public Shard.Size size() {
    return owned.stream().map(Shard::size).reduce(new Shard.Size(0, 0, 0, 0), Shard.Size::plus);
  }

  /** A query's updates are sent before it, so none is left waiting at an aligned barrier. */
  public void save() {
    if (!waiting.isEmpty()) {
      throw new IllegalStateException(
          "a checkpoint found queries unanswered; checkpoints must be aligned and exactly-once");
    }
    owned.forEach(Shard::save);
  }
}
