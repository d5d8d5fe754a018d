package dev.rubato.ractor;

import dev.rubato.internal.engine.life.RactorScope;
import dev.rubato.internal.engine.sync.Completion;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Ractors and pools that are to be stopped together. It keeps none from being collected. */
final class Brood {
  /** The idle handlers whose end somebody may be waiting for. No other list has them. */
  static final Brood AWAITED = new Brood(null);

  static {
    RactorScope.MAIN.atShutdown(AWAITED::stop);
  }

  /** The one that this is part of, if any. */
  private final @Nullable Brood outer;

  /** Oldest first. */
  private final List<WeakReference<Object>> members = new ArrayList<>(0);

  private int sweepAt;
  private boolean stopped;

  Brood(@Nullable Brood outer) {
    this.outer = outer;
  }

  /** Adds a Ractor or a pool. One that comes too late is stopped at once. */
  void add(Object member) {
    for (Brood brood = this; brood != null; brood = brood.outer) {
      if (!brood.admit(member)) {
        stop(member);
        return;
      }
    }
  }

  private synchronized boolean admit(Object member) {
    if (members.size() >= sweepAt) {
      members.removeIf(place -> hasEnded(place.get()));
      sweepAt = 2 * members.size() + 16;
    }
    return !stopped && members.add(new WeakReference<>(member));
  }

  private static boolean hasEnded(@Nullable Object member) {
    return member == null || (member instanceof Ractor<?, ?> ractor && ractor.end.hasHappened());
  }

  /** Stops all, and returns the ends of the Ractors. */
  List<Completion> stop() {
    List<Completion> ends = new ArrayList<>();
    for (Object member : close()) {
      stop(member);
      if (member instanceof Ractor<?, ?> ractor) {
        ends.add(ractor.end);
      }
    }
    return ends;
  }

  private synchronized List<Object> close() {
    stopped = true;
    List<Object> living =
        members.stream().map(WeakReference::get).filter(member -> !hasEnded(member)).toList();
    members.clear();
    return living;
  }

  private static void stop(Object member) {
    if (member instanceof Ractor<?, ?> ractor) {
      ractor.stop();
    } else {
      ((RactorPool) member).stop();
    }
  }
}
