package dev.rubato.internal.weave.agent;

import dev.rubato.internal.engine.support.Handles;
import dev.rubato.internal.engine.thread.Preemption;
import dev.rubato.internal.engine.thread.Strand;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.List;

/** One system call by a thread that held a lock when it began. Running this ends the call. */
final class BlockingCall implements Runnable {
  /*
   * OPEN ──releaseLock──▶ RELEASING ──▶ RELEASED
   *   └──run──▶ ENDED
   *
   * The strand is in native code and leaves its own fields alone until run() has returned. So
   * whoever makes the call RELEASING may act for the strand, and run() waits for that to finish.
   * Announcing the call publishes those fields to the releaser, and RELEASED publishes them back.
   */
  private static final int OPEN = 0;
  private static final int RELEASING = 1;
  private static final int RELEASED = 2;
  private static final int ENDED = 3;
  private static final VarHandle STATE = Handles.field(MethodHandles.lookup(), "state", int.class);

  private volatile int state;

  private final Strand strand;

  BlockingCall(Strand strand) {
    this.strand = strand;
  }

  /** Loads this class. Later, that would read a file, which is itself a blocking call. */
  static void prepare() {}

  boolean isOpen() {
    return state == OPEN;
  }

  boolean isOverdue() {
    return isOpen() && Preemption.isOverdue(strand);
  }

  /** Gives up the strand's lock, unless the call has ended. Any thread may call this. */
  void releaseLock() {
    if (isOpen()
        && !Frames.areDelicate(List.of(strand.thread().getStackTrace()))
        && STATE.compareAndSet(this, OPEN, RELEASING)) {
      try {
        strand.leaveLock();
      } finally {
        state = RELEASED;
      }
    }
  }

  @Override
  public void run() {
    if (!STATE.compareAndSet(this, OPEN, ENDED)) {
      while (state == RELEASING) {
        Thread.onSpinWait();
      }
      strand.retakeLock();
    }
  }
}
