package dev.rubato.ractor;

import dev.rubato.internal.engine.support.Patience;
import dev.rubato.internal.engine.support.Times;
import dev.rubato.internal.engine.sync.Awaitable;
import dev.rubato.internal.engine.thread.Context;
import java.util.List;

/** One time limit for a series of waits by the threads of one Ractor. */
final class TimeLimit {
  private final Context self;
  private final long nanos;
  private final long start;
  private boolean begun;

  TimeLimit(Context self, long nanos) {
    this.self = self;
    this.nanos = Math.max(nanos, 0);
    start = nanos == Times.FOREVER ? 0 : self.nanoTime();
  }

  /** The first wait has it whole, so that a fiber scheduler hears what was asked for. */
  long left() {
    boolean first = !begun;
    begun = true;
    return first || nanos == Times.FOREVER ? nanos : nanos - (self.nanoTime() - start);
  }

  /** Waits until one of the sources is ready. Returns false if the time has passed. */
  boolean awaitAny(List<Awaitable> sources) throws InterruptedException {
    Context waiter = Context.self();
    if (Awaitable.awaitAny(waiter, sources, left(), Patience.INTERRUPTIBLE)) {
      return true;
    }
    waiter.throwIfInterrupted();
    return false;
  }
}
