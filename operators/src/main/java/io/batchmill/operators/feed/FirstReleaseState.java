package io.batchmill.operators.feed;

/** What the state that a job resumes from has of a graph feed of the first release. */
public enum FirstReleaseState {
  /** It is known to have nothing to import. */
  NONE,
  POSSIBLE,
  /** The feed had ended, so it may have no operator that the first release lacked. */
  FINISHED
}
