package io.batchmill.jobs.job;

import io.batchmill.operators.feed.SavedFeeds;
import io.batchmill.operators.settings.SettingException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Optional;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.runtime.jobmanager.HighAvailabilityMode;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Compares a job's feeds with the state that it resumes from, before anything is created. */
final class ResumeCheck {
  private static final Logger log = LoggerFactory.getLogger(ResumeCheck.class);

  private ResumeCheck() {}

  /** Returns that state, if there is one and it can be read. */
  static Optional<SavedFeeds> run(List<ConfiguredFeed> feeds, Configuration flink) {
    String path = flink.get(StateRecoveryOptions.SAVEPOINT_PATH);
    if (path == null) {
      return Optional.empty();
    }
    SavedFeeds saved;
    try {
      saved = new SavedFeeds(path);
    } catch (IOException e) {
      // The cluster may reach storage that its client cannot, and each planner checks again.
      log.warn("cannot compare the job file with the state in {}: {}", path, e.getMessage());
      return Optional.empty();
    }
    if (!flink.get(StateRecoveryOptions.SAVEPOINT_IGNORE_UNCLAIMED_STATE)) {
      refuseMissingFeeds(feeds, saved);
    }
    // A JobManager that recovers comes here again, after an added feed has written batches.
    boolean mayBeRecovering = HighAvailabilityMode.isHighAvailabilityModeActivated(flink);
    try {
      for (ConfiguredFeed feed : feeds) {
        saved.check(feed.saved());
        if (!saved.names().contains(feed.name()) && !mayBeRecovering) {
          feed.output().requireUnused();
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e.getMessage(), e);
    }
    return Optional.of(saved);
  }

  private static void refuseMissingFeeds(List<ConfiguredFeed> feeds, SavedFeeds saved) {
    for (String name : saved.names()) {
      if (feeds.stream().noneMatch(feed -> feed.name().equals(name))) {
        throw new SettingException(
            "feeds.%s: is in the state but not in the job file; put it back, or drop its state with -D flink.%s=true"
                .formatted(name, StateRecoveryOptions.SAVEPOINT_IGNORE_UNCLAIMED_STATE.key()));
      }
    }
  }
}
