package io.batchmill.cli;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;

/** The signals that ask a process to end: Ctrl-C's, and that of a plain kill. */
enum StopSignal {
  INT(130),
  TERM(143);

  final int exitStatus;

  StopSignal(int exitStatus) {
    this.exitStatus = exitStatus;
  }

  /**
   * Replaces the JVM's handler of this signal until the result is closed. It uses reflection,
   * because naming sun.misc.Signal causes a compiler warning that cannot be suppressed.
   */
  AutoCloseable handle(Runnable action) throws ReflectiveOperationException {
    Class<?> signalType = Class.forName("sun.misc.Signal");
    Class<?> handlerType = Class.forName("sun.misc.SignalHandler");
    MethodHandle run =
        MethodHandles.lookup()
            .findVirtual(Runnable.class, "run", MethodType.methodType(void.class))
            .bindTo(action);
    Object handler =
        MethodHandleProxies.asInterfaceInstance(
            handlerType, MethodHandles.dropArguments(run, 0, signalType));
    Object signal = signalType.getConstructor(String.class).newInstance(name());
    Method install = signalType.getMethod("handle", signalType, handlerType);
    Object replaced = install.invoke(null, signal, handler);
    return () -> install.invoke(null, signal, replaced);
  }
}
