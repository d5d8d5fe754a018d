package dev.rubato.internal.engine.interrupt;

import org.jspecify.annotations.Nullable;

/** A call that looks synchronous, and whose body runs on other tracks while the caller waits. */
public final class Delegation implements AutoCloseable {
  /** Null once the call is over. */
  volatile @Nullable Interruptible caller;

  /** What the caller was sent because the body is blocked on a monitor that it holds. */
  volatile @Nullable Throwable deadlock;

  private final Interrupts track;
  private final @Nullable Delegation outer;

  /** Begins a call. */
  public Delegation(Interruptible self) {
    caller = self;
    track = self.interrupts();
    outer = track.delegation;
    track.delegation = this;
  }

  /** Whether this exception says that the body cannot end before the caller has unwound. */
  public boolean isDeadlockedBy(@Nullable Throwable thrown) {
    return thrown != null && thrown == deadlock;
  }

  @Override
  public void close() {
    caller = null;
    track.delegation = outer;
  }
}
