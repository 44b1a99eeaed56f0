package io.batchmill.kernel;

import io.batchmill.PublicApi;
import org.jspecify.annotations.Nullable;

/** The requested back end cannot run here. The message says why, and what to do. */
@PublicApi
public final class KernelsUnavailableException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  KernelsUnavailableException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
