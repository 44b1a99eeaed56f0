package io.batchmill.wire;

/**
 * Names and versions the layout of one structure in checkpoints. The stored bytes start with the
 * version that wrote them. To change a layout, or that of anything nested in it, raise the version
 * and keep reading the earlier ones by {@link WireReader#version}.
 *
 * @param name appears in error messages only, and is not stored
 */
public record StoredFormat(String name, int version) {
  public byte[] write(WireWritable value) {
    return new WireWriter().putInt(version).put(value).toBytes();
  }

  /** Opens what this or an earlier version wrote. */
  public WireReader open(byte[] stored) {
    WireReader in = WireReader.ofStored(stored);
    if (in.version() > version) {
      throw new IllegalStateException(
          "the state has format %d of '%s', which a later Batchmill wrote; this one reads up to format %d"
              .formatted(in.version(), name, version));
    }
    return in;
  }
}
