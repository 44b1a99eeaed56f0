package io.batchmill.graph;

import java.io.Serializable;
import java.util.List;

/**
 * The node types and relations of a graph. A declared relation's id is its index here.
 *
 * @param declared empty if relations are discovered, which then all join nodes of one type
 */
public record GraphSchema(List<String> nodeTypes, List<Relation> declared) implements Serializable {
  public static final String DEFAULT_TYPE = "node";
  public static final String DEFAULT_RELATION = "edge";
  public static final int NONE = -1;
  public static final GraphSchema DISCOVERED = new GraphSchema(List.of(DEFAULT_TYPE), List.of());

  /**
   * One relation.
   *
   * @param reverse the id of the relation that holds the same edges the other way round, or {@link
   *     #NONE}
   * @param derived whether it is such a reverse, and so takes no input of its own
   */
  public record Relation(String name, int srcType, int dstType, int reverse, boolean derived)
      implements Serializable {}

  public int srcType(int relation) {
    return declared.isEmpty() ? 0 : declared.get(relation).srcType();
  }

  public int dstType(int relation) {
    return declared.isEmpty() ? 0 : declared.get(relation).dstType();
  }

  public int reverse(int relation) {
    return declared.isEmpty() ? NONE : declared.get(relation).reverse();
  }

  /** A relation as the source of its edges sees it: the reverse one, if there is one. */
  public int mirror(int relation) {
    return reverse(relation) == NONE ? relation : reverse(relation);
  }

  public boolean staysInType(int relation) {
    return srcType(relation) == dstType(relation);
  }

  /** The type at the far end of an edge, seen from a node of this type. */
  public int otherType(int relation, int type) {
    return type == dstType(relation) ? srcType(relation) : dstType(relation);
  }
}
