package io.batchmill.cluster;

import com.sun.jdi.Bootstrap;
import com.sun.jdi.ObjectCollectedException;
import com.sun.jdi.ReferenceType;
import com.sun.jdi.VMDisconnectedException;
import com.sun.jdi.VirtualMachine;
import com.sun.jdi.connect.AttachingConnector;
import com.sun.jdi.connect.Connector;
import com.sun.jdi.connect.IllegalConnectorArgumentsException;
import com.sun.jdi.event.BreakpointEvent;
import com.sun.jdi.event.ClassPrepareEvent;
import com.sun.jdi.event.Event;
import com.sun.jdi.event.EventSet;
import com.sun.jdi.request.ClassPrepareRequest;
import com.sun.jdi.request.EventRequest;
import java.io.IOException;
import java.net.ConnectException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;

/** Halts the threads that reach a breakpoint in some processes, until it is closed. */
final class Debugger implements AutoCloseable {
  private final Breakpoint breakpoint;
  private final Map<FlinkCluster.Member, VirtualMachine> machines = new LinkedHashMap<>();

  Debugger(Breakpoint breakpoint, List<FlinkCluster.Member> processes) throws Exception {
    this.breakpoint = breakpoint;
    for (FlinkCluster.Member process : processes) {
      Await.until(process.name() + " lets a debugger in", () -> attach(process));
      VirtualMachine machine = machines.get(process);
      ClassPrepareRequest loading = machine.eventRequestManager().createClassPrepareRequest();
      loading.addClassFilter(breakpoint.className());
      enable(loading);
      machine.classesByName(breakpoint.className()).forEach(this::setBreakpoint);
    }
  }

  private boolean attach(FlinkCluster.Member process)
      throws IOException, IllegalConnectorArgumentsException {
    AttachingConnector socket =
        Bootstrap.virtualMachineManager().attachingConnectors().stream()
            .filter(connector -> connector.name().equals("com.sun.jdi.SocketAttach"))
            .findFirst()
            .orElseThrow();
    Map<String, Connector.Argument> arguments = socket.defaultArguments();
    arguments.get("hostname").setValue("127.0.0.1");
    arguments.get("port").setValue(String.valueOf(process.debugPort()));
    try {
      machines.put(process, socket.attach(arguments));
      return true;
    } catch (ConnectException starting) {
      return false;
    }
  }

  private void setBreakpoint(ReferenceType type) {
    try {
      enable(
          type.virtualMachine()
              .eventRequestManager()
              .createBreakpointRequest(type.methodsByName(breakpoint.method()).get(0).location()));
    } catch (ObjectCollectedException ignored) {
      // It was an earlier job's copy of the class.
    }
  }

  private static void enable(EventRequest request) {
    request.setSuspendPolicy(EventRequest.SUSPEND_EVENT_THREAD);
    request.enable();
  }

  /** Lets threads pass until one arrives while the condition holds, and returns its process. */
  FlinkCluster.Member halt(Callable<Boolean> condition) throws Exception {
    List<FlinkCluster.Member> halted = new ArrayList<>();
    Await.until(
        "a process reaches " + breakpoint,
        () -> {
          for (FlinkCluster.Member process : machines.keySet()) {
            if (halts(machines.get(process), condition)) {
              return halted.add(process);
            }
          }
          return false;
        });
    return halted.get(0);
  }

  private boolean halts(VirtualMachine machine, Callable<Boolean> condition) throws Exception {
    for (EventSet events; (events = machine.eventQueue().remove(50)) != null; events.resume()) {
      for (Event event : events) {
        if (event instanceof ClassPrepareEvent loaded) {
          setBreakpoint(loaded.referenceType());
        } else if (event instanceof BreakpointEvent && condition.call()) {
          return true;
        }
      }
    }
    return false;
  }

  @Override
  public void close() {
    for (VirtualMachine machine : machines.values()) {
      try {
        machine.dispose();
      } catch (VMDisconnectedException ignored) {
        // It is the one that was killed.
      }
    }
  }
}
