package dev.rubato.internal.engine.sync;

import dev.rubato.internal.engine.carrier.SpinLock;
import dev.rubato.internal.engine.support.Patience;
import dev.rubato.internal.engine.support.Phase;
import dev.rubato.internal.engine.support.WaitList;
import dev.rubato.internal.engine.thread.Blocker;
import dev.rubato.internal.engine.thread.Context;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Something that becomes ready, and that a thread can watch together with others. */
public abstract class Awaitable extends SpinLock implements Blocker {
  /** Ports and Ractors, which are the only sources that are waited for together. */
  public record Several(List<? extends Awaitable> sources) implements Blocker {
    @Override
    public String describe() {
      return "one of several ports and Ractors";
    }

    @Override
    public boolean crossesRactors() {
      return true;
    }
  }

  /** Stored schedules know all such waits as one primitive. */
  private static final Blocker SIMULATED = new Several(List.of());

  /** Threads to wake when the source may have become ready. Made on first use, under the lock. */
  private @Nullable WaitList<Waiter<Void>> watchers;

  Awaitable() {}

  /** Called under the lock. */
  abstract boolean isReadyLocked();

  /**
   * Waits until one of the sources is ready, and takes nothing. Another thread may then get there
   * first, so callers try and wait again.
   *
   * @return false if the wait ended for another reason; see {@link WaitLoop#await}
   */
  public static boolean awaitAny(
      Context self, List<? extends Awaitable> sources, long nanos, Patience patience) {
    List<Waiter<Void>> places = new ArrayList<>(sources.size());
    try {
      for (Awaitable source : sources) {
        Waiter<Void> place = new Waiter<>(self, null);
        places.add(place);
        if (!source.watch(place)) {
          return true;
        }
      }
      boolean wasExiting = Phase.isExiting();
      boolean ready =
          WaitLoop.await(
              self, () -> anyAnswered(places), blockerOf(self, sources), nanos, patience);
      if (!wasExiting && patience != Patience.ENDLESS) {
        self.holdIfExiting();
      }
      return ready;
    } finally {
      for (int i = 0; i < places.size(); i++) {
        Awaitable source = sources.get(i);
        source.unwatch(places.get(i));
      }
    }
  }

  /** Takes a step, once, when this may have become ready. That may be at once. */
  public final Pending watchLater(Pending.Step whenReady) {
    Waiter<Void> place = Waiter.calling(whenReady, null);
    if (!watch(place)) {
      whenReady.take(true);
    }
    return () -> unwatch(place);
  }

  private static Blocker blockerOf(Context self, List<? extends Awaitable> sources) {
    if (sources.size() == 1) {
      return sources.getFirst();
    }
    return self.home().simulation() == null ? new Several(sources) : SIMULATED;
  }

  private static boolean anyAnswered(List<Waiter<Void>> places) {
    for (Waiter<Void> place : places) {
      if (place.wasServed()) {
        return true;
      }
    }
    return false;
  }

  private boolean watch(Waiter<Void> place) {
    lock();
    try {
      if (isReadyLocked()) {
        return false;
      }
      if (watchers == null) {
        watchers = new WaitList<>();
      }
      watchers.add(place);
      return true;
    } finally {
      unlock();
    }
  }

  private boolean unwatch(Waiter<Void> place) {
    lock();
    try {
      boolean watched = watchers != null && watchers.remove(place);
      if (watchers != null && watchers.size() == 0) {
        watchers = null; // Or an idle handler that was once asked would keep it.
      }
      return watched;
    } finally {
      unlock();
    }
  }

  final boolean hasWatchers() {
    lock();
    boolean any = watchers != null && watchers.size() > 0;
    unlock();
    return any;
  }

  /** Unlocks a source that has become ready, and wakes everyone who watches it. */
  final void unlockAndAnnounce() {
    WaitList<Waiter<Void>> line = watchers;
    Waiter<Void> woken =
        line == null || line.size() == 0 ? null : Waiter.answerAll(line, Waiter.SERVED);
    unlock();
    Waiter.wakeFrom(woken);
  }
}
