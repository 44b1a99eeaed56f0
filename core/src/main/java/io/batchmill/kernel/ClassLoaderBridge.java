package io.batchmill.kernel;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Passes values between two class loaders that each have their own copy of this package. */
final class ClassLoaderBridge {
  private ClassLoaderBridge() {}

  /**
   * Returns a value as the other loader's code needs it. Lists, records and enums are copied, a
   * provider and its kernels get a proxy, and all else is left as it is.
   */
  static @Nullable Object convert(@Nullable Object value, ClassLoader to) {
    if (value instanceof List<?> list) {
      return list.stream().map(item -> convert(item, to)).toList();
    } else if (value == null) {
      return null;
    }
    Class<?> type =
        Stream.concat(Arrays.stream(value.getClass().getInterfaces()), Stream.of(value.getClass()))
            .filter(each -> each.getPackageName().equals(ClassLoaderBridge.class.getPackageName()))
            .findFirst()
            .orElse(Object.class);
    try {
      Class<?> wanted = Class.forName(type.getName(), false, to);
      if (wanted == type) {
        return value;
      } else if (value instanceof Enum<?> constant) {
        return wanted.getField(constant.name()).get(null);
      }
      return type.isRecord() ? copy(value, wanted, to) : proxy(value, type, wanted);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(
          "the job and Flink's lib/ have different versions of batchmill-core", e);
    }
  }

  private static Object copy(Object record, Class<?> wanted, ClassLoader to)
      throws ReflectiveOperationException {
    List<@Nullable Object> values = new ArrayList<>();
    for (RecordComponent component : record.getClass().getRecordComponents()) {
      values.add(convert(component.getAccessor().invoke(record), to));
    }
    return wanted
        .getConstructor(
            Arrays.stream(wanted.getRecordComponents())
                .map(RecordComponent::getType)
                .toArray(Class<?>[]::new))
        .newInstance(values.toArray());
  }

  private static Object proxy(Object target, Class<?> type, Class<?> wanted) {
    return Proxy.newProxyInstance(
        wanted.getClassLoader(),
        new Class<?>[] {wanted},
        (proxy, method, arguments) -> {
          // These interfaces overload no name.
          Method theirs =
              Arrays.stream(type.getMethods())
                  .filter(each -> each.getName().equals(method.getName()))
                  .findFirst()
                  .orElse(method);
          Object[] converted =
              Stream.ofNullable(arguments)
                  .flatMap(Arrays::stream)
                  .map(each -> convert(each, type.getClassLoader()))
                  .toArray();
          try {
            return convert(theirs.invoke(target, converted), wanted.getClassLoader());
          } catch (InvocationTargetException e) {
            throw e.getCause();
          }
        });
  }
}
