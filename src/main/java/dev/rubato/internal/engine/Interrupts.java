package dev.rubato.internal.engine;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The exceptions that other threads have raised in one thread, until it throws them.
 *
 * <p>A raise stores its exception and then sets the Java interrupt flag of the running fiber, to
 * end any wait in JDK code. That flag is set and cleared only under this object's monitor, so none
 * is left behind when the exception has been thrown.
 */
final class Interrupts {
  /**
   * When the flag ends a wait in JDK code, the JDK's own exception unwinds the stack first. For
   * this long, calls that need not wait hold the raise back, so that {@code finally} blocks can use
   * them.
   */
  private static final long UNWIND_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

  private final LogicalThread thread;

  /** Whether {@link #queue} has anything. */
  private volatile boolean pending;

  /** A fiber that got a Java interrupt while it waited for another fiber to switch back. */
  private volatile @Nullable Context relaying;

  private @Nullable ArrayDeque<Throwable> queue;
  private boolean killed;
  private boolean closed;
  private boolean pokedInWait;
  private boolean unwinding;
  private long unwindingSince;

  Interrupts(LogicalThread thread) {
    this.thread = thread;
  }

  boolean isPending() {
    return pending;
  }

  synchronized boolean wasKilled() {
    return killed;
  }

  /** Only the first kill counts, so that a second does not cut short a {@code finally} block. */
  synchronized void kill() {
    if (!killed && !closed) {
      killed = true;
      raise(new Kill());
    }
  }

  synchronized void raise(Throwable exception) {
    if (closed) {
      return;
    }
    if (queue == null) {
      queue = new ArrayDeque<>(2);
    }
    queue.add(exception);
    pending = true; // Before reading the running fiber, which sets itself before reading this.
    Context running = thread.running();
    pokedInWait = running.thread().getState() != Thread.State.RUNNABLE;
    poke(running);
  }

  private static void poke(Context target) {
    target.poked = true;
    target.thread().interrupt();
  }

  private static void unpoke(Context self) {
    if (self.poked) {
      self.poked = false;
      Thread.interrupted();
    }
  }

  /** Throws the oldest pending exception, if there is one. */
  void deliver(Context self) {
    if (pending) {
      throw Failures.sneak(take(self));
    }
  }

  void deliverUnlessUnwinding(Context self) {
    if (pending && !isUnwinding(self)) {
      deliver(self);
    }
  }

  private synchronized boolean isUnwinding(Context self) {
    if (!unwinding && (pokedInWait || !self.thread().isInterrupted())) {
      unwinding = true;
      unwindingSince = self.nanoTime();
    }
    return unwinding && self.nanoTime() - unwindingSince < UNWIND_NANOS;
  }

  private synchronized Throwable take(Context self) {
    ArrayDeque<Throwable> waiting = requireNonNull(queue);
    Throwable exception = waiting.remove();
    pending = !waiting.isEmpty();
    pokedInWait = false;
    unwinding = false;
    if (pending) {
      poke(self);
    } else {
      unpoke(self);
    }
    return exception;
  }

  /** Gives a fiber that has just been switched to the flag that it should have, and no other. */
  void arrive(Context self) {
    if (pending || self.poked || relaying != null) {
      synchronized (this) {
        unpoke(self);
        if (pending || relaying != null) {
          poke(self);
        }
      }
    }
  }

  /** Passes a Java interrupt from a suspended fiber on to those that run until it is resumed. */
  synchronized void relayFrom(Context suspended) {
    relaying = suspended;
    Context running = thread.running();
    if (running != suspended) {
      poke(running);
    }
  }

  synchronized void endRelay(Context resumed) {
    if (relaying == resumed) {
      relaying = null;
    }
  }

  /**
   * Takes no more raises, and settles how the thread ended.
   *
   * @param thrown what the body threw, if anything
   * @return a pending exception, with what the body threw attached; otherwise {@code thrown}
   */
  synchronized @Nullable Throwable close(Context self, @Nullable Throwable thrown) {
    closed = true;
    if (!pending) {
      return thrown;
    }
    Throwable raised = thrown == null ? take(self) : supersede(self, thrown);
    while (pending) {
      attach(take(self), raised);
    }
    return raised;
  }

  /** Returns the oldest pending exception with {@code thrown} attached, or else {@code thrown}. */
  Throwable supersede(Context self, Throwable thrown) {
    if (!pending) {
      return thrown;
    }
    Throwable raised = take(self);
    attach(thrown, raised);
    return raised;
  }

  private static void attach(Throwable secondary, Throwable primary) {
    if (secondary != primary) {
      primary.addSuppressed(secondary);
    }
  }
}
