package io.batchmill.state;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.batchmill.columnar.Column;
import io.batchmill.wire.StoredFormat;
import io.batchmill.wire.WireWritable;
import org.junit.jupiter.api.Test;

class StoredVersionsTest {
  private static final StoredFormat FIRST = new StoredFormat("things", 1);
  private static final StoredFormat SECOND = new StoredFormat("things", 2);

  private final StateStore store = new StateStore(new HeapKeyValueState());

  @Test
  void eachStructureKeepsItsOwnVersionAndALaterOneIsRefusedByName() {
    store.write(FIRST, "old", out -> {});
    store.write(SECOND, "new", out -> {});
    assertThat(store.read(SECOND, "old").version()).isEqualTo(1);
    assertThat(store.read(SECOND, "new").version()).isEqualTo(2);
    assertThatThrownBy(() -> store.read(FIRST, "new")).hasMessageContaining("format 2 of 'things'");
  }

  @Test
  void aWaitingBlockIsReadAsTheVersionThatWroteIt() {
    WireWritable.Reader<Column> version = in -> Column.constant(1, in.version());
    for (StoredFormat format : new StoredFormat[] {FIRST, SECOND}) {
      TickBuffer<Column> buffer = new TickBuffer<>(store, format, "b", version, 1000);
      buffer.add(0, Column.constant(0, 0), 1);
      buffer.save();
    }
    assertThat(new TickBuffer<>(store, SECOND, "b", version, 1000).take(0))
        .extracting(Column::min)
        .containsExactly(1L, 2L);
  }
}
