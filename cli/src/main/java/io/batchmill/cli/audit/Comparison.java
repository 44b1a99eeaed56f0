package io.batchmill.cli.audit;

import static io.batchmill.cli.report.ReportText.number;

import com.fasterxml.jackson.databind.JsonNode;
import io.batchmill.feed.FeedSettings;
import io.batchmill.jobs.job.ConfiguredFeed;
import java.io.IOException;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Compares one feed's output with its input. */
final class Comparison {
  private final ConfiguredFeed plan;
  private final FeedSettings settings;
  private final Model model;
  private final Published batches;
  private final Notes notes;
  private final boolean idlenessRejects;
  private final Allowance allowance;
  private final Timeline timeline;
  private final Stock stock = new Stock();
  private final Accounts accounts;
  private final Ties splitsOfPairs;
  private final OnceCheck once;
  private @Nullable GraphChecks graphChecks;

  Comparison(
      ConfiguredFeed plan, Model model, Published batches, Notes notes, boolean rejectsLate) {
    this.plan = plan;
    this.settings = plan.feed().settings();
    this.model = model;
    this.batches = batches;
    this.notes = notes;
    this.idlenessRejects = rejectsLate && !plan.input().isBounded();
    this.allowance = Allowance.of(plan.feed());
    this.timeline = new Timeline(settings.windows().length(), plan.input());
    this.accounts = new Accounts(model, timeline, stock, notes.rejected, idlenessRejects);
    this.splitsOfPairs = new Ties(allowance, settings.windows().length());
    this.once = new OnceCheck(settings, model, allowance, stock);
  }

  /** Throws the first fault, or adds to the findings. */
  void run(Optional<JsonNode> summary, Findings findings) throws IOException {
    plan.input().scan(accounts);
    stock.close();
    boolean fromFiles = plan.input().topics().isEmpty();
    // A topic may have grown since the job took its end offsets.
    boolean allRead =
        fromFiles
            || summary
                .filter(counts -> counts.path("read").asLong() >= accounts.read())
                .isPresent();
    survey(allRead);
    LossCheck loss = checkBatches(allRead);
    batches.requireAllSteps();
    boolean wholeInputCovered = allRead && (batches.ended() || batches.count() > 0);
    long pending =
        accounts.checkRejected(
            !notes.settled
                ? place -> false
                : wholeInputCovered || fromFiles ? place -> wholeInputCovered : timeline.passed());
    if (summary.isPresent()) {
      checkSummary(summary.get(), allRead, loss.absent(), findings);
    }
    report(loss, pending, findings);
  }

  /** A first look at the batches: how far the job had read at each tick, and each pair's split. */
  private void survey(boolean allRead) {
    boolean splitsPairs = model instanceof GraphModel graph && graph.hasSplits();
    // Without all rejections, a record that the job has passed may not be in the feed.
    boolean confirms = !allRead && (notes.settled || !idlenessRejects);
    try {
      if (confirms || splitsPairs) {
        batches.forEach(
            batch -> {
              List<?> keys = model.keys(batch);
              if (confirms && batch.epoch() == 0) {
                stock.survey(keys, batch.tick(), allowance.oversamples(), timeline);
              }
              if (splitsPairs) {
                keys.stream()
                    .map(stock::find)
                    .filter(Objects::nonNull)
                    .forEach(
                        copies -> copies.ties.forEach(pair -> splitsOfPairs.bind(pair, batch)));
              }
            });
      }
    } catch (Fault ignored) {
      // The check proper comes to the same batch, unless it finds an earlier bad one.
    }
    timeline.bound(allRead);
    if (model instanceof GraphModel graph) {
      graphChecks = new GraphChecks(graph, stock, timeline, splitsOfPairs);
    }
  }

  private LossCheck checkBatches(boolean allRead) {
    // Without all rejections, a sample that was rejected when its window closed would seem lost.
    long horizon =
        model instanceof LabelledModel && !notes.settled ? Long.MIN_VALUE : batches.horizon();
    long wholeBefore =
        horizon == Long.MIN_VALUE || horizon == Long.MAX_VALUE
            ? horizon
            : Timeline.windowOf(horizon, settings.windows().length());
    LossCheck loss =
        new LossCheck(
            allowance,
            stock.byDeadline(),
            model.mostLeftOver() * settings.splits().names().size(),
            window -> once.shownIn(window) + accounts.rejectedAtClose(window, allRead),
            this::lost);
    batches.forEach(
        batch -> {
          loss.reach(Math.min(wholeBefore, batch.window()));
          FeedAudit.requireEntries(notes.dictionary, batch);
          once.check(batch);
          if (graphChecks != null) {
            graphChecks.check(batch);
          }
        });
    if (batches.ended()) {
      once.end();
    }
    loss.finish(wholeBefore, batches.ended());
    return loss;
  }

  private Fault lost(Arrival arrival) {
    return new Fault(
        settings.windows().isGlobal()
            ? "all batches"
            : "window from " + Instant.ofEpochMilli(arrival.earliest),
        "the "
            + model.noun()
            + " at "
            + timeline.place(arrival)
            + " is in no batch"
            + (allowance.drops() || allowance.carries() || allowance.clips()
                ? ", and more are missing than the settings explain"
                : ""));
  }

  private void checkSummary(JsonNode summary, boolean allRead, long absent, Findings findings) {
    Map<String, Long> due = allRead ? accounts.counts() : new LinkedHashMap<>();
    due.put("batches", batches.count());
    due.put("batched", once.shown());
    due.put("accepted + skipped + rejected", summary.path("read").asLong());
    if (allRead && settings.epochs() == 1 && !allowance.oversamples()) {
      due.put("dropped + clipped + undersampled", absent);
    }
    if (graphChecks != null) {
      due.put("missing_negatives", graphChecks.missingNegatives());
    }
    due.forEach(
        (names, count) -> {
          long stated =
              Stream.of(names.split(" \\+ ", -1))
                  .mapToLong(name -> summary.path(name).asLong())
                  .sum();
          if (stated != count) {
            throw new Fault("summary.json", names + " is " + stated + ", and should be " + count);
          }
        });
    if (allRead) {
      findings.checked("summary.json: its counts agree");
    } else {
      findings.notChecked(
          "the record counts of summary.json, as the topic has more records than the job read");
    }
  }

  private void report(LossCheck loss, long pendingRejections, Findings findings) {
    String items = model.noun() + "s";
    findings.checked(
        accounts.counts().entrySet().stream()
            .map(count -> count.getKey() + " " + number(count.getValue()))
            .collect(Collectors.joining(", ", "input: ", "")));
    long leftOut = loss.absent() - loss.beyond() - loss.unverified();
    findings.checked(
        items
            + ": "
            + number(once.shown())
            + " in batches, each from the input and in one split, "
            + (allowance.oversamples() ? "repeated in training only" : "once per epoch")
            + (leftOut > 0 ? "; " + number(leftOut) + " left out, as the settings allow" : ""));
    if (graphChecks != null) {
      graphChecks.report(findings);
    }
    if (loss.unverified() > 0) {
      findings.notChecked(
          "that balance, clip or remainder had to leave out "
              + number(loss.unverified())
              + " "
              + items);
    }
    if (loss.beyond() > 0) {
      findings.notChecked(
          number(loss.beyond())
              + " of the "
              + items
              + ", in no batch and "
              + (batches.ended()
                  ? "at the ends of their partitions: they may have come after the job's start"
                  : "beyond the windows that the output has finished"));
    }
    if (pendingRejections > 0) {
      findings.notChecked(
          number(pendingRejections) + " of the bad records, which the job may not have read");
    }
    if (accounts.rejectedWhenIdle() > 0) {
      findings.notChecked(
          "that idleness had made "
              + number(accounts.rejectedWhenIdle())
              + " of the rejected records late");
    }
    if (timeline.doubtful() > 0) {
      findings.notChecked(
          "the exact window and pane of "
              + number(timeline.doubtful())
              + " records, which idleness may have moved; any possible one passed");
    }
  }
}
