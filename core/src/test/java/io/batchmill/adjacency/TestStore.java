package io.batchmill.adjacency;

import io.batchmill.columnar.Column;
import io.batchmill.state.HeapKeyValueState;
import io.batchmill.state.StateStore;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** A graph store with one sampled edge set, its state, and the list of nodes that follows it. */
final class TestStore implements AutoCloseable {
  final List<HeapKeyValueState> states;
  GraphStore store;
  NodeList nodes;
  private final AdjacencySettings settings;
  private final Supplier<SegmentFiles> files;
  private long position;

  TestStore(AdjacencySettings settings, int shards, Supplier<SegmentFiles> files) {
    this.settings = settings;
    this.files = files;
    this.states = Stream.generate(HeapKeyValueState::new).limit(shards).toList();
    open();
  }

  private void open() {
    Map<Integer, StateStore> stores = new HashMap<>();
    states.forEach(state -> stores.put(stores.size(), new StateStore(state)));
    store = new GraphStore(settings, states.size(), stores, files.get());
    nodes = new NodeList(files.get());
    store.forEachNode(nodes::apply);
  }

  void restore() {
    store.save();
    reopen();
  }

  /** Goes back to what was last saved. */
  void reopen() {
    close();
    open();
  }

  void add(long tick, List<Integer> operations, List<ListGraph.Edge> edges) {
    int size = edges.size();
    EdgeUpdates updates =
        EdgeUpdates.of(
            Column.of(size, i -> edges.get(i).time()),
            Column.range(position, size),
            Column.of(size, operations::get),
            Column.constant(size, 0),
            Column.of(size, i -> edges.get(i).node()),
            Column.of(size, i -> edges.get(i).neighbour()),
            Column.of(size, i -> edges.get(i).relation()),
            Column.of(size, i -> edges.get(i).id()),
            Column.of(size, i -> Float.floatToIntBits(edges.get(i).weight())));
    position += size;
    ShardUpdates.emit(updates.byShard(states.size()), tick, store::add);
  }

  /** Applies updates whose only fields are the node, the neighbour and the tick as their time. */
  void apply(long tick, int operation, Column nodeIds, Column neighbours) {
    EdgeUpdates updates =
        EdgeUpdates.ofNodes(operation, 0, nodeIds, Column.constant(nodeIds.size(), tick))
            .with(EdgeField.NEIGHBOUR, neighbours);
    ShardUpdates.emit(updates.byShard(states.size()), tick, store::add);
    advanceTo(tick);
  }

  void advanceTo(long tick) {
    store.advanceTo(tick, nodes::apply);
  }

  long stateBytes() {
    return states.stream()
        .flatMap(state -> state.values().values().stream())
        .mapToLong(bytes -> bytes.length)
        .sum();
  }

  @Override
  public void close() {
    store.close();
    nodes.close();
  }
}
