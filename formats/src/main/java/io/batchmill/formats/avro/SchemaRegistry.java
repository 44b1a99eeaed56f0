package io.batchmill.formats.avro;

import io.batchmill.formats.parser.NotReadyException;
import io.batchmill.input.Rejection;
import java.io.IOException;
import java.io.Serializable;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/**
 * The schemas of a registry, which one subtask's partitions share. They are fetched on another
 * thread, so that the caller can take checkpoints while the registry is away.
 */
public final class SchemaRegistry implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final long PATIENCE_MILLIS = 100;
  private static final long RETRY_MILLIS = 1_000;

  private final RegistryOptions options;
  private final transient Map<Integer, FutureTask<Schema>> lookups = new HashMap<>();

  /** Why the last request failed, until one gets an answer. */
  private transient @Nullable String outage;

  SchemaRegistry(RegistryOptions options) {
    this.options = options;
  }

  private Object readResolve() {
    return new SchemaRegistry(options);
  }

  /** Returns a schema, or throws after a short wait if it has not come yet. */
  synchronized Schema schema(int id) throws Rejection, NotReadyException {
    FutureTask<Schema> lookup = lookups.computeIfAbsent(id, this::startLookup);
    try {
      Schema schema = lookup.get(PATIENCE_MILLIS, TimeUnit.MILLISECONDS);
      outage = null;
      return schema;
    } catch (ExecutionException e) {
      lookups.remove(id);
      if (e.getCause() instanceof Rejection rejection) {
        outage = null;
        throw rejection;
      } else if (!(e.getCause() instanceof IOException failure)) {
        throw e.getCause() instanceof RuntimeException fatal ? fatal : new IllegalStateException(e);
      } else {
        outage =
            failure.getClass() == IOException.class ? failure.getMessage() : failure.toString();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } catch (TimeoutException stillUnderWay) {
      // The caller asks again.
    }
    throw new NotReadyException(
        "schema %d from the registry %s%s"
            .formatted(id, options.url(), outage == null ? "" : " (" + outage + ")"),
        outage != null);
  }

  private FutureTask<Schema> startLookup(int id) {
    long delay = outage == null ? 0 : RETRY_MILLIS;
    FutureTask<Schema> lookup =
        new FutureTask<>(
            () -> {
              Thread.sleep(delay);
              return new RegistryClient(options).fetch(id);
            });
    Thread thread = new Thread(lookup, "schema registry");
    thread.setDaemon(true);
    thread.start();
    return lookup;
  }
}
