package io.batchmill.graph;

import io.batchmill.input.Fields;
import io.batchmill.input.Rejection;
import java.util.OptionalLong;

/** Reads the simple fields that several inputs of a graph feed have. */
final class RowFields {
  private RowFields() {}

  static OptionalLong id(Fields fields) throws Rejection {
    try {
      return fields.optionalInteger("id");
    } catch (Rejection e) {
      // A nested value keeps its own reason, without the advice below.
      fields.required("id");
      throw new Rejection(
          e.reason() + "; to ignore it, as for a UUID, set input.fields: {id: null}");
    }
  }

  static boolean isAdd(Fields fields) throws Rejection {
    String op = fields.text("op");
    if (op == null || op.equalsIgnoreCase("add")) {
      return true;
    } else if (op.equalsIgnoreCase("delete")) {
      return false;
    }
    throw new Rejection("'op' is " + Rejection.quote(op) + "; make it add or delete");
  }
}
