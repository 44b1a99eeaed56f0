package io.batchmill.tornado;

/** Hands out consecutive addresses of a part of {@link DeviceMemory}. */
final class Region {
  private final int start;
  private final int end;
  private int next;

  /** Says that a region is too small. */
  static final class Full extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }

  Region(int start, int end) {
    this.start = start;
    this.end = end;
    this.next = start;
  }

  int take(long count) {
    if (count > end - next) {
      throw new Full();
    }
    next += (int) count;
    return next - (int) count;
  }

  /** Returns the address that {@link #take} gives next. */
  int next() {
    return next;
  }

  int capacity() {
    return end - start;
  }

  void clear() {
    next = start;
  }
}
