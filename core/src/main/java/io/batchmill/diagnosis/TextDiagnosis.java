package io.batchmill.diagnosis;

import io.batchmill.counts.Counts;
import io.batchmill.counts.SourceCount;
import io.batchmill.input.Rejection;
import io.batchmill.text.Mix;
import io.batchmill.text.TextFeed;

/** The warnings that only a text feed has. */
record TextDiagnosis(TextFeed feed, FeedDiagnosis diagnosis) {
  private static final int MIN_RECORDS = 100;
  private static final int MAX_PASSES = 4;

  void check() {
    long read = diagnosis.count(Counts.READ);
    if (!diagnosis.isEnough(read, MIN_RECORDS)) {
      return;
    }
    if (diagnosis.count(TextFeed.UNLABELLED) > 0.1 * read) {
      diagnosis.warn(
          "unlabelled",
          "%,d sentences or pieces of %,d records had no token to train on, and were dropped; if"
              + " long prompts fill the rows, raise max-length or the widths",
          diagnosis.count(TextFeed.UNLABELLED),
          read);
    }
    Mix mix = feed.text().mix();
    for (int source = 0; mix != null && source < mix.sources().size(); source++) {
      if (mix.shares().get(source) > 0) {
        checkSource(mix.sources().get(source));
      }
    }
  }

  private void checkSource(String source) {
    double passes = SourceCount.passes(source, diagnosis::count);
    if (passes > MAX_PASSES) {
      diagnosis.warn(
          "repeated source",
          "mix uses each sentence of %s %.1f times, so a model may learn them by heart; lower its"
              + " share",
          Rejection.quote(source),
          passes);
    } else if (diagnosis.ended() && diagnosis.count(SourceCount.RECEIVED_TOKENS.of(source)) == 0) {
      diagnosis.warn(
          "absent source",
          "no training sentence had the source %s, so the others took its share; check mix and the"
              + " field source",
          Rejection.quote(source));
    }
  }
}
