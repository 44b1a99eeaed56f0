package io.batchmill.cli.audit;

import io.batchmill.feed.FeedSettings;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Checks that each item of the input is in one split, and there once per epoch. */
final class OnceCheck {
  private final FeedSettings settings;
  private final Model model;
  private final Allowance allowance;
  private final Stock stock;
  private final Ties ties;
  private final Map<String, Pane> panes = new TreeMap<>();
  private final Map<Long, Long> shownInWindow = new HashMap<>();
  private long shown;

  /** What one split has shown of its present tick. */
  private static final class Pane {
    final Map<Stock.Copies, Integer> taken = new HashMap<>();
    final Map<Stock.Copies, Integer> inEpoch = new HashMap<>();

    /** Without the repeats of oversampling. */
    final Map<Integer, Long> itemsByEpoch = new HashMap<>();

    Seen last;

    Pane(Seen first) {
      last = first;
    }
  }

  OnceCheck(FeedSettings settings, Model model, Allowance allowance, Stock stock) {
    this.settings = settings;
    this.model = model;
    this.allowance = allowance;
    this.stock = stock;
    this.ties = new Ties(allowance, settings.windows().length());
  }

  void check(Seen batch) {
    Pane pane = pane(batch);
    List<?> keys = model.keys(batch);
    for (int row = 0; row < keys.size(); row++) {
      Stock.Copies copies = stock.find(keys.get(row));
      if (copies == null) {
        throw batch.fault(name(row) + " is not among the input's " + model.noun() + "s");
      }
      for (Object tie : copies.ties) {
        Optional<String> other = ties.bind(tie, batch);
        if (other.isPresent()) {
          throw batch.fault(
              name(row)
                  + " leaks between splits: it, or one that must stay with it, is also in "
                  + other.get());
        }
      }
      take(copies, pane, batch, row);
    }
    shown += keys.size();
    long inWindow =
        shownInWindow.merge(batch.window(), batch.epoch() == 0 ? keys.size() : 0L, Long::sum);
    if (inWindow > allowance.clip() && !allowance.oversamples() && !allowance.carries()) {
      throw batch.fault("its window has more samples than clip allows");
    }
  }

  private void take(Stock.Copies copies, Pane pane, Seen batch, int row) {
    int count = pane.inEpoch.merge(copies, 1, Integer::sum);
    if (count > pane.taken.getOrDefault(copies, 0)) {
      if (copies.take(batch.tick(), allowance.carries())) {
        pane.taken.merge(copies, 1, Integer::sum);
      } else if (!copies.isCurrent(batch.tick(), allowance.carries())) {
        throw batch.fault(name(row) + " belongs to another window");
      } else if (allowance.oversamples() && (batch.trains() || copies.all.size() > 1)) {
        return;
      } else {
        throw batch.fault(
            name(row) + " is repeated: the batches have it more often than the input");
      }
    }
    pane.itemsByEpoch.merge(batch.epoch(), 1L, Long::sum);
  }

  private Pane pane(Seen batch) {
    Pane pane = panes.get(batch.split());
    if (pane == null || pane.last.tick() != batch.tick()) {
      if (pane != null) {
        requireEveryEpoch(pane);
      }
      pane = new Pane(batch);
      panes.put(batch.split(), pane);
    } else if (pane.last.epoch() != batch.epoch()) {
      pane.inEpoch.clear();
    }
    pane.last = batch;
    return pane;
  }

  /** Checks the last tick of each split, when the output has ended. */
  void end() {
    panes.values().forEach(this::requireEveryEpoch);
  }

  private void requireEveryEpoch(Pane pane) {
    long items = pane.taken.values().stream().mapToLong(Integer::longValue).sum();
    long groups =
        pane.taken.keySet().stream().mapToInt(copies -> copies.all.get(0).group).distinct().count();
    long due = items - (allowance.drops() ? groups * model.mostLeftOver() : 0);
    for (int epoch = 0; due > 0 && epoch < (pane.last.trains() ? settings.epochs() : 1); epoch++) {
      long found = pane.itemsByEpoch.getOrDefault(epoch, 0L);
      if (found < due) {
        throw pane.last.fault(
            "its window ends here, and epoch "
                + epoch
                + " had "
                + found
                + " of the "
                + items
                + " "
                + model.noun()
                + "s");
      }
    }
  }

  /** The items in the first epoch of a window. */
  long shownIn(long window) {
    return shownInWindow.getOrDefault(window, 0L);
  }

  /** The items in all batches. */
  long shown() {
    return shown;
  }

  private String name(int row) {
    return model.noun() + " " + row;
  }
}
