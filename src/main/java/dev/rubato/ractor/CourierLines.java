package dev.rubato.ractor;

import dev.rubato.internal.engine.carrier.Roster;
import dev.rubato.internal.engine.carrier.SpinLock;
import dev.rubato.internal.engine.life.ManagedThread;
import dev.rubato.internal.engine.thread.LogicalThread;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Lets one courier complete many futures of one thread, when their outcomes come in a crowd. */
final class CourierLines extends SpinLock {
  /*
   * The courier of the first future in a line has been called, and has yet to begin. When it does,
   * it first calls that of the next. So however long a stage waits, someone is coming for the rest.
   * A courier that is done claims more futures in order, and most of those never need their own.
   */

  private final Map<LogicalThread, ArrayDeque<RelayedFuture<?>>> lines = new HashMap<>();

  /** Where the couriers are listed until they end, if anyone is to wait for them. */
  final @Nullable Roster<ManagedThread> roster;

  CourierLines(@Nullable Roster<ManagedThread> roster) {
    this.roster = roster;
  }

  /** Sees to it that a courier comes for a future whose outcome is there. It may be repeated. */
  void add(RelayedFuture<?> future) {
    boolean first;
    lock();
    try {
      ArrayDeque<RelayedFuture<?>> line =
          lines.computeIfAbsent(future.owner, _ -> new ArrayDeque<>(1));
      line.add(future);
      first = line.peek() == future;
    } finally {
      unlock();
    }
    if (first && !future.startOwnCourier()) {
      leave(future);
    }
  }

  /** Says that a future's own courier is not on its way, or no longer. It may be repeated. */
  void leave(RelayedFuture<?> future) {
    RelayedFuture<?> next = advanceFrom(future);
    while (next != null && !next.startOwnCourier()) {
      next = advanceFrom(next);
    }
  }

  /** Returns the new first of the future's line, if it was the first and others follow. */
  private @Nullable RelayedFuture<?> advanceFrom(RelayedFuture<?> future) {
    lock();
    try {
      ArrayDeque<RelayedFuture<?>> line = lines.get(future.owner);
      if (line == null || line.peek() != future) {
        return null;
      }
      line.remove();
      if (line.isEmpty()) {
        lines.remove(future.owner);
      }
      return line.peek();
    } finally {
      unlock();
    }
  }

  /** Claims the oldest future that no courier has, or returns null if there is none. */
  @Nullable RelayedFuture<?> claimNext(LogicalThread owner) {
    lock();
    try {
      ArrayDeque<RelayedFuture<?>> line = lines.get(owner);
      RelayedFuture<?> first = line == null ? null : line.poll();
      if (line == null || first == null) {
        return null;
      }
      RelayedFuture<?> next = first;
      while (next != null && !next.claim()) {
        next = line.poll();
      }
      line.addFirst(first); // Claimed or not, it holds the place of the courier that is coming.
      return next;
    } finally {
      unlock();
    }
  }
}
