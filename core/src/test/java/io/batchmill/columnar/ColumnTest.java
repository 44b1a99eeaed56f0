package io.batchmill.columnar;

import static org.assertj.core.api.Assertions.assertThat;

import io.batchmill.wire.WireReader;
import io.batchmill.wire.WireWritable;
import io.batchmill.wire.WireWriter;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class ColumnTest {
  @Test
  void valuesOfEveryWidthSurviveStorageSelectionAndJoining() {
    SplittableRandom random = new SplittableRandom(1);
    for (int bits = 0; bits < 64; bits++) {
      int shift = bits;
      long[] values = random.longs(random.nextInt(1, 50)).map(value -> value >> shift).toArray();
      Column column = Column.read(new WireReader(bytes(Column.of(values))));
      assertThat(column.toLongs()).isEqualTo(values);
      assertThat(column.select(new int[] {values.length - 1, 0}).toLongs())
          .containsExactly(values[values.length - 1], values[0]);
      assertThat(
              Column.concat(
                      List.of(Column.constant(0, 9), column, Column.constant(1, Long.MIN_VALUE)))
                  .toLongs())
          .startsWith(values)
          .endsWith(Long.MIN_VALUE)
          .hasSize(values.length + 1);
    }
  }

  @Test
  void aColumnTakesTheBytesOfItsRangeNotOfItsValues() {
    assertThat(bytes(Column.of(1000, i -> Long.MAX_VALUE - i)).length).isBetween(2000, 2050);
    assertThat(bytes(Column.of(1000, i -> 42)).length).isLessThan(50);
  }

  @Test
  void interleavingTakesItsRangeFromTheChosenValuesOnly() {
    Table both =
        Table.of(Column.of(new int[] {5, 6, 7}), Column.constant(3, 1))
            .interleave(
                Table.of(Column.of(new int[] {-300, 1 << 30, 9}), Column.constant(3, 1)),
                new boolean[] {true, false, true});
    assertThat(bytes(both))
        .isEqualTo(bytes(Table.of(Column.of(new int[] {5, -300, 6, 7, 9}), Column.constant(5, 1))));
  }

  @Test
  void longAndShortColumnsKeepTheirOrderOnTheWire() {
    List<Column> columns =
        List.of(
            Column.range(-3, 5000), Column.range(7, 2), Column.range(0, 600), Column.range(9, 0));
    WireReader in = new WireReader(new WireWriter().putAll(columns).putInt(42).toBytes());
    assertThat(in.getAll(Column::read).stream().map(Column::toLongs))
        .containsExactly(
            LongStream.range(-3, 4997).toArray(),
            new long[] {7, 8},
            LongStream.range(0, 600).toArray(),
            new long[0]);
    assertThat(in.getInt()).isEqualTo(42);
  }

  private static byte[] bytes(WireWritable value) {
    return new WireWriter().put(value).toBytes();
  }
}
