package io.batchmill.batch;

import io.batchmill.PublicApi;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;

/**
 * One tensor of a batch.
 *
 * @param data its elements in row-major order, little-endian
 */
@PublicApi
public record Tensor(Type type, int[] shape, ByteBuffer data) implements WritableTensor {
  /** The safetensors element types. Batches use the first five; input may have any. */
  public enum Type {
    I64(8),
    I32(4),
    F32(4),
    I16(2),
    I8(1),
    U64(8),
    U32(4),
    U16(2),
    U8(1),
    BOOL(1),
    F64(8),
    F16(2),
    BF16(2);

    final int bytes;

    Type(int bytes) {
      this.bytes = bytes;
    }

    public boolean isInteger() {
      return this != F32 && this != F64 && this != F16 && this != BF16;
    }

    static Type narrowest(long min, long max) {
      if (min == (byte) min && max == (byte) max) {
        return I8;
      } else if (min == (short) min && max == (short) max) {
        return I16;
      }
      return min == (int) min && max == (int) max ? I32 : I64;
    }
  }

  /** Integers in the narrowest type that holds them. The array may be longer than the shape. */
  public static Tensor of(long[] values, int... shape) {
    int size = size(shape);
    long min = 0;
    long max = 0;
    for (int i = 0; i < size; i++) {
      min = Math.min(min, values[i]);
      max = Math.max(max, values[i]);
    }
    Type type = Type.narrowest(min, max);
    if (type == Type.I64) {
      Tensor tensor = allocate(type, shape);
      tensor.data.asLongBuffer().put(values, 0, size);
      return tensor;
    }
    int[] narrow = new int[size];
    for (int i = 0; i < size; i++) {
      narrow[i] = (int) values[i];
    }
    return of(narrow, shape);
  }

  public static Tensor of(int[] values, int... shape) {
    int size = size(shape);
    return joining(List.of(values.length > size ? Arrays.copyOf(values, size) : values), shape);
  }

  /** The elements of some arrays, one after another, in the narrowest type that holds them. */
  public static Tensor joining(List<int[]> parts, int... shape) {
    ConcatenatedIntTensor joined = ConcatenatedIntTensor.of(parts, shape);
    Tensor tensor = allocate(joined.type(), shape);
    joined.writeTo(tensor.data);
    return tensor;
  }

  @Override
  public void writeTo(ByteBuffer out) {
    if (data.remaining() != out.capacity()) {
      throw new IllegalArgumentException("a tensor's shape does not match its bytes");
    }
    out.put(0, data, data.position(), data.remaining());
  }

  public static Tensor of(float[] values, int... shape) {
    Tensor tensor = allocate(Type.F32, shape);
    tensor.data.asFloatBuffer().put(values, 0, size(shape));
    return tensor;
  }

  public int size() {
    return size(shape);
  }

  static int size(int[] shape) {
    int size = 1;
    for (int length : shape) {
      size = Math.multiplyExact(size, length);
    }
    return size;
  }

  /** The elements of an integer tensor, widened. */
  public long[] longs() {
    long[] values = new long[size()];
    Arrays.setAll(values, this::integer);
    return values;
  }

  /** One element of an integer tensor. The upper half of U64 comes out negative. */
  public long integer(int i) {
    return switch (type) {
      case I8 -> data.get(i);
      case I16 -> data.getShort(2 * i);
      case I32 -> data.getInt(4 * i);
      case I64, U64 -> data.getLong(8 * i);
      case U8, BOOL -> Byte.toUnsignedLong(data.get(i));
      case U16 -> Short.toUnsignedLong(data.getShort(2 * i));
      case U32 -> Integer.toUnsignedLong(data.getInt(4 * i));
      case F16, BF16, F32, F64 -> throw new IllegalStateException("the tensor holds floats");
    };
  }

  /** One element in decimal. A whole float has no fraction, so that it can be an id or a label. */
  public String text(int i) {
    if (type.isInteger()) {
      return type == Type.U64 ? Long.toUnsignedString(integer(i)) : Long.toString(integer(i));
    }
    double value =
        switch (type) {
          case F64 -> data.getDouble(8 * i);
          case F32 -> data.getFloat(4 * i);
          case BF16 -> Float.intBitsToFloat(data.getShort(2 * i) << 16);
          default -> halfToDouble(data.getShort(2 * i));
        };
    if (value == Math.rint(value) && Math.abs(value) < 0x1p63) {
      return Long.toString((long) value);
    }
    return type == Type.F64 ? Double.toString(value) : Float.toString((float) value);
  }

  /** Java has Float.float16ToFloat only from version 20. */
  private static double halfToDouble(short bits) {
    int exponent = (bits >> 10) & 31;
    int fraction = bits & 1023;
    double magnitude =
        switch (exponent) {
          case 0 -> Math.scalb((double) fraction, -24);
          case 31 -> fraction == 0 ? Double.POSITIVE_INFINITY : Double.NaN;
          default -> Math.scalb(1024.0 + fraction, exponent - 25);
        };
    return bits < 0 ? -magnitude : magnitude;
  }

  public float[] floats() {
    if (type != Type.F32) {
      throw new IllegalStateException("the tensor holds " + type);
    }
    float[] values = new float[size()];
    data.asFloatBuffer().get(values);
    return values;
  }

  private static Tensor allocate(Type type, int[] shape) {
    ByteBuffer data = ByteBuffer.allocate(Math.multiplyExact(size(shape), type.bytes));
    return new Tensor(type, shape, data.order(ByteOrder.LITTLE_ENDIAN));
  }
}
