package io.batchmill.model;

/**
 * One record of a graph feed's input, as the model sees it.
 *
 * @param tick the window, plus the pane, that it falls into
 * @param line its place in input order among records of the same time, and its id if it has none
 */
public record Update(
    long tick,
    long time,
    long line,
    String relation,
    String src,
    String dst,
    boolean delete,
    Long id,
    float weight) {
  public static Update add(
      long tick, long time, long line, String relation, String src, String dst) {
    return new Update(tick, time, line, relation, src, dst, false, null, 1);
  }

  long edgeId() {
    return id == null ? line : id;
  }
}
