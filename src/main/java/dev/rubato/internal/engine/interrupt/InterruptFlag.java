package dev.rubato.internal.engine.interrupt;

import dev.rubato.internal.engine.carrier.RaiseLock;
import org.jspecify.annotations.Nullable;

/**
 * The half of {@link Interrupts} that sets and clears the Java interrupt flags of a track's fibers.
 * To set one for an interrupt of ours is to poke the fiber. All of it happens under the lock, so no
 * flag is left behind once its exception has been thrown, masked or withdrawn.
 */
abstract class InterruptFlag extends RaiseLock {
  /** The fiber that was poked last, until that flag is known to be clear. */
  private @Nullable Interruptible flagged;

  /** A fiber that got a Java interrupt while it waited for another fiber to switch back. */
  private volatile @Nullable Interruptible relaying;

  final void poke(Interruptible target) {
    if (!target.poked) {
      target.alsoInterrupted = target.thread().isInterrupted();
      target.poked = true;
    }
    flagged = target;
    target.thread().interrupt();
  }

  /**
   * Clears the caller's flag, if a poke set it.
   *
   * @param mayEcho whether the program may yet set it again, as it does after catching an {@code
   *     InterruptedException}, which is then no interrupt of its own
   */
  final void unpoke(Interruptible self, boolean mayEcho) {
    flagged = null;
    if (self.poked) {
      self.poked = mayEcho;
      self.pokePutAside = false;
      if (!self.alsoInterrupted) {
        Thread.interrupted();
      }
    }
  }

  /** Whether code other than ours has cleared the flag of the last poke. True once for each. */
  final boolean takeClearing() {
    Interruptible fiber = flagged;
    boolean cleared = fiber != null && !fiber.pokePutAside && !fiber.thread().isInterrupted();
    if (cleared) {
      flagged = null;
    }
    return cleared;
  }

  /** Whether the caller's flag is set for more than a raise. */
  final boolean isReallyInterrupted(Interruptible self) {
    return self.thread().isInterrupted() && (!self.poked || self.alsoInterrupted || isRelaying());
  }

  /** Clears the caller's flag, so that parking blocks. Returns whether it was more than a poke. */
  public final boolean putAside(Interruptible self) {
    if (!self.thread().isInterrupted()) {
      return false;
    }
    lock();
    try {
      self.pokePutAside = true;
      return Thread.interrupted() && !self.poked;
    } finally {
      unlock();
    }
  }

  /** Undoes {@link #putAside}. A real interrupt then outlasts the clearing of a poke. */
  public final void putBack(Interruptible self, boolean real) {
    if (!real && !self.pokePutAside) {
      return;
    }
    lock();
    try {
      if (real) {
        self.alsoInterrupted = self.poked;
      }
      if (real || self.poked) {
        self.thread().interrupt();
      }
      self.pokePutAside = false;
    } finally {
      unlock();
    }
  }

  final boolean isRelaying() {
    return relaying != null;
  }

  /** Passes a Java interrupt from a suspended fiber on to those that run until it is resumed. */
  public final void relayFrom(Interruptible suspended) {
    lock();
    try {
      relaying = suspended;
      Interruptible running = suspended.interrupts().track.running();
      if (running != suspended) {
        poke(running);
      }
    } finally {
      unlock();
    }
  }

  public final void endRelay(Interruptible resumed) {
    lock();
    try {
      if (relaying == resumed) {
        relaying = null;
      }
    } finally {
      unlock();
    }
  }
}
