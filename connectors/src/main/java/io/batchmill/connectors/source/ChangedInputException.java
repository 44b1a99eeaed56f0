package io.batchmill.connectors.source;

import org.apache.flink.runtime.throwable.ThrowableAnnotation;
import org.apache.flink.runtime.throwable.ThrowableType;

/**
 * Reports that the input is no longer the one that the job's state describes. Flink does not
 * restart the job, because it would fail in the same way.
 */
@ThrowableAnnotation(ThrowableType.NonRecoverableError)
final class ChangedInputException extends IllegalStateException {
  private static final long serialVersionUID = 1L;

  private ChangedInputException(String message) {
    super(message);
  }

  /** {@code change} completes "the input file F ... since the job first started". */
  static ChangedInputException ofFile(String file, String change) {
    return new ChangedInputException(
        "the input file %s %s since the job first started. Put the input back as it was and resume, or start anew with another state and output"
            .formatted(file, change));
  }

  static ChangedInputException ofBackfill(String problem) {
    return new ChangedInputException(problem + "; the job has not read all of its backfill yet");
  }

  static ChangedInputException ofKafka(String change) {
    return new ChangedInputException(change + ". Start anew with another state and output");
  }
}
