package dev.rubato.internal.engine;

import org.jspecify.annotations.Nullable;

/** A spin lock that takes on a {@link Bias} when only the holders of one global lock use it. */
class BiasedLock extends SpinLock {
  /** So many uses in a row earn the first bias. They take about as long as its revocation. */
  static final int FIRST_STREAK = 1 << 10;

  /** Each revocation asks for a streak that is longer by this power of two. */
  private static final int BACKOFF_SHIFT = 4;

  /**
   * Changed under the spin lock, and cleared only once it is revoked. So a thread that is inside
   * and sees one came in by it.
   */
  private @Nullable Bias bias;

  /** The global lock whose holders made the last uses, and how many they made. */
  private @Nullable SerialQueue regular;

  private int streak;
  private byte revocations;

  /** As {@link #lock()}, for a use that counts toward a bias. */
  final void lock(Context self) {
    SerialQueue held = self.heldLock();
    Bias standing = bias;
    if (standing == null || !standing.tryEnter(held)) {
      lockUnbiased();
      if (held != null || regular != null) {
        count(held);
      }
    }
  }

  @Override
  final void lock() {
    Bias standing = bias;
    if (standing == null || !standing.tryEnter(Strand.lockOfCaller())) {
      lockUnbiased();
    }
  }

  private void lockUnbiased() {
    super.lock();
    if (bias != null) {
      revoke(bias);
    }
  }

  private void revoke(Bias standing) {
    try {
      standing.revoke();
      bias = null;
      streak = 0;
      revocations++;
    } finally {
      if (isBiased()) {
        super.unlock(); // It failed for want of stack. The next user tries again.
      }
    }
  }

  private void count(@Nullable SerialQueue held) {
    if (held == null || held != regular) {
      regular = held;
      streak = 0;
    } else if (++streak == (long) FIRST_STREAK << (BACKOFF_SHIFT * revocations)) {
      try {
        bias = new Bias(held);
        super.unlock();
      } catch (OutOfMemoryError noRoom) {
        streak = 0;
      }
    }
  }

  final boolean isBiased() {
    return bias != null;
  }

  @Override
  final void unlock() {
    Bias standing = bias;
    if (standing == null) {
      super.unlock();
    } else {
      standing.leave();
    }
  }
}
