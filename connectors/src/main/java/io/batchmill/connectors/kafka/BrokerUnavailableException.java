package io.batchmill.connectors.kafka;

import java.io.IOException;
import org.apache.kafka.common.config.ConfigException;

/** A failure that may pass, because the brokers were not there to answer. */
public final class BrokerUnavailableException extends IOException {
  private static final long serialVersionUID = 1L;

  BrokerUnavailableException(String message) {
    super(message);
  }

  /** A name that does not resolve counts too, as that of a service does not before it is up. */
  public static boolean isCauseOf(RuntimeException failure) {
    return failure.getCause() instanceof BrokerUnavailableException
        || (failure instanceof ConfigException
            && String.valueOf(failure.getMessage()).startsWith("No resolvable bootstrap urls"));
  }
}
