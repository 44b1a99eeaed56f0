package io.batchmill.kernel;

import java.util.function.Consumer;

/** The base of kernels that wrap others. It passes every call to {@link #route}, with its size. */
abstract class DelegatingKernels implements Kernels {
  abstract void route(Kernel kernel, long elements, Consumer<Kernels> call);

  @Override
  public void shuffle(long key, int size, int[] out) {
    route(Kernel.SHUFFLE, size, kernels -> kernels.shuffle(key, size, out));
  }

  @Override
  public void draw(long[] keys, int[] degrees, int[] starts, int rows, int[] ranks) {
    route(
        Kernel.DRAW,
        rows == 0 ? 0 : starts[rows],
        kernels -> kernels.draw(keys, degrees, starts, rows, ranks));
  }

  @Override
  public void exclude(
      long[] values,
      int[] starts,
      int rows,
      long[] hidden,
      int[] hiddenFrom,
      int[] hiddenTo,
      byte[] keep) {
    route(
        Kernel.EXCLUDE,
        rows == 0 ? 0 : starts[rows],
        kernels -> kernels.exclude(values, starts, rows, hidden, hiddenFrom, hiddenTo, keep));
  }

  @Override
  public void pad(
      int[] tokens,
      int[] starts,
      int rows,
      int width,
      int shift,
      int fill,
      boolean timeMajor,
      int[] out) {
    route(
        Kernel.PAD,
        (long) rows * width,
        kernels -> kernels.pad(tokens, starts, rows, width, shift, fill, timeMajor, out));
  }
}
