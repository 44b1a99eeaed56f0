package io.batchmill.graph;

import java.io.Serializable;
import java.util.List;

/**
 * The node types and relations of a graph. A declared relation's id is its index in the list.
 *
 * @param declared empty if the relations are discovered from the input; all nodes then have one
 *     type
 */
public record GraphSchema(List<String> nodeTypes, List<Relation> declared) implements Serializable {
  static final String DEFAULT_TYPE = "node";
  public static final String DEFAULT_RELATION = "edge";
  public static final int NONE = -1;

  /**
   * One relation, which PyG calls an edge type.
   *
   * @param reverse the id of the relation that holds the same edges in the other direction, or
   *     {@link #NONE}
   * @param derived whether it is made by reversing another relation, and so takes no input of its
   *     own
   * @param context whether its edges are only neighbours: never targets, and never held out
   */
  public record Relation(
      String name, int srcType, int dstType, int reverse, boolean derived, boolean context)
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

  /** Returns the relation that an edge has when it is followed backwards. */
  public int reverseOrSame(int relation) {
    return reverse(relation) == NONE ? relation : reverse(relation);
  }

  public boolean isContext(int relation) {
    return !declared.isEmpty() && declared.get(relation).context();
  }

  public boolean hasOneNodeType(int relation) {
    return srcType(relation) == dstType(relation);
  }

  /** Returns the node type at the other end of an edge, seen from a node of this type. */
  public int otherType(int relation, int type) {
    return type == dstType(relation) ? srcType(relation) : dstType(relation);
  }
}
