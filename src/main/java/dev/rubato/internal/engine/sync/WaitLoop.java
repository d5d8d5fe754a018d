package dev.rubato.internal.engine.sync;

import dev.rubato.internal.engine.interrupt.Interrupts;
import dev.rubato.internal.engine.support.Patience;
import dev.rubato.internal.engine.support.Times;
import dev.rubato.internal.engine.thread.Blocker;
import dev.rubato.internal.engine.thread.Context;
import dev.rubato.internal.engine.thread.SchedulerGate;
import dev.rubato.internal.engine.thread.Strand;
import java.util.function.BooleanSupplier;

/** The one loop in which every primitive waits, on a strand or on a plain Java thread. */
public final class WaitLoop {
  private WaitLoop() {}

  /**
   * Waits for a condition. Whoever makes it true, by a volatile write, must then call {@link
   * Context#wake}.
   *
   * <p>This consumes no interrupt. After a false result the caller first leaves the line it stood
   * in, and only if it had not been served meanwhile calls {@link Context#throwIfInterrupted}. So
   * an interrupt never costs an item.
   *
   * @return whether the condition came true
   * @throws DeadlockException if the wait would close a cycle
   */
  public static boolean await(
      Context self, BooleanSupplier condition, Blocker blocker, long nanos, Patience patience) {
    long deadline = nanos == Times.FOREVER ? 0 : self.nanoTime() + nanos;
    if (nanos > 0 && self.spinUntil(condition)) {
      return true;
    }
    if (InitialiserHold.isAny() && nanos == Times.FOREVER && patience != Patience.ENDLESS) {
      InitialiserHold.beforeWait(self, condition, blocker, patience);
    }
    Deadlocks.Wait wait =
        nanos == Times.FOREVER ? Deadlocks.begin(self.track(), blocker, patience) : null;
    Interrupts interrupts = self.track().interrupts;
    boolean putAside = false;
    try {
      while (true) {
        self.prepareToPark();
        if (wait != null) {
          wait.woken = false;
        }
        if (condition.getAsBoolean()) {
          return true;
        }
        long left = nanos == Times.FOREVER || nanos <= 0 ? nanos : deadline - self.nanoTime();
        if (left <= 0) {
          return false;
        }
        if (self.isDisturbed(patience)) {
          if (interrupts.endsWait(self, patience)) {
            return false;
          }
        } else if (Thread.currentThread().isInterrupted()) {
          putAside |= patience != Patience.INTERRUPTIBLE && interrupts.putAside(self);
        } else if (wait != null && wait.world != null) {
          wait.world.park((Strand) self, wait);
        } else {
          SchedulerGate.noteTimeLimit(self.track(), nanos);
          self.park(blocker, left);
          self.access(blocker);
        }
      }
    } finally {
      Deadlocks.end(wait);
      interrupts.endWait(self, putAside);
    }
  }

  /**
   * Sleeps until the time passes or the track is woken. {@code Track.prepareToSleep} comes first.
   *
   * @return whether it was woken; otherwise see {@link #await}
   */
  public static boolean sleep(Context self, long nanos) {
    return await(self, self.track()::isWoken, Blocker.SLEEP, nanos, Patience.INTERRUPTIBLE);
  }
}
