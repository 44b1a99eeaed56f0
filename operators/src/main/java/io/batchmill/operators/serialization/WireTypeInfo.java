package io.batchmill.operators.serialization;

import io.batchmill.wire.WireWritable;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.jspecify.annotations.Nullable;

/**
 * Describes a {@link WireWritable} record to Flink, so that it is serialized by its own methods and
 * never by Kryo.
 */
public final class WireTypeInfo<T extends WireWritable> extends TypeInformation<T> {
  private static final long serialVersionUID = 1L;

  private final Class<T> type;
  private final WireWritable.Reader<T> reader;

  public WireTypeInfo(Class<T> type, WireWritable.Reader<T> reader) {
    this.type = type;
    this.reader = reader;
  }

  @Override
  public TypeSerializer<T> createSerializer(SerializerConfig config) {
    return new WireSerializer<>(type, reader);
  }

  @Override
  public Class<T> getTypeClass() {
    return type;
  }

  @Override
  public boolean isBasicType() {
    return false;
  }

  @Override
  public boolean isTupleType() {
    return false;
  }

  @Override
  public boolean isKeyType() {
    return false;
  }

  @Override
  public int getArity() {
    return 1;
  }

  @Override
  public int getTotalFields() {
    return 1;
  }

  @Override
  public boolean canEqual(Object other) {
    return other instanceof WireTypeInfo;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof WireTypeInfo<?> that && type == that.type;
  }

  @Override
  public int hashCode() {
    return type.hashCode();
  }

  @Override
  public String toString() {
    return type.getSimpleName();
  }
}
