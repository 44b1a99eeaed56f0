package io.batchmill.plan;

import io.batchmill.PublicApi;
import io.batchmill.columnar.ListColumn;
import io.batchmill.kernel.Kernels;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Shuffled batches of the edges of several relations: the {@link GroupBatcher} of a graph feed, for
 * edges that are all in memory. Each edge is in exactly one batch, each batch has one relation, and
 * a relation has at most one short batch.
 */
@PublicApi
public final class EdgeBatcher {
  /** Edges of one relation, each with a value for the model to predict. */
  public record Edges(
      String srcType, String relation, String dstType, long[] src, long[] dst, float[] values) {
    public Edges {
      if (src.length != dst.length || src.length != values.length) {
        throw new IllegalArgumentException(
            "src, dst and values of " + relation + " differ in length");
      }
    }

    private Edges select(int[] rows, int first) {
      Edges part =
          new Edges(
              srcType,
              relation,
              dstType,
              new long[rows.length],
              new long[rows.length],
              new float[rows.length]);
      for (int i = 0; i < rows.length; i++) {
        part.src[i] = src[rows[i] - first];
        part.dst[i] = dst[rows[i] - first];
        part.values[i] = values[rows[i] - first];
      }
      return part;
    }
  }

  private final Cutter cutter;
  private final GroupBatcher batcher;

  /** Without shuffling, relations and their edges come in the order given. */
  public EdgeBatcher(int batchSize, boolean shuffle, Kernels kernels) {
    this.cutter = Cutter.bySize(batchSize);
    this.batcher = new GroupBatcher(kernels, shuffle);
  }

  /** One epoch. The same seed gives the same batches. */
  public List<Edges> batches(List<Edges> relations, long seed) {
    int[] starts =
        ListColumn.starts(relations.size(), relation -> relations.get(relation).src().length);
    int[] relationOf = new int[starts[relations.size()]];
    for (int relation = 0; relation < relations.size(); relation++) {
      Arrays.fill(relationOf, starts[relation], starts[relation + 1], relation);
    }
    return batcher
        .batches(
            IntStream.range(0, relationOf.length).toArray(),
            row -> relationOf[row],
            0,
            cutter,
            leftover -> true,
            seed)
        .stream()
        .map(rows -> relations.get(relationOf[rows[0]]).select(rows, starts[relationOf[rows[0]]]))
        .toList();
  }
}
